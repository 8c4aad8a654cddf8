//go:build linux

package ha

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const benchmarkApps = 20

// BenchmarkFailover times from a signal to the holder of shard 0, whose loss also halts the other shards,
// until the other replica has written to every Rollout.
func BenchmarkFailover(b *testing.B) {
	for _, shards := range []int{1, 2} {
		for _, ending := range []struct {
			name   string
			signal syscall.Signal
			target time.Duration
		}{{"SIGTERM", syscall.SIGTERM, time.Second}, {"SIGKILL", syscall.SIGKILL, 5 * time.Second}} {
			b.Run(fmt.Sprintf("shards=%d/%s", shards, ending.name), func(b *testing.B) {
				times := timeFailovers(b, shards, ending.signal)
				report(b, times)
				b.ReportMetric(ending.target.Seconds(), "target-s")
			})
		}
	}
}

func timeFailovers(b *testing.B, shards int, signal syscall.Signal) (times []time.Duration) {
	s := newSite(b, shared.Cluster(b))
	s.direct = true
	flag := fmt.Sprint("--shards=", shards)
	survivor := s.start("outrigger-1", flag)
	s.deploy(benchmarkApps, shards, brief)
	for b.Loop() {
		var victim *replica
		if shards == 1 {
			victim, survivor = s.awaitLeader(survivor, s.start(fmt.Sprint("outrigger-", len(s.replicas)+1), flag))
		} else {
			victim = s.start("outrigger-0", flag)
			s.awaitHolders(victim, survivor)
		}
		// The result depends on how long ago the Lease was renewed.
		time.Sleep(shard.DefaultTiming.RetryPeriod + rand.N(shard.DefaultTiming.RetryPeriod))

		signalled := time.Now()
		victim.signal(signal)
		times = append(times, s.awaitReactions(signalled, survivor))
		victim.awaitExit()
	}
	return times
}

// BenchmarkRecovery times from when the API server is ready again after an outage until every Rollout has been written to.
func BenchmarkRecovery(b *testing.B) {
	s := newLoneSite(b)
	only := s.start("outrigger-0")
	s.deploy(benchmarkApps, 1, brief)
	var times []time.Duration
	for b.Loop() {
		s.cluster.StopAPIServer()
		time.Sleep(outage)
		s.must(s.cluster.StartAPIServer(b.Context()))
		times = append(times, s.awaitReactions(time.Now(), only))
	}
	report(b, times)
}

// awaitReactions changes every Rollout's spec, and returns how long after since the replica had answered
// the last of them, by the API server's clock. A change that another replica answers is made again.
func (s *site) awaitReactions(since time.Time, by *replica) (took time.Duration) {
	s.t.Helper()
	waiting, changed := slices.Clone(s.apps), map[*app]time.Time{}
	s.eventually("every Rollout to react", func(ctx context.Context) error {
		record := s.record()
		waiting = slices.DeleteFunc(waiting, func(a *app) bool {
			reaction, found := record.firstWrite(by, a.name, since)
			if found {
				took = max(took, reaction.Completed.Sub(since))
			}
			return found
		})
		for _, a := range waiting {
			answered := slices.ContainsFunc(record.writes, func(w write) bool { return w.app == a.name && w.Received.After(changed[a]) })
			if changed[a].IsZero() || answered {
				changed[a] = time.Now()
				s.must(a.patchSpec(ctx, fmt.Sprintf(`{"progressDeadlineSeconds":%d}`, 600+rand.N(1_000_000))))
			}
		}
		return sandboxtest.Expect(len(waiting) == 0, "%d have not", len(waiting))
	})
	return took
}

func report(b *testing.B, times []time.Duration) {
	var total time.Duration
	for _, took := range times {
		total += took
	}
	b.ReportMetric(0, "ns/op") // That would include starting the replicas.
	b.ReportMetric(total.Seconds()/float64(len(times)), "mean-s")
	b.ReportMetric(slices.Max(times).Seconds(), "worst-s")
}
