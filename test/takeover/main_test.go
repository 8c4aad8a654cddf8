//go:build linux

// Package takeover passes Rollouts between controllers on a real control plane, and runs the commands that
// go with that. The harness_*_test.go files are the harness.
package takeover

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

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
	log.SetLogger(logr.Discard())
	// The tests mostly wait for pods, so they all run at once however few cores there are.
	if err := flag.Set("test.parallel", "10"); err != nil {
		return 0, err
	}
	return shared.Run(m), nil
}
