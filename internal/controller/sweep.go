package controller

import (
	"context"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	// largeSweep is the number of objects from which filling the caches and sweeping them leaves garbage worth returning.
	largeSweep = 500
	drainPoll  = time.Second
	// resyncBatch is how many objects a resync queues at once.
	resyncBatch = 50
)

// sweepOnChange queues everything whenever a shard comes or goes: a new owner looks at each of its
// objects, and a former one forgets them.
func (l *loop) sweepOnChange(ctx context.Context, q *queue, r *reconciler) {
	var poll <-chan time.Time
	for managing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-poll:
			if poll = time.After(drainPoll); q.Len() == 0 && r.callingRolls.Load() == 0 {
				// A quiet process would otherwise keep those pages for many minutes.
				debug.FreeOSMemory()
				poll = nil
			}
			continue
		case <-l.changed:
		}
		was := managing
		if managing = len(r.election.Status().Terms) > 0; managing && !was {
			r.log.Info("Managing " + l.kind + "s")
		}
		keys := l.keys()
		if len(keys) >= largeSweep {
			poll = time.After(drainPoll)
		}
		l.sweep(q, append(r.owned(keys), r.known()...))
	}
}

func (l *loop) sweep(q *queue, keys []types.NamespacedName) {
	for _, key := range keys {
		q.Forget(reconcile.Request{NamespacedName: key})
		q.add(key, l.urgency(key))
	}
}

// resync looks at each object once in a period. It spreads them over it, so that there is never a burst.
func (l *loop) resync(ctx context.Context, q *queue, r *reconciler) {
	for ctx.Err() == nil {
		keys := l.keys()
		slices.Sort(keys) // Each keeps its place from one period to the next.
		keys = slices.Compact(keys)
		batches := slices.Collect(slices.Chunk(keys, resyncBatch))
		if len(batches) <= 1 {
			// With no order to keep, those that arrive in this period need not wait for the next.
			if delay.Passed(ctx, l.period) {
				q.addAll(r.owned(l.keys()), routine)
			}
			continue
		}
		for _, batch := range batches {
			if !delay.Passed(ctx, l.period/time.Duration(len(batches))) {
				return
			}
			q.addAll(r.owned(batch), routine)
		}
	}
}

func (q *queue) addAll(keys []types.NamespacedName, p priority) {
	for _, key := range keys {
		q.add(key, p)
	}
}

// owned picks the keys that are in this replica's shards.
func (r *reconciler) owned(keys []string) (owned []types.NamespacedName) {
	for _, text := range keys {
		if name, err := cache.ParseObjectName(text); err == nil && r.caches.termOf(r.election, r.kind, name.AsNamespacedName()) != nil {
			owned = append(owned, name.AsNamespacedName())
		}
	}
	return owned
}

// urgencyIn judges the objects of a cache. One that is gone may have left something to release.
func urgencyIn[T metav1.Object](informer cache.SharedIndexInformer, judge func(T) priority) func(types.NamespacedName) priority {
	return func(key types.NamespacedName) priority {
		if object, found := byKey[T](informer, key); found {
			return judge(object)
		}
		return unsettled
	}
}

// rolloutUrgency only orders the work, so a wrong guess costs time and nothing else.
func rolloutUrgency(ro *lenientRollout) priority {
	s := &ro.Status
	switch {
	case s.ObservedGeneration != strconv.FormatInt(ro.Generation, 10),
		s.Abort != (s.AbortedAt != nil),                  // Aborted or retried.
		s.ControllerPause && len(s.PauseConditions) == 0, // Promoted.
		s.PromoteFull:
		return urgent
	case s.Phase != v1alpha1.RolloutPhaseHealthy, ro.Spec.RestartAt != nil && !ro.Spec.RestartAt.Equal(s.RestartedAt):
		return unsettled
	}
	return routine
}

func runUrgency(run *lenientRun) priority { return phaseUrgency(run.Status.Phase) }

func experimentUrgency(ex *lenientExperiment) priority { return phaseUrgency(ex.Status.Phase) }

func phaseUrgency(phase v1alpha1.AnalysisPhase) priority {
	if analysis.Finished(phase) {
		return routine
	}
	return urgent
}
