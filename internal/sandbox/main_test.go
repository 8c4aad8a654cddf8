//go:build linux

package sandbox_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// ownerEnv makes the test binary a process that owns a sandbox, for a test to kill.
const ownerEnv = "OUTRIGGER_TEST_SANDBOX_OWNER"

var shared = sandboxtest.Shared{Options: sandbox.Options{Image: sandboxtest.Repository}}

func TestMain(m *testing.M) {
	if os.Getenv(ownerEnv) != "" {
		if err := ownSandbox(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	// The parallel tests mostly wait for pods, so they run at once however few cores there are.
	if err := flag.Set("test.parallel", "12"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(shared.Run(m))
}

// ownSandbox prints the sandbox's folder and keeps it running until standard input is closed.
func ownSandbox() error {
	cluster, err := sandbox.Start(context.Background(), sandbox.Options{Nodes: 1})
	if err != nil {
		return err
	}
	fmt.Println(cluster.Dir())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return cluster.Stop()
}
