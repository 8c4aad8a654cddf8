//go:build linux

package e2e

import (
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// process is a running "outrigger controller".
type process struct {
	*sandboxtest.Process
	t *testing.T
	// mayLogErrors turns off the check, at the end of the test, that the log has none.
	mayLogErrors bool
}

func startProcess(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	p := &process{Process: sandboxtest.StartController(t, "the controller", env, args...), t: t}
	t.Cleanup(func() {
		if logged := p.Logged("level=ERROR"); !p.mayLogErrors && logged != "" {
			t.Errorf("the controller logged an error:\n%s", logged)
		}
	})
	return p
}

// startReplica starts a controller for this namespace alone, with the shipped rules, and does not wait for it.
func (s *space) startReplica(args ...string) *process {
	s.t.Helper()
	env := []string{"KUBECONFIG=" + s.cluster.Kubeconfig(), "POD_NAMESPACE=" + s.namespace}
	return startProcess(s.t, env, append([]string{"--namespaced", "--as=" + controllerUser, "--loglevel=debug"}, args...)...)
}

// startController is startReplica, and returns once the controller is acting.
func (s *space) startController(args ...string) *process {
	s.t.Helper()
	p := s.startReplica(args...)
	p.AwaitLog("Managing Rollouts")
	return p
}

// startProxiedController is startController with a proxy between it and the API server.
func (s *space) startProxiedController(args ...string) (*process, *sandboxtest.Proxy) {
	s.t.Helper()
	proxy := s.cluster.Proxy(s.t)
	return s.startController(append(args, "--kubeconfig="+proxy.Kubeconfig())...), proxy
}
