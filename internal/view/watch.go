package view

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	// resync finds what no watch tells of: a route, a right that was revoked, a connection that died silently.
	resync = 10 * time.Second
	// leastRest gathers a burst of events into one read.
	leastRest = 100 * time.Millisecond
	// grace is how long a controller has for its next move before a watcher is told that it is being waited for.
	grace = 500 * time.Millisecond
	// watchLength ends each watch, so that one on a dead connection does not last for ever.
	watchLength = 5 * time.Minute
)

// Watch calls show at once, and again whenever the view differs, from the calling goroutine. It returns
// the error of the first read, of ctx, or of a read that finds the Rollout gone or the user refused. After
// any other failure it keeps trying, and meanwhile shows the last view with a Gap.
func (r *Reader) Watch(ctx context.Context, key types.NamespacedName, show func(Rollout)) error {
	return repeat(ctx, r, key, show, func() (Rollout, []trigger, error) {
		o, err := r.gather(ctx, key)
		if err != nil {
			return Rollout{}, nil, err
		}
		owned := selectorOf(o.Rollout)
		return Of(o, time.Now()), []trigger{
			{resource: rollouts, fields: named(key.Name)}, {resource: events, fields: about(o.Rollout)},
			{resource: replicaSets, labels: owned}, {resource: pods, labels: owned},
			{resource: runs, family: true}, {resource: experiments, family: true},
		}, nil
	})
}

// WatchExperiment is Watch for an Experiment.
func (r *Reader) WatchExperiment(ctx context.Context, key types.NamespacedName, show func(Experiment)) error {
	return repeat(ctx, r, key, show, func() (Experiment, []trigger, error) {
		v, err := r.GetExperiment(ctx, key)
		return v, []trigger{
			{resource: experiments, fields: named(key.Name)},
			{resource: replicaSets, family: true}, {resource: pods, family: true}, {resource: runs, family: true},
		}, err
	})
}

type watchable[V any] interface {
	waiting() Waiting
	// outdated is the same view, with the reason why there is no newer one.
	outdated(error) V
}

func (s Summary) waiting() Waiting    { return s.Waiting }
func (e Experiment) waiting() Waiting { return e.Waiting }

func (r Rollout) outdated(err error) Rollout {
	r.Gaps = append(slices.Clone(r.Gaps), Gap{Resource: rollouts.Resource, Reason: err.Error()})
	return r
}

func (e Experiment) outdated(err error) Experiment {
	e.Gaps = append(slices.Clone(e.Gaps), Gap{Resource: experiments.Resource, Reason: err.Error()})
	return e
}

// repeat reads again whenever a trigger fires or a timer of the view runs out.
func repeat[V watchable[V]](ctx context.Context, r *Reader, key types.NamespacedName, show func(V), read func() (V, []trigger, error)) error {
	latest, triggers, err := read()
	if err != nil {
		return err
	}
	shown := latest
	show(shown)

	var watches sync.WaitGroup
	defer watches.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(chan struct{}, 1)
	for _, t := range triggers {
		watches.Go(func() { r.arm(ctx, t, key, changed) })
	}

	var took time.Duration
	var dueSince time.Time
	// withheld is set while the controller still has its grace, and the latest view has not been shown.
	var withheld bool
	for {
		next := resync
		if until := latest.waiting().Until; until != nil {
			next = min(next, time.Until(*until))
		}
		if err != nil || withheld {
			next = grace
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(max(next, grace)):
		}
		// The slower a read is, the rarer, so that a large Rollout does not keep the API server busy.
		if !delay.Passed(ctx, min(max(leastRest, 2*took), 2*time.Second)) {
			return ctx.Err()
		}
		select {
		case <-changed:
		default:
		}

		start := time.Now()
		var v V
		v, _, err = read()
		switch took, withheld = time.Since(start), false; {
		case ctx.Err() != nil:
			return ctx.Err()
		case isFinal(err):
			return err
		case err != nil:
			v, took = latest.outdated(err), time.Second
		case v.waiting().On != OnController:
			latest, dueSince = v, time.Time{}
		case dueSince.IsZero():
			latest, dueSince, withheld = v, start, true
			continue
		case start.Sub(dueSince) < grace:
			withheld = true
			continue
		default:
			latest = v
		}
		if !reflect.DeepEqual(v, shown) {
			shown = v
			show(v)
		}
	}
}

func isFinal(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

func named(name string) string { return fields.OneTermEqualSelector("metadata.name", name).String() }

// trigger is a watch on metadata whose events call for another read.
type trigger struct {
	resource       schema.GroupVersionResource
	labels, fields string
	// family is for what no selector can find. It keeps the objects whose owner is named after the subject.
	family bool
}

// arm fires a trigger until ctx ends. Where the user may not watch, the resync has to do.
func (r *Reader) arm(ctx context.Context, t trigger, key types.NamespacedName, changed chan<- struct{}) {
	fire := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for {
		options := metav1.ListOptions{LabelSelector: t.labels, FieldSelector: t.fields, Limit: 1}
		start, err := r.metadata.Resource(t.resource).Namespace(key.Namespace).List(ctx, options)
		if err == nil {
			fire() // For what happened while nothing was watching.
			options.Limit, options.ResourceVersion = 0, start.ResourceVersion
			err = follow(ctx, r.metadataWatches.Resource(t.resource).Namespace(key.Namespace).Watch, options, func(event watch.Event) {
				if object, ok := event.Object.(metav1.Object); ok && (!t.family || descends(object, key.Name)) {
					fire()
				}
			})
		}
		pause := time.Second
		if isFinal(err) {
			pause = resync
		}
		if !delay.Passed(ctx, pause) {
			return
		}
	}
}

func descends(object metav1.Object, name string) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && (owner.Name == name || strings.HasPrefix(owner.Name, name+"-"))
}

// follow hands on the events of one watch until that ends.
func follow(ctx context.Context, open func(context.Context, metav1.ListOptions) (watch.Interface, error), options metav1.ListOptions, handle func(watch.Event)) error {
	ctx, cancel := context.WithTimeout(ctx, watchLength+resync)
	defer cancel()
	options.TimeoutSeconds = new(int64(watchLength.Seconds()))
	stream, err := open(ctx, options)
	if err != nil {
		return err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		handle(event)
	}
	return nil
}
