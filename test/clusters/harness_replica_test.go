//go:build linux

package clusters

import (
	"context"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// replica is a running "outrigger controller".
type replica struct {
	*world
	*sandboxtest.Process
	name string
}

// start runs a replica at home, with the shipped rules.
func (w *world) start(name string, args ...string) *replica {
	w.t.Helper()
	return w.home.startInside(name, append([]string{"--cluster-secrets", "--as=" + w.account()}, args...)...)
}

// startInside runs a replica for this namespace. Its Leases are longer than the default, so that a busy
// machine does not cause hand-overs of its own.
func (s *site) startInside(name string, args ...string) *replica {
	s.t.Helper()
	env := []string{"KUBECONFIG=" + s.Kubeconfig(), "POD_NAMESPACE=" + s.namespace, "POD_NAME=" + name}
	return &replica{world: s.world, name: name, Process: sandboxtest.StartController(s.t, name, env, append([]string{
		"--namespaced", "--instance-id=" + s.id,
		"--leader-election-lease-duration=7s", "--leader-election-renew-deadline=6s", "--leader-election-retry-period=1s",
	}, args...)...)}
}

// identity and visitor start the holders of the replica's Leases, at home and in a managed cluster.
func (p *replica) identity() string { return "outrigger/" + p.name + "_" }
func (p *replica) visitor() string  { return "outrigger/remote/" + p.name + "_" }

func (p *replica) awaitSeries(series string, present bool) {
	p.t.Helper()
	p.eventually("the metrics of "+p.name, func(context.Context) error {
		return sandboxtest.Expect(strings.Contains(p.Get("/metrics"), series) == present, "the presence of %s is not %t", series, present)
	})
}

// hasCalled goes by client-go's count of requests for each host.
func (p *replica) hasCalled(s *site) bool {
	p.t.Helper()
	return strings.Contains(p.Get("/metrics"), `host="`+strings.TrimPrefix(s.Config().Host, "https://")+`"`)
}

func (p *replica) awaitCleanExit(limit time.Duration) {
	p.t.Helper()
	select {
	case <-p.Done():
		p.must(p.Wait())
	case <-time.After(limit):
		p.t.Fatalf("%s is still running after %s", p.name, limit)
	}
}
