//go:build linux

// Package dashboard runs "outrigger server" under the shipped RBAC against one real control plane, and uses
// it over HTTP and in Chromium. The harness_*_test.go files are the harness; the others are the tests.
package dashboard

import (
	"fmt"
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var (
	shared sandboxtest.Shared
	// provider is an OIDC issuer that the API server trusts for trustedClient, and for no other client.
	provider *issuer
)

func TestMain(m *testing.M) {
	code, err := runWithIssuer(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runWithIssuer(m *testing.M) (code int, err error) {
	sandboxtest.Parallel(12)
	if provider, err = startIssuer(); err != nil {
		return 0, err
	}
	defer provider.stop()
	shared.Options.OIDC = &sandbox.OIDC{IssuerURL: provider.URL, ClientID: trustedClient, CAFile: provider.caFile}
	return shared.Run(m), nil
}
