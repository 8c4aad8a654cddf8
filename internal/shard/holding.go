package shard

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// holding is this replica's own record of a Lease that it has written.
type holding struct {
	// renewed is when the last successful renewal was sent, and until how long that allows writing.
	renewed, until time.Time
	// promised is the latest expiry that anyone has been led to count on. A renewal never brings it forward.
	promised time.Time
}

func (c *Coordinator) holding(name string) holding {
	if h := c.holdings[name]; h != nil {
		return *h
	}
	return holding{}
}

// renewalDue allows for a round that starts a moment early.
func (c *Coordinator) renewalDue(name string) bool {
	return time.Since(c.holding(name).renewed) >= c.config.RetryPeriod*9/10
}

// write makes the writes at once, and reports whether another round should follow directly.
func (c *Coordinator) write(ctx context.Context, s survey, writes []write) (again bool, _ error) {
	errs, sent := make([]error, len(writes)), time.Now()
	duration := c.config.LeaseDuration + c.config.stretch(c.client.latency(), s.count())
	// anew marks the Leases that were not in hand before, whose terms wait for the next list.
	anew := make([]bool, len(writes))
	var running sync.WaitGroup
	for i, w := range writes {
		if w.remove {
			running.Go(func() { errs[i] = c.client.remove(ctx, w.before) })
			continue
		}
		h := new(c.holding(w.name))
		anew[i] = !sent.Before(h.until)
		if w.before != nil && holderOf(w.before) == c.self.Identity && h.renewed.IsZero() {
			h.promised = c.sightings.expiry(c.config.Namespace, w.name) // It was handed to us with a promise.
		}
		h.promised = latest(h.promised, sent.Add(max(duration, c.othersNeed(s, w))))
		if w.holder != c.self.Identity {
			h.until = time.Time{}
		}
		c.holdings[w.name] = h

		lease := w.applied(c.config.Namespace, sent, h.promised.Sub(sent))
		running.Go(func() {
			var stored *coordinationv1.Lease
			if stored, errs[i] = c.client.put(ctx, lease); errs[i] != nil {
				return
			}
			c.sightings.note(stored, time.Now())
			if w.holder == c.self.Identity {
				h.renewed, h.until = sent, sent.Add(c.config.usable(h.promised.Sub(sent)))
			}
		})
	}
	running.Wait()

	for i, w := range writes {
		_, counted := w.annotations[nextAnnotation]
		switch err := errs[i]; {
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && w.before != nil:
			again, errs[i] = true, nil
		case err != nil:
			errs[i] = fmt.Errorf("write the Lease %s/%s: %w", c.config.Namespace, w.name, err)
		case w.holder != c.self.Identity || w.remove || counted || anew[i]:
			again = true
		}
	}
	return again, errors.Join(errs...)
}

// othersNeed is how long a Lease must last for the sake of replicas that are slower than this one. Each
// shows its need in the duration of its own Leases. One that is handed a shard must have time to renew
// it, and one that holds a shard can serve it only while its news of the anchor is good.
func (c *Coordinator) othersNeed(s survey, w write) (need time.Duration) {
	for _, o := range s.replicas {
		if w.holder != c.self.Identity && holderOf(o.lease) == w.holder {
			need = durationOf(o.lease)
		}
	}
	if w.name == c.names.shard(0) {
		for shard, o := range s.shards {
			if shard != 0 && !s.vacant(shard) && o.lease != nil {
				need = max(need, durationOf(o.lease))
			}
		}
	}
	return need
}

// applied returns the Lease as the write leaves it.
func (w write) applied(namespace string, now time.Time, duration time.Duration) *coordinationv1.Lease {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: w.name}}
	if w.before != nil {
		lease = w.before.DeepCopy()
	}
	spec, stamp := &lease.Spec, new(metav1.NewMicroTime(now))
	if w.holder != holderOf(w.before) && w.holder != "" {
		spec.AcquireTime, spec.LeaseTransitions = stamp, new(ptr.Deref(spec.LeaseTransitions, -1)+1)
	}
	spec.HolderIdentity, spec.RenewTime = new(w.holder), stamp
	spec.LeaseDurationSeconds = new(int32(math.Ceil(duration.Seconds())))
	for key, value := range w.annotations {
		if value == "" {
			delete(lease.Annotations, key)
		} else {
			metav1.SetMetaDataAnnotation(&lease.ObjectMeta, key, value)
		}
	}
	return lease
}
