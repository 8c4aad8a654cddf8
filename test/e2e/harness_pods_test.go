//go:build linux

package e2e

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// pods is a number of ready pods for each image, and no other pod that is not terminating.
type pods map[string]int

// count returns the census once it has caught up with the cluster.
func (a *app) count() census.Snapshot {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.t.Context(), sandboxtest.Timeout)
	defer cancel()
	if err := a.census.Sync(ctx); err != nil {
		a.t.Fatal(err)
	}
	return a.census.Snapshot()
}

func (a *app) comparePods(counted census.Snapshot, want pods) error {
	a.t.Helper()
	ready := pods{}
	for image, rs := range a.replicaSets() {
		if n := counted.ByHash[rs.Labels[census.HashLabel]].Ready; n > 0 {
			ready[image] = n
		}
	}
	total := 0
	for _, n := range want {
		total += n
	}
	return sandboxtest.Expect(maps.Equal(ready, want) && counted.Live == total, "want the pods %v, but of %d these are ready: %v", want, counted.Live, ready)
}

func (a *app) requirePods(want pods) {
	a.t.Helper()
	if err := a.comparePods(a.count(), want); err != nil {
		a.t.Fatal(err)
	}
}

func (a *app) awaitPods(want pods) {
	a.t.Helper()
	a.eventually("the pods to settle", func(context.Context) error { return a.comparePods(a.census.Snapshot(), want) })
	a.requirePods(want)
}

// podNames lists the pods that are not terminating, in order.
func (a *app) podNames() []string {
	a.t.Helper()
	var names []string
	for _, pod := range a.count().Pods {
		if pod.State == census.Ready || pod.State == census.NotReady {
			names = append(names, pod.Name)
		}
	}
	return names
}

func (a *app) requireSamePods(before []string) {
	a.t.Helper()
	if now := a.podNames(); !slices.Equal(now, before) {
		a.t.Fatalf("the pods were %v and are now %v", before, now)
	}
}

// awaitReplaced waits until none of the named pods is left and these have taken their place.
func (a *app) awaitReplaced(old []string, want pods) {
	a.t.Helper()
	a.eventually("every pod to be replaced", func(context.Context) error {
		counted := a.census.Snapshot()
		if slices.ContainsFunc(counted.Pods, func(pod census.Pod) bool { return slices.Contains(old, pod.Name) }) {
			return sandboxtest.Expect(false, "some of %v are among %v", old, counted.Pods)
		}
		return a.comparePods(counted, want)
	})
}

// bounds are limits on the pods at every moment since the census was reset.
type bounds struct {
	maxPods, minReady int
	// terminating counts pods that have yet to exit toward maxPods.
	terminating bool
}

func (a *app) requireWithin(limit bounds) {
	a.t.Helper()
	counted := a.count()
	peak := counted.PeakLive
	if limit.terminating {
		peak = counted.PeakWithTerminating
	}
	if counted.Missed {
		a.t.Fatal("the census missed events, so it proves nothing")
	}
	if peak > limit.maxPods || counted.LowestReady < limit.minReady {
		a.t.Fatalf("there were up to %d pods and as few as %d ready; the limits are %+v", peak, counted.LowestReady, limit)
	}
}

// awaitChange waits on a channel from census.Changed.
func (a *app) awaitChange(changed <-chan struct{}) {
	a.t.Helper()
	select {
	case <-changed:
	case <-time.After(sandboxtest.Timeout):
		a.t.Fatal("no pod changed")
	}
}
