package census

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

const reconnectDelay = 100 * time.Millisecond

// follow resumes each broken watch where the last one stopped. It is the only writer of c.version.
func (c *Census) follow(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := c.watch(ctx); apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
			c.recount(ctx)
		}
	}, reconnectDelay)
}

func (c *Census) watch(ctx context.Context) error {
	watcher, err := c.pods.Watch(ctx, metav1.ListOptions{LabelSelector: c.selector, ResourceVersion: c.version, AllowWatchBookmarks: true})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		pod, ok := event.Object.(*corev1.Pod)
		if !ok {
			return apierrors.FromObject(event.Object)
		}
		c.update(func() {
			switch event.Type {
			case watch.Added, watch.Modified:
				c.tally.put(pod)
			case watch.Deleted:
				c.tally.drop(pod.UID)
			case watch.Bookmark, watch.Error:
			}
			c.version = pod.ResourceVersion
		})
	}
	return nil
}

// recount starts over when the server no longer has the events that we need.
// If the list fails, the next watch expires again and leads back here.
func (c *Census) recount(ctx context.Context) {
	list, err := c.pods.List(ctx, metav1.ListOptions{LabelSelector: c.selector})
	c.update(func() {
		c.tally.missed = true
		if err == nil {
			c.tally.replace(list.Items)
			c.version = list.ResourceVersion
		}
	})
}
