// Package census counts pods from outside the controller, so that a guarantee is judged
// from what the cluster did and not from what Outrigger reports.
//
// It reads every watch event in order. An informer would not do: it relists silently after a gap, hiding a peak.
package census

import (
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

// Census follows one set of pods. It is safe for concurrent use.
type Census struct {
	pods     typedcorev1.PodInterface
	selector string
	life     context.Context

	mu      sync.Mutex
	tally   tally
	version string // The resource version up to which every event has been counted.
	changed chan struct{}
}

// Watch counts the pods in namespace that match the label selector, until ctx ends.
// It returns once the pods that exist now are counted.
func Watch(ctx context.Context, client kubernetes.Interface, namespace, selector string) (*Census, error) {
	c := &Census{pods: client.CoreV1().Pods(namespace), selector: selector, life: ctx, changed: make(chan struct{})}
	list, err := c.pods.List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("list the pods to count: %w", err)
	}
	c.tally.replace(list.Items)
	c.tally.resetExtremes()
	c.version = list.ResourceVersion
	go c.follow(ctx)
	return c, nil
}

// Snapshot returns the census as of the last event received. Call Sync first for a final verdict.
func (c *Census) Snapshot() Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tally.snapshot()
}

// Changed returns a channel that is closed at the next change. Take it before the Snapshot, and none slips between.
func (c *Census) Changed() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed
}

// Reset starts the extremes afresh from the current counts, and clears Missed.
func (c *Census) Reset() {
	c.update(c.tally.resetExtremes)
}

// WaitFor returns the first snapshot it takes that satisfies done, or the latest one and an error when ctx ends.
// It can skip a brief state; the extremes do not.
func (c *Census) WaitFor(ctx context.Context, done func(Snapshot) bool) (Snapshot, error) {
	var last Snapshot
	err := c.await(ctx, func() bool {
		last = c.Snapshot()
		return done(last)
	})
	if err != nil {
		return last, fmt.Errorf("%w; the pods by hash were %+v", err, last.ByHash)
	}
	return last, nil
}

// Sync waits until the census agrees with a fresh list from the API server, or has gone past it.
func (c *Census) Sync(ctx context.Context) error {
	list, err := c.pods.List(ctx, metav1.ListOptions{LabelSelector: c.selector})
	if err != nil {
		return fmt.Errorf("list the pods to count: %w", err)
	}
	return c.await(ctx, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		// The list's version also counts other objects' writes, so a quiet watch may never reach it.
		order, err := resourceversion.CompareResourceVersion(c.version, list.ResourceVersion)
		return err == nil && order >= 0 || c.tally.holds(list.Items)
	})
}

func (c *Census) await(ctx context.Context, done func() bool) error {
	for {
		changed := c.Changed()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.life.Done():
			return fmt.Errorf("the census has stopped: %w", context.Cause(c.life))
		}
	}
}

// update applies one change as a single moment, and wakes those who wait.
func (c *Census) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.tally.noteExtremes()
	close(c.changed)
	c.changed = make(chan struct{})
}
