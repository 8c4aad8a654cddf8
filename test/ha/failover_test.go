//go:build linux

package ha

import (
	"context"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// startPair starts the first two pods of a StatefulSet with two shards.
func (s *site) startPair() (first, second *replica) {
	s.t.Helper()
	first, second = s.start("outrigger-0", "--shards=2"), s.start("outrigger-1", "--shards=2")
	s.awaitHolders(first, second)
	return first, second
}

// awaitLeader returns the two replicas of one shard in their present roles.
func (s *site) awaitLeader(a, b *replica) (leader, standby *replica) {
	s.t.Helper()
	s.eventually("a leader and a standby", func(context.Context) error {
		if leader, standby = a, b; b.metrics()[heldSeries(0)] == 1 {
			leader, standby = b, a
		}
		return sandboxtest.Expect(leader.metrics()[heldSeries(0)] == 1, "neither leads")
	})
	return leader, standby
}

func TestStandbysTakeOverFromKilledAndStoppedLeaders(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	a, b := s.start("outrigger-a"), s.start("outrigger-b")
	s.deploy(2, 1, stepped)
	stopReleasing := s.keepReleasing()

	leader, standby := s.awaitLeader(a, b)
	leader.kill()
	s.awaitOwners(standby)

	leader, standby = s.awaitLeader(standby, s.start("outrigger-c"))
	leader.stop()
	s.awaitOwners(standby)

	stopReleasing()
	s.judge()
}

func TestStaticShardsAreTakenOverAndGivenBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	first, second := s.startPair()
	s.deploy(2, 2, stepped)
	stopReleasing := s.keepReleasing()
	s.awaitOwners(first, second)

	first.kill()
	s.awaitOwners(second, second)
	first = s.start("outrigger-0", "--shards=2")
	s.awaitOwners(first, second)

	second.kill()
	s.awaitOwners(first, first)
	second = s.start("outrigger-1", "--shards=2")
	s.awaitOwners(first, second)

	stopReleasing()
	s.judge()
}

func TestReplicaFrozenInMidReleaseRejoins(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	first, second := s.startPair()
	s.deploy(2, 2, stepped)
	stopReleasing := s.keepReleasing()

	for frozen, other := range map[*replica]*replica{first: second, second: first} {
		frozen.freeze()
		s.awaitOwners(other, other)
		frozen.thaw()
		s.awaitOwners(first, second)
	}

	stopReleasing()
	s.judge()
}

// The leader wakes with work waiting that nobody else will do, and with only its clock to tell it that
// its term is over. It froze while idle, so not one write is excused.
func TestThawedLeaderSendsNothingUntilItLeadsAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	a, b := s.start("outrigger-a"), s.start("outrigger-b")
	s.deploy(3, 1, brief)
	s.eventually("the writes to end", func(context.Context) error {
		writes := s.record().writes
		return sandboxtest.Expect(time.Since(writes[len(writes)-1].Completed) > 2*time.Second, "the last was %s", writes[len(writes)-1])
	})

	leader, standby := s.awaitLeader(a, b)
	leader.signal(syscall.SIGSTOP)
	s.awaitHolders(standby)
	standby.kill()
	s.release()
	leader.proxy.SetLatency(time.Hour, "leases")
	before := len(leader.proxy.Writes())
	leader.thaw()
	sandboxtest.Consistently(t, 3*time.Second, "no write after the thaw", func(context.Context) error {
		sent := leader.proxy.Writes()[before:]
		return sandboxtest.Expect(len(sent) == 0, "it sent %+v", sent)
	})
	leader.proxy.SetLatency(0)

	s.judge()
	if lost := leader.metrics()[lostSeries]; lost == 0 {
		t.Error("the thawed leader counts no lost term")
	}
}

func TestReplicaThatIsCutOffStopsAndRejoins(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	first, second := s.startPair()
	s.deploy(2, 2, stepped)
	stopReleasing := s.keepReleasing()

	for _, fault := range []struct {
		cut           func()
		victim, other *replica
	}{{first.proxy.BlackHole, first, second}, {second.proxy.Refuse, second, first}} {
		fault.cut()
		s.awaitOwners(fault.other, fault.other)
		if series := fault.victim.metrics(); series[heldSeries(0)]+series[heldSeries(1)] > 0 {
			t.Errorf("%s still claims a shard after another has taken over", fault.victim)
		}
		_, err := fault.victim.get("/healthz")
		s.must(err)
		fault.victim.proxy.Reconnect()
		s.awaitOwners(first, second)
	}

	stopReleasing()
	s.judge()
}

func TestAuditCatchesTwoReplicasWithoutAnElection(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	s.start("outrigger-a", "--leader-elect=false")
	s.start("outrigger-b", "--leader-elect=false")
	s.deploy(1, 1, stepped)
	s.keepReleasing()

	s.eventually("both checks to fail, and writes of each kind to be attributed", func(context.Context) error {
		record := s.record()
		for _, resource := range []string{"rollouts", "replicasets", "services"} {
			if !slices.ContainsFunc(record.writes, func(w write) bool { return w.Object.Resource == resource && w.app == s.apps[0].name }) {
				return sandboxtest.Expect(false, "no write to %s", resource)
			}
		}
		return sandboxtest.Expect(len(record.overlaps()) > 0 && len(record.trespasses()) > 0, "%d writes show no fault", len(record.writes))
	})
}
