//go:build linux

// Package cli runs the outrigger binary's command lines against one real control plane with one controller.
// The harness_*_test.go files are the harness; the others are the tests.
package cli

import (
	"os"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var shared sandboxtest.Shared

func TestMain(m *testing.M) {
	sandboxtest.Parallel(12)
	log.SetLogger(logr.Discard())
	code := shared.Run(m)
	controller.stop(code != 0)
	os.Exit(code)
}
