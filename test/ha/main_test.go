//go:build linux

// Package ha runs several replicas of the outrigger binary against a real control plane, breaks things
// under them, and judges them by the API server's audit log and by the pods. The harness_*_test.go files
// are the harness; the others are the tests.
package ha

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// parallelism replaces go test's default of one test for each core: these mostly wait for Leases.
const parallelism = "12"

var shared = sandboxtest.Shared{Options: sandbox.Options{Audit: true}}

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	if err := flag.Set("test.parallel", parallelism); err != nil {
		return 0, err
	}
	return shared.Run(m), nil
}
