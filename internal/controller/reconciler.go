package controller

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// firstRetry is the wait after a pass was overtaken by another writer. It doubles while that repeats.
const firstRetry = 5 * time.Millisecond

// errOvertaken ends a pass whose Rollout changed under it.
var errOvertaken = errors.New("the Rollout changed during the pass")

// reconciler runs the passes of the Rollouts that this replica has. The queue never gives it one Rollout twice at once.
type reconciler struct {
	api      *api
	caches   *caches
	scope    scope
	events   *recorder
	metrics  *metrics
	log      *slog.Logger
	election *shard.Coordinator

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

// memory is all that is kept about a Rollout between passes, and goes when the Rollout does.
// None of it is state of the release: another replica can start without it.
type memory struct {
	uid types.UID
	// term is the one that all this was learned in. Another replica may have acted between two.
	term *shard.Term
	freshness
	// proven is set by the first live read of the term. Before it, the caches may lack the last leader's writes.
	proven bool
	// blind means that the last live read was refused a routing kind. A cache of it may still look fine.
	blind bool
	// retry is the last wait after being overtaken, or zero if the last pass was not.
	retry time.Duration
	// evictionWait is the same for a disruption budget's refusal.
	evictionWait time.Duration
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	started, key := time.Now(), request.NamespacedName
	term := r.election.Term(key.String())
	memory := r.recall(key, term)
	if term == nil {
		return reconcile.Result{}, nil
	}
	ctx, done, ok := term.Begin(ctx)
	if !ok {
		return reconcile.Result{}, nil
	}
	defer done()
	p := &pass{reconciler: r, key: key, memory: memory}
	wakeAt, err := p.run(ctx)

	switch {
	// Every Rollout is queued when a term ends or begins.
	case ctx.Err() != nil, errors.Is(err, shard.ErrLost):
		r.keep(key, p.memory)
		return reconcile.Result{}, nil
	case isRoutine(err):
		r.log.Debug("Trying again", "rollout", key.String(), "cause", err.Error())
		p.memory.retry = min(max(2*p.memory.retry, firstRetry), maxBackoff)
		wakeAt, err = time.Now().Add(p.memory.retry), nil
	case err == nil:
		p.memory.retry = 0
	}
	r.keep(key, p.memory)
	if p.memory.uid != "" {
		r.metrics.observePass(key, time.Since(started), err)
		if err != nil {
			r.events.record(key, p.memory.uid, rollout.Event{Warning: true, Reason: "ReconciliationError", Message: err.Error()})
		}
		if failure, ok := errors.AsType[routingFailure](err); ok {
			r.events.record(key, p.memory.uid, trafficRoutingError(failure))
		}
	}
	if err != nil || wakeAt.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(wakeAt), time.Millisecond)}, nil
}

// isRoutine reports whether err only says that the cluster has moved on since it was read.
func isRoutine(err error) bool {
	return errors.Is(err, errOvertaken) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// recall returns what is known of a Rollout in this term. Without a term it is another replica's, and
// its series go with the rest, so that they come from the owner alone.
func (r *reconciler) recall(key types.NamespacedName, term *shard.Term) *memory {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, ok := r.memories[key]
	switch {
	case !ok:
	case known.term == term:
		return known
	case term != nil:
		return &memory{term: term, uid: known.uid}
	default:
		delete(r.memories, key)
		r.metrics.forget(key)
	}
	return &memory{term: term}
}

// known lists the Rollouts that something is remembered of.
func (r *reconciler) known() []types.NamespacedName {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.memories))
}

func (r *reconciler) keep(key types.NamespacedName, m *memory) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.uid == "" && m.retry == 0 {
		delete(r.memories, key)
		return
	}
	if r.memories == nil {
		r.memories = map[types.NamespacedName]*memory{}
	}
	r.memories[key] = m
}
