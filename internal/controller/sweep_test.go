package controller

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

func TestUrgencyOfARollout(t *testing.T) {
	const seen, then = `observedGeneration: "2", `, `"2026-01-05T09:00:00Z"`
	for _, test := range []struct {
		spec, status string
		want         priority
	}{
		{"", seen + "phase: Healthy", routine},
		{"restartAt: " + then, seen + "phase: Healthy, restartedAt: " + then, routine},
		{"restartAt: " + then, seen + "phase: Healthy", unsettled},
		{"", seen + "phase: Progressing", unsettled},
		{"", seen + "phase: Paused, controllerPause: true, pauseConditions: [{reason: CanaryPauseStep}]", unsettled},
		{"", seen + "phase: Degraded, abort: true, abortedAt: " + then, unsettled},
		{"", "", urgent},
		{"", `observedGeneration: "1", phase: Healthy`, urgent},
		{"", seen + "phase: Paused, controllerPause: true", urgent},
		{"", seen + "phase: Paused, promoteFull: true", urgent},
		{"", seen + "phase: Progressing, abort: true", urgent},
		{"", seen + "phase: Degraded, abortedAt: " + then, urgent},
	} {
		ro := rolloutFrom(t, fmt.Sprintf("{metadata: {generation: 2}, spec: {%s}, status: {%s}}", test.spec, test.status))
		if got := rolloutUrgency(&lenientRollout{Rollout: *ro}); got != test.want {
			t.Errorf("spec {%s}, status {%s}: got %d, want %d", test.spec, test.status, got, test.want)
		}
	}
}

func TestChangesGoBeforeASweep(t *testing.T) {
	q := newQueue(t.Name(), logr.Discard())
	defer q.ShutDown()
	var b bell
	b.queue.Store(q)
	key := func(name string) types.NamespacedName { return types.NamespacedName{Name: name} }
	found := map[string]priority{"settled": routine, "changed later": routine, "changed before": routine, "progressing": unsettled, "promoted": urgent}
	l := loop{urgency: func(key types.NamespacedName) priority { return found[key.Name] }}

	b.ring(key("changed before"))
	l.sweep(q, []types.NamespacedName{key("settled"), key("changed later"), key("progressing"), key("changed before"), key("promoted")})
	b.ring(key("changed later"))

	var got []string
	for q.Len() > 0 {
		request, inherited, _ := q.GetWithPriority()
		if got = append(got, request.Name); priority(inherited) != urgent {
			t.Errorf("a timer of %q would have the priority %d", request.Name, inherited)
		}
		q.Done(request)
	}
	if diff := cmp.Diff([]string{"changed before", "promoted", "changed later", "progressing", "settled"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestResyncSpreadsItsLooksOverThePeriod(t *testing.T) {
	for _, count := range []int{1, 4 * resyncBatch} {
		synctest.Test(t, func(t *testing.T) {
			var keys []string
			for i := range count {
				keys = append(keys, fmt.Sprint("shop/web-", i))
			}
			q := newQueue(t.Name(), logr.Discard())
			defer q.ShutDown()
			l := loop{period: time.Minute, keys: func() []string {
				slices.Reverse(keys) // A cache has no order.
				return slices.Clone(keys)
			}}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			start := time.Now()
			go l.resync(ctx, q, &reconciler{kind: rolloutKind, election: shard.Alone()})

			last, together := map[string]time.Time{}, map[time.Time]int{}
			for range 3 * count {
				request, _ := q.Get()
				q.Done(request)
				before, again := last[request.Name]
				if (again && time.Since(before) != l.period) || (!again && time.Since(start) > l.period) {
					t.Fatalf("of %d, %s came after %s, and before that after %s", count, request.Name, time.Since(start), before.Sub(start))
				}
				last[request.Name] = time.Now()
				if together[time.Now()]++; together[time.Now()] > resyncBatch {
					t.Fatalf("more than %d came at once", resyncBatch)
				}
			}
		})
	}
}
