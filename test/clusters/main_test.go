//go:build linux

// Package clusters runs the outrigger binary against three real control planes: its own, and two that
// cluster Secrets name. The harness_*_test.go files are the harness; the others are the tests.
package clusters

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"k8s.io/client-go/kubernetes"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// parallelism replaces go test's default of one test for each core: these mostly wait for Leases.
const parallelism = "3"

var (
	// planes are the controller's own cluster and the two managed ones.
	planes []*sandboxtest.Cluster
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

func run(m *testing.M) (_ int, failure error) {
	if err := flag.Set("test.parallel", parallelism); err != nil {
		return 0, err
	}
	flag.Parse()

	dir, err := os.MkdirTemp("", "outrigger-clusters-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "outrigger")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/outrigger").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("build outrigger: %w\n%s", err, output)
	}

	for range 3 {
		plane, err := sandbox.Start(context.Background(), sandbox.Options{Nodes: 1})
		if err != nil {
			return 0, fmt.Errorf("these tests need real Kubernetes control planes: %w", err)
		}
		defer func() { failure = errors.Join(failure, plane.Err(), plane.Stop()) }()
		client, err := kubernetes.NewForConfig(plane.Config())
		if err != nil {
			return 0, err
		}
		planes = append(planes, &sandboxtest.Cluster{Cluster: plane, Client: client})
	}
	return m.Run(), nil
}

// dependOnSources looks at the binary's source folders, which ties go test's cached result to them.
// It has that effect only while a test is running.
var dependOnSources = sync.OnceValue(func() (err error) {
	for _, dir := range []string{"api", "cmd", "deploy", "internal"} {
		err = errors.Join(err, filepath.WalkDir(filepath.Join("../..", dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return err
})
