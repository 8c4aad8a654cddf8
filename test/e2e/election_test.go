//go:build linux

package e2e

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const lease = "argo-rollouts-controller-lock"

func (s *space) awaitHolder(p *process) {
	s.t.Helper()
	identity := p.AwaitLog(`msg=Leading .*holder=(outrigger/\S+_[0-9a-f-]{36})`)[1]
	s.eventually("the Lease to be held", func(ctx context.Context) error {
		held, err := s.cluster.Client.CoordinationV1().Leases(s.namespace).Get(ctx, lease, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(*held.Spec.HolderIdentity == identity, "%s holds it and not %s", *held.Spec.HolderIdentity, identity)
	})
}

func TestStandbyTakesOverFromStoppedLeader(t *testing.T) {
	t.Parallel()
	// The Lease would outlast the test, so only its release can let the standby in.
	timing := []string{"--leader-elect", "true", "--leader-election-lease-duration=1h", "--leader-election-retry-period=200ms"}
	s := newSpace(t)
	leader := s.startController(timing...)
	s.awaitHolder(leader)
	proxy := s.cluster.Proxy(t)
	standby := s.startReplica(append(timing, "--kubeconfig="+proxy.Kubeconfig())...)
	standby.AwaitLog("Standing by")
	standby.Get("/readyz")

	a := s.deploy(manifest{strategy: cappedCanary, start: 300 * time.Millisecond})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	// The standby will start from caches that have missed a step.
	proxy.SetWatchLag(5 * time.Second)
	a.promote()
	a.awaitPause(3, pods{"v1": 1, "v2": 2})
	if writes := proxy.Writes("leases"); len(writes) > 0 {
		t.Errorf("the standby wrote: %+v", writes)
	}

	leader.Stop()
	s.awaitHolder(standby)
	a.promoteFull()
	a.awaitHealthy("v2")
	a.requireWithin(bounds{maxPods: 3, minReady: 2})
}

func TestStandbyTakesOverFromKilledLeader(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	leader := s.startController()
	standby := s.startReplica()
	standby.AwaitLog("Standing by")
	a := s.deploy(manifest{strategy: cappedCanary, start: 300 * time.Millisecond})

	changed := a.census.Changed()
	a.release("v2")
	a.awaitChange(changed)
	leader.Kill()
	s.awaitHolder(standby)
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	a.requireWithin(bounds{maxPods: 3, minReady: 2})
}

func TestLeaderThatLosesTheLeaseRejoins(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	leader, proxy := s.startProxiedController()
	a := s.deploy(manifest{strategy: cappedCanary})
	s.kubectl("patch", "lease", lease, "--patch", `{"spec":{"holderIdentity":"argo-rollouts-abc_1","leaseDurationSeconds":3600}}`)
	leader.AwaitLog("No longer leading")
	leader.AwaitLog("Waiting for Argo Rollouts.*argo-rollouts-abc_1")
	leader.Get("/readyz")

	before := len(proxy.Writes("leases", "events"))
	a.release("v2")
	sandboxtest.Consistently(t, time.Second, "no write without the Lease", func(context.Context) error {
		return sandboxtest.Expect(len(proxy.Writes("leases", "events")) == before, "it wrote")
	})
	s.kubectl("patch", "lease", lease, "--patch", `{"spec":{"leaseDurationSeconds":1}}`)
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
}
