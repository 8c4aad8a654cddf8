package view

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/delay"
)

// Query picks the rows of a list. An empty field picks all.
type Query struct {
	Namespace, Name, Labels string
	// Watch keeps the list going until its context ends or the user is refused.
	Watch bool
	// Trouble, if set, is told of each failure that a watch tries to outlast.
	Trouble func(error)
}

// ListRollouts calls show with every row, sorted by namespace and name. Under Query.Watch it then calls
// it with each row whose object has changed, and with all of them again after a broken watch.
func (r *Reader) ListRollouts(ctx context.Context, q Query, show func([]Summary)) error {
	return listRows(ctx, r, rollouts, q, Summarize, show)
}

// ListExperiments is ListRollouts for Experiments. Its rows have no ReplicaSets or runs.
func (r *Reader) ListExperiments(ctx context.Context, q Query, show func([]Experiment)) error {
	return listRows(ctx, r, experiments, q, func(ex *v1alpha1.Experiment, now time.Time) Experiment { return OfExperiment(ex, Objects{}, now) }, show)
}

func listRows[T, Row any](ctx context.Context, r *Reader, resource schema.GroupVersionResource, q Query, describe func(*T, time.Time) Row, show func([]Row)) error {
	options := metav1.ListOptions{LabelSelector: q.Labels}
	if q.Name != "" {
		options.FieldSelector = named(q.Name)
	}
	showAll := func() (version string, err error) {
		found, err := r.dynamic.Resource(resource).Namespace(q.Namespace).List(ctx, options)
		if err != nil {
			return "", err
		}
		objects, err := decodeAll[T](found)
		if err != nil {
			return "", err
		}
		rows := make([]Row, len(objects))
		for i, object := range objects {
			rows[i] = describe(object, time.Now())
		}
		show(rows)
		return found.GetResourceVersion(), nil
	}
	showOne := func(event watch.Event) {
		if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Deleted {
			if decoded, err := controller.Decode[T](object); err == nil {
				show([]Row{describe(decoded, time.Now())})
			}
		}
	}

	version, err := showAll()
	if err != nil || !q.Watch {
		return err
	}
	for {
		if err == nil {
			from := options
			from.ResourceVersion = version
			err = follow(ctx, r.dynamicWatches.Resource(resource).Namespace(q.Namespace).Watch, from, showOne)
		}
		if isFinal(err) {
			return err
		}
		if err != nil && ctx.Err() == nil && q.Trouble != nil {
			q.Trouble(err)
		}
		if !delay.Passed(ctx, time.Second) {
			return ctx.Err()
		}
		version, err = showAll()
	}
}
