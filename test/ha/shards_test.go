//go:build linux

package ha

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestShardCountFollowsRollingUpdates(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	first, second := s.startPair()
	s.deploy(3, 3, stepped)
	stopReleasing := s.keepReleasing()

	// A StatefulSet adds its new pod, and then replaces the others from the highest down.
	third := s.start("outrigger-2", "--shards=3")
	second.stop()
	second = s.start("outrigger-1", "--shards=3")
	for _, r := range []*replica{first, second, third} {
		r.awaitMetric(disagreementSeries, 1)
		r.awaitLog(`level=WARN msg="Replicas disagree.* inForce=2 .*outrigger-0\S+ asks for 2`)
	}
	s.awaitOwners(first, second)
	first.stop()
	first = s.start("outrigger-0", "--shards=3")
	s.awaitOwners(first, second, third)
	first.awaitMetric(disagreementSeries, 0)

	third.stop()
	second.stop()
	second = s.start("outrigger-1", "--shards=1")
	first.awaitMetric(disagreementSeries, 1)
	second.awaitMetric(disagreementSeries, 1)
	first.stop()
	s.awaitOwners(second)
	second.awaitMetric(disagreementSeries, 0)

	stopReleasing()
	s.judge()
}

func TestDynamicShardsAreSharedEvenlyAndReportedByTheirOwners(t *testing.T) {
	t.Parallel()
	const shards = 4
	s := newSite(t, shared.Cluster(t))
	flags := []string{fmt.Sprint("--shards=", shards), "--sharding=dynamic"}
	a := s.start("outrigger-5d8f7c9b6-x7k2p", flags...)
	s.deploy(shards, shards, brief)
	s.awaitShares(shards, a)

	b := s.start("outrigger-5d8f7c9b6-m4qzt", flags...)
	s.release()
	s.awaitShares(shards, a, b)
	if lost, gained := a.metrics()[lostSeries], b.metrics()[gainedSeries]; lost < shards/2 || gained < shards/2 {
		t.Errorf("the hand-over of %d shards is counted as %d lost and %d gained", shards/2, lost, gained)
	}

	a.kill()
	s.awaitShares(shards, b)
	s.judge()
}

// awaitShares waits until the replicas have equal parts of the shards, each of which has one app, and
// until each exports the series of its own shards and apps and of no others.
func (s *site) awaitShares(shards int, replicas ...*replica) {
	s.t.Helper()
	s.eventually("even shares, each reported by its owner alone", func(context.Context) error {
		owners := map[int]*replica{}
		for _, r := range replicas {
			series, before := r.metrics(), len(owners)
			for _, a := range s.apps {
				number := s.shardOf(a.name, shards)
				held := series[heldSeries(number)]
				if held == 1 {
					owners[number] = r
				}
				reports := slices.ContainsFunc(slices.Collect(maps.Keys(series)), func(name string) bool { return strings.Contains(name, `name="`+a.name+`"`) })
				if rollouts := series[fmt.Sprintf(`outrigger_shard_rollouts{shard="%d"}`, number)]; reports != (held == 1) || rollouts != held {
					return fmt.Errorf("%s: shard %d has held=%d and %d Rollouts; series of %s: %t", r, number, held, rollouts, a.name, reports)
				}
			}
			if share := len(owners) - before; share != shards/len(replicas) {
				return fmt.Errorf("%s has %d shards", r, share)
			}
		}
		return nil
	})
}

func TestStaticShardingNeedsAnOrdinal(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	r := s.launch("outrigger-5d8f7c9b6-x7k2p", "--shards=2")
	if code := r.awaitExit(); code == 0 {
		t.Error("it exited with 0")
	}
	for _, fix := range []string{"StatefulSet", "--sharding dynamic", "OUTRIGGER_CONTROLLER_SHARD"} {
		if !strings.Contains(r.log(), fix) {
			t.Errorf("the error does not mention %s", fix)
		}
	}
}
