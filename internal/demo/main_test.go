package demo_test

import (
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/cli"
)

// TestMain lets this binary be the controller, since the demo runs its own binary for each replica.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "controller" {
		os.Exit(cli.Main())
	}
	m.Run()
}
