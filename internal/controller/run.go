// Package controller connects rollout.Decide to a cluster: it watches, takes snapshots and applies
// plans. It decides nothing itself.
package controller

import (
	"context"
	"errors"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// Run manages Rollouts until ctx ends, and returns nil once its shards are handed over. It returns an error
// only if it cannot start. A process may call it more than once, also at the same time.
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
	ctx = logr.NewContext(ctx, libraryLog)

	metrics := newMetrics()
	home, err := newManager(ctx, config, options, metrics)
	if err != nil {
		return err
	}
	metrics.registry.MustRegister(ownership{home})
	stopServing, err := serve(options, metrics.handler(), home.election.Alive, func() error { return home.ready(ctx) })
	if err != nil {
		return err
	}
	defer stopServing()

	options.Logger.Info("Starting", "version", version.Version, "server", config.Host, "scope", home.scope.String())
	return home.run(ctx)
}
