package controller

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// manager is one replica's work on one cluster. It caches every Rollout and acts on those of its shards,
// so that it can take any other over without a pause.
type manager struct {
	options Options
	api     *api
	areas   []*area
	metrics *metrics
	// loopName labels the workqueue and controller-runtime series.
	loopName string
	// election must be set before run.
	election *shard.Coordinator
}

// newManager takes the namespaces to manage. The empty name stands for all.
func newManager(ctx context.Context, config *rest.Config, options Options, metrics *metrics, namespaces ...string) (*manager, error) {
	m := &manager{options: options, metrics: metrics, loopName: "rollouts"}
	var err error
	if m.api, err = newAPI(config); err != nil {
		return nil, err
	}
	for _, namespace := range namespaces {
		a := &area{changed: make(chan struct{}, 1)}
		if a.scope, err = newScope(Options{WatchNamespace: namespace, InstanceID: options.InstanceID}); err != nil {
			return nil, err
		}
		if err := m.api.checkAccess(ctx, namespace); err != nil {
			return nil, err
		}
		if a.caches, err = newCaches(m.api, a.scope, options); err != nil {
			return nil, err
		}
		m.areas = append(m.areas, a)
	}
	return m, nil
}

// ready depends neither on holding a shard nor on agreeing about their number: a rolling update could not
// finish if it did.
func (m *manager) ready(running context.Context) error {
	switch {
	case running.Err() != nil:
		return errors.New("the replica is stopping")
	case slices.ContainsFunc(m.areas, func(a *area) bool { return !a.caches.synced() }):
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

	for _, a := range m.areas {
		if err := a.caches.start(working, &background); err != nil {
			return err
		}
	}
	for _, a := range m.areas {
		if err := a.caches.awaitSync(ctx); err != nil {
			return err
		}
	}
	events := startRecorder(working, m.api, m.election, m.metrics)
	defer events.stop()

	ctx, resign := context.WithCancel(ctx)
	defer resign()
	var loops sync.WaitGroup
	failures := make([]error, len(m.areas))
	for i, a := range m.areas {
		loops.Go(func() {
			defer resign()
			failures[i] = a.run(working, &background, m.loopName, m.options.Workers, &reconciler{
				api: m.api, caches: a.caches, scope: a.scope, events: events, metrics: m.metrics, log: m.options.Logger, election: m.election,
			})
		})
	}
	m.ownershipChanged()
	m.election.Run(ctx)
	stop()
	loops.Wait()
	return errors.Join(failures...)
}

func (m *manager) ownershipChanged() {
	for _, a := range m.areas {
		signal(a.changed)
	}
}

// load counts the Rollouts of a shard.
func (m *manager) load(of, count int) shard.Load {
	var load shard.Load
	for _, a := range m.areas {
		for _, key := range a.caches.rollouts.GetStore().ListKeys() {
			if count == 1 || shard.Of(key, count) == of {
				load.Rollouts++
			}
		}
	}
	return load
}

// signal never blocks: one that is already waiting says the same.
func signal(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}
