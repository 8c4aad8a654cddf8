// Package controller connects rollout.Decide to a cluster: it watches, takes snapshots and applies
// plans. It decides nothing itself.
package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	crcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// The waits after a first failure, and after many in a row.
const (
	minBackoff = 50 * time.Millisecond
	maxBackoff = 30 * time.Second
)

// Run manages Rollouts until ctx ends, and returns nil then. It returns an error if it cannot start
// or if it loses the Lease. A process may call it more than once, also at the same time.
//
// Requests are not rate-limited unless config.QPS is positive.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	err := run(ctx, config, options.withDefaults())
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func run(ctx context.Context, config *rest.Config, options Options) error {
	libraryLog := logr.FromSlogHandler(options.LibraryLogger.Handler())
	crlog.SetLogger(libraryLog) // Without one, controller-runtime prints a stack trace.

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, libraryLog))
	defer cancel()

	scope, err := newScope(options)
	if err != nil {
		return err
	}
	api, err := newAPI(config)
	if err != nil {
		return err
	}
	if err := api.checkAccess(ctx, scope.namespace); err != nil {
		return err
	}
	caches, err := newCaches(api, scope, options)
	if err != nil {
		return err
	}
	metrics := newMetrics()
	stopServing, err := serve(options, metrics.handler(), caches.synced)
	if err != nil {
		return err
	}
	defer stopServing()

	options.Logger.Info("Starting", "version", version.Version, "server", config.Host, "scope", scope.String())
	if err := caches.start(ctx, &background); err != nil {
		return err
	}
	if err := caches.awaitSync(ctx); err != nil {
		return err
	}

	manage := func(ctx context.Context) error {
		events := startRecorder(ctx, api, metrics)
		defer events.stop()
		options.Logger.Info("Managing Rollouts")
		return work(ctx, options.Workers, &reconciler{
			api: api, caches: caches, scope: scope, events: events, metrics: metrics, log: options.Logger,
		})
	}
	if options.Election.Disabled {
		return manage(ctx)
	}
	return whileLeading(ctx, config, options, manage)
}

// work feeds the reconciler from the watches until ctx ends and the last pass has returned.
func work(ctx context.Context, workers int, r *reconciler) error {
	loop, err := crcontroller.NewUnmanaged("rollouts", crcontroller.Options{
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
	for _, source := range r.caches.sources() {
		if err := loop.Watch(source); err != nil {
			return fmt.Errorf("connect a watch to the queue: %w", err)
		}
	}
	return loop.Start(ctx)
}
