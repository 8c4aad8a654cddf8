//go:build linux

// Package takeover passes Rollouts between controllers on a real control plane, and runs the commands that
// go with that. The harness_*_test.go files are the harness.
package takeover

import (
	"os"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var shared sandboxtest.Shared

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandboxtest.Parallel(10)
	os.Exit(shared.Run(m))
}
