// Package controller connects the decisions about Rollouts, AnalysisRuns and Experiments to a cluster: it
// watches, takes snapshots, applies plans and has measurements taken. It decides nothing itself.
package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"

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

	if options.Clusters.Enabled && options.Election.Disabled {
		return errors.New("--cluster-secrets needs leader election, which is what keeps one cluster from having two writers: remove --leader-elect=false")
	}

	// The controller's own API server is close by, so compressing a list takes longer than sending it.
	config = rest.CopyConfig(config)
	config.DisableCompression = true

	plugins, stopPlugins, err := startPlugins(ctx, config, options)
	if err != nil {
		return err
	}
	defer stopPlugins()
	options.plugins = plugins

	metrics := newMetrics()
	home, err := newManager(ctx, config, options, metrics, options.WatchNamespace)
	if errors.Is(err, errClusterWide) {
		return fmt.Errorf("%w, or keep to one namespace with --namespaced", err)
	}
	if err != nil {
		return err
	}
	clusters := newFleet(home, config)
	if home.election, err = home.join(ctx, config, clusters); err != nil {
		return err
	}
	metrics.registry.MustRegister(ownership{home}, clusterStates{clusters})
	stopServing, err := serve(options, metrics.handler(clusters), home.election.Alive, func() error { return home.ready(ctx) })
	if err != nil {
		return err
	}
	defer stopServing()

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if options.Clusters.Enabled {
		if err := clusters.start(ctx, &background); err != nil {
			return err
		}
	}
	options.Logger.Info("Starting", "version", version.Version, "server", config.Host, "scope", home.areas[0].scope.String())
	return home.run(ctx)
}
