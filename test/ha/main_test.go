//go:build linux

// Package ha runs several replicas of the outrigger binary against a real control plane, breaks things
// under them, and judges them by the API server's audit log and by the pods. The harness_*_test.go files
// are the harness; the others are the tests.
package ha

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// parallelism replaces go test's default of one test for each core: these mostly wait for Leases.
const parallelism = "12"

var (
	shared = sandboxtest.Shared{Options: sandbox.Options{Audit: true}}
	binary string
)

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
	flag.Parse()

	dir, err := os.MkdirTemp("", "outrigger-ha-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "outrigger")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/outrigger").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("build outrigger: %w\n%s", err, output)
	}
	return shared.Run(m), nil
}

// dependOnSources looks at the binary's source folders, which ties go test's cached result to them.
// It has that effect only while a test is running.
var dependOnSources = sync.OnceValue(func() (err error) {
	for _, dir := range []string{"api", "cmd", "deploy", "internal"} {
		err = errors.Join(err, filepath.WalkDir(filepath.Join("../..", dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return err
})
