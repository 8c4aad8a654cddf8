package shard

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// watchOwn only makes things quicker: it dates each renewal exactly, and starts a round when a Lease
// changes hands. The rounds are right without it. client-go's informers are not used here, because
// they back off for up to a minute after an outage, which is when a fail-over is most likely.
func (c *Coordinator) watchOwn(ctx context.Context) {
	for {
		gist := map[string][4]string{}
		follow(ctx, func() (watch.Interface, error) {
			return c.client.leases.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
		},
			func(kind watch.EventType, lease *coordinationv1.Lease) {
				if _, isShard := c.names.shardOf(lease.Name); !isShard && !c.names.isReplica(lease.Name) {
					return
				}
				now := [4]string{holderOf(lease), lease.Annotations[countAnnotation], lease.Annotations[nextAnnotation], lease.Annotations[scopeAnnotation]}
				if kind == watch.Deleted {
					delete(gist, lease.Name)
					c.nudge()
					return
				}
				c.sightings.note(lease, time.Now())
				if gist[lease.Name] != now {
					gist[lease.Name] = now
					c.nudge()
				}
			})
		if !delay.Passed(ctx, c.config.RetryPeriod) {
			return
		}
	}
}

// follow passes on a watch's Leases until it ends.
func follow(ctx context.Context, open func() (watch.Interface, error), handle func(watch.EventType, *coordinationv1.Lease)) {
	w, err := open()
	if err != nil {
		return
	}
	defer w.Stop()
	defer context.AfterFunc(ctx, w.Stop)()
	for event := range w.ResultChan() {
		lease, ok := event.Object.(*coordinationv1.Lease)
		if !ok {
			return
		}
		handle(event.Type, lease)
	}
}
