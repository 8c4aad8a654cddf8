//go:build linux

// Package clusters runs the outrigger binary against three real control planes: its own, and two that
// cluster Secrets name. The harness_*_test.go files are the harness; the others are the tests.
package clusters

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"

	"k8s.io/client-go/kubernetes"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// planes are the controller's own cluster and the two managed ones.
var planes []*sandboxtest.Cluster

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (_ int, failure error) {
	sandboxtest.Parallel(8)
	flag.Parse()

	var (
		started  [3]*sandbox.Cluster
		faults   [3]error
		starting sync.WaitGroup
	)
	for i := range started {
		starting.Go(func() { started[i], faults[i] = sandbox.Start(context.Background(), sandbox.Options{Nodes: 1}) })
	}
	starting.Wait()
	defer func() {
		for _, plane := range started {
			if plane != nil {
				failure = errors.Join(failure, plane.Err(), plane.Stop())
			}
		}
	}()
	if err := cmp.Or(faults[:]...); err != nil {
		return 0, fmt.Errorf("these tests need real Kubernetes control planes: %w", err)
	}
	for _, plane := range started {
		client, err := kubernetes.NewForConfig(plane.Config())
		if err != nil {
			return 0, err
		}
		planes = append(planes, &sandboxtest.Cluster{Cluster: plane, Client: client})
	}
	return m.Run(), nil
}
