//go:build linux

// Package peer compares Outrigger with a real Argo Rollouts, and has the programs that were written for that one use it.
// Each test skips unless its variables say where they are. testdata/README.md describes the stories.
package peer

import (
	"os"
	"os/exec"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// A variable holds the absolute path of something that is not ours to ship.
type variable struct{ name, what string }

var (
	peerController = variable{"OUTRIGGER_PEER_CONTROLLER", "an Argo Rollouts controller"}
	peerPlugin     = variable{"OUTRIGGER_PEER_PLUGIN", "kubectl-argo-rollouts"}
	peerTree       = variable{"OUTRIGGER_PEER_TREE", "a checkout of Argo Rollouts"}
	healthScripts  = variable{"OUTRIGGER_PEER_HEALTH", "Argo CD's resource_customizations folder"}
)

func (v variable) orSkip(t *testing.T) string {
	t.Helper()
	path := os.Getenv(v.name)
	if path == "" {
		t.Skipf("set %s to the path of %s", v.name, v.what)
	}
	return path
}

var shared sandboxtest.Shared

func TestMain(m *testing.M) {
	sandboxtest.Parallel(24)
	os.Exit(shared.Run(m))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startController runs either product for one namespace, and returns the path of its log.
func startController(t *testing.T, cluster *sandboxtest.Cluster, namespace, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, append(args, "--kubeconfig="+cluster.Kubeconfig(), "--namespaced", "--namespace="+namespace, "--leader-elect=false")...)
	cmd.Env = []string{"POD_NAMESPACE=" + namespace}
	p := sandboxtest.StartProcess(t, program, cmd)
	t.Cleanup(func() {
		if p.Exited() {
			t.Errorf("%s has exited: %v", program, p.Wait())
		}
	})
	return p.LogFile
}

func startOutrigger(t *testing.T, cluster *sandboxtest.Cluster, namespace string) {
	t.Helper()
	startController(t, cluster, namespace, sandboxtest.Binary(t), "controller", "--metricsPort=-1", "--healthzPort=-1")
}
