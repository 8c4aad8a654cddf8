//go:build linux

package clusters

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// startPair returns once each replica has the shard of its ordinal.
func (w *world) startPair(args ...string) [2]*replica {
	w.t.Helper()
	args = append(args, "--shards=2")
	pair := [2]*replica{w.start("ctl-0", args...), w.start("ctl-1", args...)}
	for i, p := range pair {
		p.awaitSeries(fmt.Sprintf(`outrigger_shard_held{shard="%d"} 1`, i), true)
		p.awaitSeries(fmt.Sprintf(`outrigger_shard_held{shard="%d"} 0`, 1-i), true)
	}
	return pair
}

func TestReleasesGoOnWhenAnOwnerIsKilled(t *testing.T) {
	w := newWorld(t)
	east, west := w.east.secret(w.east.admit()), w.west.secret(w.west.admit())
	pair := w.startPair()
	w.putSecret("east", east.with("shard", "1"))
	w.putSecret("west", west)

	// The pin is followed, and the other cluster evens the shards out.
	for name, want := range map[string]struct {
		site  *site
		shard int
	}{"east": {w.east, 1}, "west": {w.west, 0}} {
		owner, other := pair[want.shard], pair[1-want.shard]
		if got := w.awaitCluster(name, ""); got.Shard != want.shard || !strings.HasPrefix(got.Holder, owner.identity()) {
			t.Fatalf("%s is in shard %d, held by %s", name, got.Shard, got.Holder)
		}
		want.site.awaitHolder(owner.visitor())
		want.site.deploy()
		owner.awaitSeries(fmt.Sprintf(`rollout_reconcile_count{cluster=%q,name="web",namespace=%q}`, name, w.id), true)
		owner.awaitSeries(fmt.Sprintf(`outrigger_cluster_rollouts{cluster=%q} 1`, name), true)
		owner.AwaitLog(`cluster=` + name + ` .*rollout=` + w.id + `/web`)
		other.awaitSeries(`cluster="`+name+`"`, false)
		if !owner.hasCalled(want.site) || other.hasCalled(want.site) {
			t.Errorf("%s: the owner has called it: %t; the other replica: %t", name, owner.hasCalled(want.site), other.hasCalled(want.site))
		}
	}
	w.home.deploy()

	sites := []*site{w.home, w.east, w.west}
	for _, s := range sites {
		s.release("v2")
	}
	for _, s := range sites {
		s.await("Paused", pods{"v1": 1, "v2": 1})
	}
	pair[1].Kill()
	killed := time.Now()
	for _, s := range sites {
		s.promote()
	}
	for _, s := range sites {
		s.await("Healthy", pods{"v2": 2})
	}
	t.Logf("all three releases had finished %s after the kill", time.Since(killed).Round(time.Millisecond))
	w.east.awaitHolder(pair[0].visitor())
	pair[0].awaitSeries(fmt.Sprintf(`rollout_reconcile_count{name="web",namespace=%q}`, w.id), true)
}

func TestSilentClusterDoesNotHoldUpAHandOver(t *testing.T) {
	w := newWorld(t)
	// The Leases would outlast the test, so only their release can let the other replica in.
	pair := w.startPair("--leader-election-lease-duration=1h", "--leader-election-renew-deadline=50m")
	proxy := w.west.Proxy(t)
	w.putSecret("east", w.east.secret(w.east.admit()).with("shard", "1"))
	w.putSecret("west", data{"server": proxy.Config().Host, "shard": "1", "config": config(proxy.Config().CAData, fmt.Sprintf(`"bearerToken": %q`, w.west.admit()))})
	w.awaitCluster("east", "")
	w.awaitCluster("west", "")

	proxy.BlackHole()
	pair[1].Terminate()
	stopped := time.Now()
	w.eventually("the shard to change hands", func(ctx context.Context) error {
		report, err := w.home.election(ctx)
		if err != nil {
			return err
		}
		return sandboxtest.Expect(strings.HasPrefix(report.Shards[1].Holder, pair[0].identity()), "%s holds it", report.Shards[1].Holder)
	})
	t.Logf("the shard changed hands after %s", time.Since(stopped).Round(time.Millisecond))
	w.east.awaitHolder(pair[0].visitor())
	// Waiting for the silent cluster's Lease would take 20 s.
	if took := time.Since(stopped); took > 15*time.Second {
		t.Errorf("the hand-over took %s", took)
	}
	t.Logf("the cluster changed hands after %s", time.Since(stopped).Round(time.Millisecond))
	pair[1].awaitCleanExit(15*time.Second - time.Since(stopped))
	w.east.deploy()
}
