package controller

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	crcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// The waits after a first failure, and after many in a row.
const (
	minBackoff = 50 * time.Millisecond
	maxBackoff = 30 * time.Second
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// area is the caches and the queue for one namespace, or for all. A watch cannot span a few namespaces,
// so a cluster that is limited to those has an area for each.
type area struct {
	scope  scope
	caches *caches
	// changed is signalled when a term has begun or ended.
	changed chan struct{}
}

// run makes passes until ctx ends.
func (a *area) run(ctx context.Context, background *sync.WaitGroup, name string, workers int, r *reconciler) error {
	loop, err := crcontroller.NewUnmanaged(name, crcontroller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minBackoff, maxBackoff),
		SkipNameValidation:      new(true),
		// One level down hides its start-up chatter and keeps its errors.
		Logger: logr.FromContextOrDiscard(ctx).V(1),
	})
	if err != nil {
		return err
	}
	sweeper := source.Func(func(_ context.Context, q queue) error {
		background.Go(func() { a.sweepOnChange(ctx, q, r) })
		return nil
	})
	for _, source := range append(a.caches.sources(), sweeper) {
		if err := loop.Watch(source); err != nil {
			return fmt.Errorf("connect a watch to the queue: %w", err)
		}
	}
	return loop.Start(ctx)
}

// sweepOnChange queues everything whenever a shard comes or goes: a new owner looks at each of its
// Rollouts, and a former one forgets them.
func (a *area) sweepOnChange(ctx context.Context, q queue, r *reconciler) {
	add := func(key types.NamespacedName) {
		q.Forget(reconcile.Request{NamespacedName: key})
		q.Add(reconcile.Request{NamespacedName: key})
	}
	for managing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-a.changed:
		}
		was := managing
		if managing = len(r.election.Status().Terms) > 0; managing && !was {
			r.log.Info("Managing Rollouts")
		}
		// A Service or a rule may be left from a Rollout that is gone.
		for _, key := range append(a.caches.rollouts.GetStore().ListKeys(), a.caches.managerKeys()...) {
			if name, err := cache.ParseObjectName(key); err == nil {
				add(name.AsNamespacedName())
			}
		}
		for _, key := range r.known() {
			add(key)
		}
	}
}
