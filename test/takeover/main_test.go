//go:build linux

// Package takeover passes Rollouts between controllers on a real control plane, and runs the commands that
// go with that. The harness_*_test.go files are the harness.
package takeover

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// binaryEnv passes the binary's path into a network namespace, where its modules could not be downloaded.
const binaryEnv = "OUTRIGGER_TEST_BINARY"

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
	if os.Getenv(binaryEnv) == "" {
		dir, err := os.MkdirTemp("", "outrigger-takeover-")
		if err != nil {
			return 0, err
		}
		defer os.RemoveAll(dir)
		binary := filepath.Join(dir, "outrigger")
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/outrigger").CombinedOutput(); err != nil {
			return 0, fmt.Errorf("build outrigger: %w\n%s", err, output)
		}
		if err := os.Setenv(binaryEnv, binary); err != nil {
			return 0, err
		}
	}
	return shared.Run(m), nil
}

// dependOnSources looks at the binary's source folders, which ties go test's cached result to them.
var dependOnSources = sync.OnceFunc(func() {
	for _, dir := range []string{"api", "cmd", "deploy", "internal"} {
		_ = filepath.WalkDir(filepath.Join("../..", dir), func(string, fs.DirEntry, error) error { return nil })
	}
})
