package shard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	// longGone is more than any two machines' clocks differ by. Argo Rollouts never releases its Lease, so
	// without this each start would wait out one that was last renewed months ago.
	longGone = 10 * time.Minute
	// blindRetry is how often a refused look at other namespaces is tried again.
	blindRetry = time.Minute
)

// rivals are the anchors of other controllers in other namespaces: Argo Rollouts, which never looks at
// ours, and other installs of Outrigger that claim a namespace of ours.
type rivals struct {
	mu        sync.Mutex
	sightings *sightings
	// leases is nil until the first answer.
	leases map[string]rival
}

type rival struct {
	namespace, description, version string
	outrigger                       bool
	expires                         time.Time
}

func describeRival(lease *coordinationv1.Lease) string {
	return fmt.Sprintf("%s holds %s/%s", holderOf(lease), lease.Namespace, lease.Name)
}

func (r *rivals) known() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases != nil
}

// active returns the first rival of each product that may be running, or the zero value.
func (r *rivals) active(now time.Time) (argo, outrigger rival) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, namespace := range slices.Backward(slices.Sorted(maps.Keys(r.leases))) {
		switch found := r.leases[namespace]; {
		case !now.Before(found.expires):
		case found.outrigger:
			outrigger = found
		default:
			argo = found
		}
	}
	return argo, outrigger
}

func (r *rivals) watch(ctx context.Context, c *Coordinator) {
	leases := c.client.all.Leases(metav1.NamespaceAll)
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", c.config.Name).String()}
	note := func(found ...coordinationv1.Lease) {
		gist := func() string {
			argo, outrigger := r.active(time.Now())
			return argo.description + outrigger.description
		}
		before := gist()
		if first := r.note(found, c.config); first || gist() != before {
			c.nudge()
		}
	}
	for warned := false; ; {
		wait := c.config.RetryPeriod
		listing, cancel := context.WithTimeout(ctx, maxTimeout)
		list, err := leases.List(listing, options)
		cancel()
		switch {
		case apierrors.IsForbidden(err):
			if !warned {
				c.config.Logger.Warn("Cannot see the Leases of other namespaces: make sure that no Argo Rollouts controller there manages the same Rollouts, "+
					"or allow list and watch of this Lease in all namespaces", "lease", c.config.Name)
			}
			warned, wait = true, blindRetry
			note()
		case err == nil:
			note(list.Items...)
			from := options
			from.ResourceVersion = list.ResourceVersion
			follow(ctx, func() (watch.Interface, error) { return leases.Watch(ctx, from) },
				func(kind watch.EventType, lease *coordinationv1.Lease) {
					// A deleted Lease is left to expire: its holder would only create it again.
					if kind != watch.Deleted {
						note(*lease)
					}
				})
		default:
			r.doubt()
		}
		if !delay.Passed(ctx, wait) {
			return
		}
	}
}

// note reports whether this is the first answer.
func (r *rivals) note(leases []coordinationv1.Lease, own Config) (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if first = r.leases == nil; first {
		r.leases, r.sightings = map[string]rival{}, &sightings{}
	}
	for i := range leases {
		lease := &leases[i]
		holder := holderOf(lease)
		if lease.Namespace == own.Namespace || holder == "" || (IsOutrigger(holder) && !own.overlaps(lease.Annotations[scopeAnnotation])) {
			delete(r.leases, lease.Namespace)
			continue
		}
		found := rival{
			namespace: lease.Namespace, description: describeRival(lease), version: lease.ResourceVersion,
			outrigger: IsOutrigger(holder), expires: r.sightings.listed(lease, time.Now(), time.Now()).expires,
		}
		last, seen := r.leases[lease.Namespace]
		untouched := !seen || (last.version == found.version && last.expires.IsZero())
		if renewed := lease.Spec.RenewTime; untouched && renewed != nil && time.Since(renewed.Time) > longGone+durationOf(lease) {
			found.expires = time.Time{}
		}
		r.leases[lease.Namespace] = found
	}
	return first
}

// doubt forgets the last answer when the Leases cannot be read. A rival's silence during an outage
// would otherwise pass for its end.
func (r *rivals) doubt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.leases) > 0 {
		r.leases = nil
	}
}
