//go:build linux

// Package e2e runs the outrigger binary against a real control plane, drives it with kubectl and
// judges it by the pods. The harness_*_test.go files are the harness; the others are the tests.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// parallelism replaces go test's default of one test for each core: these mostly wait for pods.
const parallelism = "10"

var shared sandboxtest.Shared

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
