package controller

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

// errOvertaken ends a pass whose objects changed under it.
var errOvertaken = errors.New("the cluster changed during the pass")

// reconciler runs the passes of one kind's objects that this replica has. The queue never gives it one twice at once.
type reconciler struct {
	kind string
	// look makes a pass, and returns when the next is due, or zero if only a watch event can make it so.
	look func(context.Context, *turn) (time.Time, error)

	api      *api
	caches   *caches
	scope    scope
	events   *recorder
	notifier *notifier
	metrics  *loopMetrics
	log      *slog.Logger
	election *shard.Coordinator

	// callingRolls counts the roll calls that are under way in the background.
	callingRolls atomic.Int32

	mu        sync.Mutex
	rollCalls map[*shard.Term]*rollCall
	memories  map[types.NamespacedName]*memory
}

// turn is what the passes of all kinds have in common: one object, and the writes that are made for it.
type turn struct {
	*reconciler
	key    types.NamespacedName
	memory *memory
	// written has the resourceVersion that this pass's last write left on each object of the Snapshot.
	written map[objectID]string
	// seen is a Rollout's Snapshot, once there is one, and planned the last actions. Notifications tell of both.
	seen    *rollout.Snapshot
	planned []rollout.Action
}

// reset drops what is kept about the object that last had this name.
func (p *turn) reset() {
	p.memory.flights.abandon()
	p.memory.calls.abandon()
	p.memory.notices.close()
	p.metrics.forget(p.key)
	*p.memory = memory{term: p.memory.term}
}

// inShard reports whether the object still belongs to the pass's term. A run or an Experiment that was
// not in the cache when the pass began was placed by its own name, and may since have turned up with an owner.
func (p *turn) inShard() bool { return p.caches.termOf(p.election, p.kind, p.key) == p.memory.term }

// memory is all that is kept about an object between passes, and goes when the object does.
// None of it is state of the release: another replica can start without it.
type memory struct {
	uid types.UID
	// term is the one that all this was learned in. Another replica may have acted between two.
	term *shard.Term
	freshness
	// proven is set by the first live read of the term. Before it, the caches may lack the last leader's writes.
	proven bool
	// uncached names the ReplicaSets that were read or created, and that the cache did not have then.
	uncached []string
	// unanswered names those whose creation failed, and may yet land. Each stays until a read finds it.
	unanswered []string
	// blind means that the last live read was refused a routing kind or a template. A cache of it may still look fine.
	blind bool
	// retry is the last wait after being overtaken, or zero if the last pass was not.
	retry time.Duration
	// evictionWait is the same for a disruption budget's refusal.
	evictionWait time.Duration
	// countsHeldSince is that of the last Plan.
	countsHeldSince time.Time
	// flights are a run's measurements that are not in its status yet.
	flights flights
	// inquiries are what AWS is being asked about a Rollout.
	inquiries inquiries
	// calls is nil until a Rollout's first call to a plugin.
	calls   *calls
	notices notices
	reverts reverts
}

func (r *reconciler) logKey() string { return strings.ToLower(r.kind) }

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	started, key := time.Now(), request.NamespacedName
	term := r.caches.termOf(r.election, r.kind, key)
	memory := r.recall(key, term)
	if term == nil {
		return reconcile.Result{}, nil
	}
	ctx, done, ok := term.Begin(ctx)
	if !ok {
		return reconcile.Result{}, nil
	}
	defer done()
	p := &turn{reconciler: r, key: key, memory: memory}
	wakeAt, err := r.look(ctx, p)

	switch {
	// Everything is queued when a term ends or begins.
	case ctx.Err() != nil, errors.Is(err, shard.ErrLost):
		r.keep(key, p.memory)
		return reconcile.Result{}, nil
	case isRoutine(err):
		r.log.Debug("Trying again", r.logKey(), key.String(), "cause", err.Error())
		p.memory.retry = min(max(2*p.memory.retry, firstRetry), maxBackoff)
		wakeAt, err = time.Now().Add(p.memory.retry), nil
	case err == nil:
		p.memory.retry = 0
	}
	r.keep(key, p.memory)
	if p.memory.uid != "" {
		r.metrics.observePass(key, time.Since(started), err)
		if err != nil {
			p.record(rollout.Event{Warning: true, Reason: "ReconciliationError", Message: err.Error()})
		}
		if failure, ok := errors.AsType[routingFailure](err); ok {
			for _, event := range routingEvents(failure) {
				p.record(event)
			}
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

// recall returns what is known of an object in this term. Without a term it is another replica's, and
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
		known.flights.abandon()
		known.notices.close()
		return &memory{term: term, uid: known.uid}
	default:
		known.flights.abandon()
		known.notices.close()
		delete(r.memories, key)
		r.metrics.forget(key)
	}
	return &memory{term: term}
}

// known lists the objects that something is remembered of.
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
