//go:build linux

// Package e2e runs the outrigger binary against a real control plane, drives it with kubectl and
// judges it by the pods. The harness_*_test.go files are the harness; the others are the tests.
package e2e

import (
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var shared sandboxtest.Shared

func TestMain(m *testing.M) {
	sandboxtest.Parallel(10)
	os.Exit(shared.Run(m))
}
