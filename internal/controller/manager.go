package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	crcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// The waits after a first failure, and after many in a row.
const (
	minBackoff = 50 * time.Millisecond
	maxBackoff = 30 * time.Second
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// manager is one replica's work on one cluster. It caches every Rollout and acts on those of its shards,
// so that it can take any other over without a pause.
type manager struct {
	options  Options
	scope    scope
	api      *api
	caches   *caches
	metrics  *metrics
	election *shard.Coordinator
	// changed is signalled when a term has begun or ended.
	changed chan struct{}
}

func newManager(ctx context.Context, config *rest.Config, options Options, metrics *metrics) (*manager, error) {
	m := &manager{options: options, metrics: metrics, changed: make(chan struct{}, 1)}
	var err error
	if m.scope, err = newScope(options); err != nil {
		return nil, err
	}
	if m.api, err = newAPI(config); err != nil {
		return nil, err
	}
	if err := m.api.checkAccess(ctx, m.scope.namespace); err != nil {
		return nil, err
	}
	if m.caches, err = newCaches(m.api, m.scope, options); err != nil {
		return nil, err
	}
	if m.election, err = m.join(ctx, config); err != nil {
		return nil, err
	}
	return m, nil
}

// ready depends neither on holding a shard nor on agreeing about their number: a rolling update could not
// finish if it did.
func (m *manager) ready(running context.Context) error {
	switch {
	case running.Err() != nil:
		return errors.New("the replica is stopping")
	case !m.caches.synced():
		return errors.New("the caches are still filling")
	}
	return nil
}

// run works until ctx ends and the shards are handed over.
func (m *manager) run(ctx context.Context) error {
	// The caches and the workers outlive ctx, so that a write that is under way is finished.
	var background sync.WaitGroup
	defer background.Wait()
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()

	if err := m.caches.start(working, &background); err != nil {
		return err
	}
	if err := m.caches.awaitSync(ctx); err != nil {
		return err
	}
	events := startRecorder(working, m.api, m.election, m.metrics)
	defer events.stop()
	loop, err := m.newLoop(working, &background, &reconciler{
		api: m.api, caches: m.caches, scope: m.scope, events: events, metrics: m.metrics, log: m.options.Logger, election: m.election,
	})
	if err != nil {
		return err
	}

	ctx, resign := context.WithCancel(ctx)
	defer resign()
	failed := make(chan error, 1)
	go func() {
		failed <- loop.Start(working)
		resign()
	}()
	m.ownershipChanged()
	m.election.Run(ctx)
	stop()
	return <-failed
}

func (m *manager) newLoop(ctx context.Context, background *sync.WaitGroup, r *reconciler) (crcontroller.Controller, error) {
	loop, err := crcontroller.NewUnmanaged("rollouts", crcontroller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: m.options.Workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minBackoff, maxBackoff),
		SkipNameValidation:      new(true),
		// One level down hides its start-up chatter and keeps its errors.
		Logger: logr.FromContextOrDiscard(ctx).V(1),
	})
	if err != nil {
		return nil, err
	}
	sweeper := source.Func(func(_ context.Context, q queue) error {
		background.Go(func() { m.sweepOnChange(ctx, q, r) })
		return nil
	})
	for _, source := range append(m.caches.sources(), sweeper) {
		if err := loop.Watch(source); err != nil {
			return nil, fmt.Errorf("connect a watch to the queue: %w", err)
		}
	}
	return loop, nil
}

func (m *manager) ownershipChanged() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// sweepOnChange queues everything whenever a shard comes or goes: a new owner looks at each of its
// Rollouts, and a former one forgets them.
func (m *manager) sweepOnChange(ctx context.Context, q queue, r *reconciler) {
	add := func(key types.NamespacedName) {
		q.Forget(reconcile.Request{NamespacedName: key})
		q.Add(reconcile.Request{NamespacedName: key})
	}
	for managing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-m.changed:
		}
		was := managing
		if managing = len(m.election.Status().Terms) > 0; managing && !was {
			m.options.Logger.Info("Managing Rollouts")
		}
		// A Service or a rule may be left from a Rollout that is gone.
		for _, key := range append(m.caches.rollouts.GetStore().ListKeys(), m.caches.managerKeys()...) {
			if name, err := cache.ParseObjectName(key); err == nil {
				add(name.AsNamespacedName())
			}
		}
		for _, key := range r.known() {
			add(key)
		}
	}
}

// load counts the Rollouts of a shard.
func (m *manager) load(of, count int) shard.Load {
	var load shard.Load
	for _, key := range m.caches.rollouts.GetStore().ListKeys() {
		if count == 1 || shard.Of(key, count) == of {
			load.Rollouts++
		}
	}
	return load
}
