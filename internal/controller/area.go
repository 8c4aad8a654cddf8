package controller

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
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

// area is the caches and the queues for one namespace, or for all. A watch cannot span a few namespaces,
// so a cluster that is limited to those has an area for each.
type area struct {
	scope  scope
	caches *caches
	loops  []*loop
}

// loop is the queue and the workers of one kind in one area.
type loop struct {
	kind, name string
	workers    int
	look       func(context.Context, *turn) (time.Time, error)
	// sources and bell feed the queue. keys lists all that might need a pass.
	sources []source.Source
	bell    *bell
	keys    func() []string
	// urgency places a key in a sweep. period, if set, is that of a resync.
	urgency func(types.NamespacedName) priority
	period  time.Duration
	// changed is signalled when a term has begun or ended.
	changed chan struct{}
}

func newArea(api *api, namespace string, options Options, lab *lab) (*area, error) {
	scope, err := newScope(Options{WatchNamespace: namespace, InstanceID: options.InstanceID})
	if err != nil {
		return nil, err
	}
	c, err := newCaches(api, scope, options)
	if err != nil {
		return nil, err
	}
	loops := []*loop{{
		kind: runKind, name: "analysisruns", workers: options.AnalysisWorkers, bell: &c.wake.runs, keys: c.runs.GetStore().ListKeys,
		urgency: urgencyIn(c.runs, runUrgency),
		look:    func(ctx context.Context, t *turn) (time.Time, error) { return (&runPass{turn: t, lab: lab}).run(ctx) },
	}}
	if !options.AnalysisOnly {
		verifier := newVerifier(options.RouterAPIs.ALB, lab)
		caller := &caller{host: options.plugins}
		loops = append(loops, &loop{
			kind: experimentKind, name: "experiments", workers: options.ExperimentWorkers, bell: &c.wake.experiments, keys: c.experiments.GetStore().ListKeys,
			urgency: urgencyIn(c.experiments, experimentUrgency),
			look:    func(ctx context.Context, t *turn) (time.Time, error) { return (&experimentPass{turn: t}).run(ctx) },
		}, &loop{
			kind: rolloutKind, name: "rollouts", workers: options.Workers, bell: &c.wake.rollouts, sources: c.sources(),
			urgency: urgencyIn(c.rollouts, rolloutUrgency), period: options.Resync,
			// A Service or a rule may be left from a Rollout that is gone.
			keys: func() []string { return append(c.rollouts.GetStore().ListKeys(), c.managerKeys()...) },
			look: func(ctx context.Context, t *turn) (time.Time, error) {
				return (&pass{caller: caller, verifier: verifier, turn: t}).run(ctx)
			},
		})
	}
	for _, l := range loops {
		l.changed = make(chan struct{}, 1)
	}
	return &area{scope: scope, caches: c, loops: loops}, nil
}

// run makes passes until ctx ends.
func (l *loop) run(ctx context.Context, background *sync.WaitGroup, prefix string, r *reconciler) error {
	// One level down hides controller-runtime's start-up chatter and keeps its errors.
	log := logr.FromContextOrDiscard(ctx).V(1)
	var q *queue
	workers, err := crcontroller.NewUnmanaged(prefix+l.name, crcontroller.Options{
		Reconciler:              r,
		MaxConcurrentReconciles: l.workers,
		NewQueue: func(name string, _ workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			q = newQueue(name, log.WithValues("controller", name))
			return q
		},
		SkipNameValidation: new(true),
		Logger:             log,
	})
	if err != nil {
		return err
	}
	// The sources pass over what is already cached, so they must all listen before the first sweep lists that.
	if err := workers.Watch(source.Func(func(starting context.Context, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		l.bell.queue.Store(q)
		for _, source := range l.sources {
			if err := source.Start(starting, q); err != nil {
				return fmt.Errorf("connect a watch to the queue: %w", err)
			}
		}
		background.Go(func() { l.sweepOnChange(ctx, q, r) })
		if l.period > 0 {
			background.Go(func() { l.resync(ctx, q, r) })
		}
		return nil
	})); err != nil {
		return err
	}
	return workers.Start(ctx)
}
