//go:build linux

package ha

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const outage = 30 * time.Second

// newLoneSite is a site on a sandbox of its own, whose API server may be stopped.
func newLoneSite(t testing.TB) *site {
	t.Helper()
	s := newSite(t, sandboxtest.Start(t, sandbox.Options{Audit: true, ReplayPods: true}))
	s.direct = true
	return s
}

func TestReplicasOutliveAnAPIServerOutage(t *testing.T) {
	t.Parallel()
	s := newLoneSite(t)
	first, second := s.startPair()
	s.deploy(2, 2, stepped)
	stopReleasing := s.keepReleasing()
	s.awaitOwners(first, second)

	s.cluster.StopAPIServer()
	stopReleasing()
	sandboxtest.Consistently(t, outage, "both replicas to stay live", func(context.Context) error {
		time.Sleep(250 * time.Millisecond)
		_, firstErr := first.get("/healthz")
		_, secondErr := second.get("/healthz")
		return errors.Join(firstErr, secondErr)
	})
	if held := first.metrics()[heldSeries(0)] + second.metrics()[heldSeries(1)]; held > 0 {
		t.Errorf("%d shards are still acted on without a renewal", held)
	}

	s.must(s.cluster.StartAPIServer(t.Context()))
	s.release()
	s.awaitHolders(first, second)
	s.judge()
}

func TestReleasesFinishOverASlowAPIServer(t *testing.T) {
	t.Parallel()
	for name, slow := range map[string][]int{"for both replicas": {0, 1}, "for one replica": {1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, shared.Cluster(t))
			first, second := s.startPair()
			s.deploy(2, 2, brief)
			terms := func() int { return first.metrics()[gainedSeries] + second.metrics()[gainedSeries] }
			before := terms()

			for _, i := range slow {
				s.replicas[i].proxy.SetLatency(3 * time.Second)
			}
			s.release()
			s.judge()
			s.awaitHolders(first, second)
			if len(slow) == 1 {
				// The quick replica may have done that release while the slow one was adjusting.
				s.release()
				s.judge()
			}

			// The first slow requests cost each shard its term. It may then go to the other replica, and come back.
			const shards, termsEach = 2, 3
			if begun := terms() - before; begun > shards*termsEach {
				t.Errorf("%d terms began, want at most %d", begun, shards*termsEach)
			}
		})
	}
}
