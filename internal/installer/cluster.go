package installer

import (
	"context"
	"errors"
	"fmt"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/delay"
)

const pollInterval = 200 * time.Millisecond

// Reporter is told, one line at a time, what is done and what the user should know. Lines may quote the cluster.
type Reporter interface {
	Progress(line string)
	Warning(line string)
}

// Cluster is where an install goes.
type Cluster struct {
	client client.Client
	report Reporter
}

// Connect makes no request yet.
func Connect(config *rest.Config, report Reporter) (*Cluster, error) {
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), apiextensionsv1.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)); err != nil {
		return nil, err
	}
	api, err := client.New(config, client.Options{Scheme: kinds})
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &Cluster{client: client.WithFieldOwner(api, owner), report: report}, nil
}

func (c *Cluster) progressf(format string, args ...any) {
	c.report.Progress(fmt.Sprintf(format, args...))
}

func (c *Cluster) warnf(format string, args ...any) { c.report.Warning(fmt.Sprintf(format, args...)) }

// find returns nil if there is no such object, or no such kind.
func (c *Cluster) find(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	switch err := c.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); {
	case isUnserved(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s %s: %w", kind.Kind, name, err)
	}
	return object, nil
}

// managers returns the RolloutManagers of every namespace, and none if their CRD is missing.
func (c *Cluster) managers(ctx context.Context) ([]v1alpha1.RolloutManager, error) {
	var list v1alpha1.RolloutManagerList
	if err := c.client.List(ctx, &list); err != nil && !isUnserved(err) {
		return nil, fmt.Errorf("list the RolloutManagers: %w", err)
	}
	return list.Items, nil
}

func isUnserved(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }

// await polls until check returns nil. Its error is the reason for waiting: one that lasts is reported as
// progress, and the last is returned when ctx ends.
func (c *Cluster) await(ctx context.Context, what string, check func() error) error {
	const lasting = 3 * time.Second
	reason, since, told := "no answer from the cluster", time.Now(), false
	for {
		err := check()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			// A check that was cut short says only that.
			return fmt.Errorf("%w while waiting for %s: %s", context.Cause(ctx), what, reason)
		case apierrors.IsForbidden(err):
			return fmt.Errorf("wait for %s: %w", what, err)
		case err.Error() != reason:
			reason, since, told = err.Error(), time.Now(), false
		case !told && time.Since(since) > lasting:
			c.progressf("Waiting for %s: %s", what, reason)
			told = true
		}
		delay.Passed(ctx, pollInterval)
	}
}
