package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
)

// How Argo Rollouts' operator is recognised. Without leader election it has no Lease, so its pods count too.
const (
	upstreamLease    = "rolloutsmanager.argoproj.io"
	upstreamPodLabel = "control-plane=controller-manager"
	upstreamImage    = "argo-rollouts-manager"
)

// clockSkew is more than any two machines' clocks differ by.
const clockSkew = 10 * time.Minute

// rivals finds the other operators that would write our objects.
type rivals struct {
	// namespace is our own Lease's.
	namespace string
	sightings map[types.UID]sighting
}

// sighting is when, by our clock, a version of a Lease was first seen.
type sighting struct {
	version string
	at      time.Time
}

type rival struct {
	description string
	// outrigger is set for another install of this operator. The one with the older Lease works.
	outrigger bool
}

// active returns a rival that may be running, or the zero value.
func (r *rivals) active(leases []*coordinationv1.Lease, pods []*corev1.Pod, now time.Time) rival {
	slices.SortFunc(leases, func(a, b *coordinationv1.Lease) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace))
	})
	var upstream []string
	var elder rival
	sightings, pastOwn := map[types.UID]sighting{}, false
	for _, lease := range leases {
		duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
		seen, known := r.sightings[lease.UID]
		if seen.version != lease.ResourceVersion {
			seen = sighting{lease.ResourceVersion, now}
			// Upstream never releases its Lease, so one that is long stale must not delay every start.
			if renewed := lease.Spec.RenewTime; !known && renewed != nil && now.Sub(renewed.Time) > duration+clockSkew {
				seen.at = time.Time{}
			}
		}
		sightings[lease.UID] = seen
		pastOwn = pastOwn || (lease.Name == install.OperatorName && lease.Namespace == r.namespace)

		description := fmt.Sprintf("it holds the Lease %s/%s", lease.Namespace, lease.Name)
		switch {
		case ptr.Deref(lease.Spec.HolderIdentity, "") == "" || !now.Before(seen.at.Add(duration)):
		case lease.Name == upstreamLease:
			upstream = append(upstream, description)
		case !pastOwn:
			elder = rival{description, true}
		}
	}
	r.sightings = sightings
	if elder.outrigger {
		return elder
	}

	for _, pod := range pods {
		// A pod on a lost node stays past the end of its grace period.
		gone := plan.HasEnded(pod) || (pod.DeletionTimestamp != nil && now.After(pod.DeletionTimestamp.Time))
		if !gone && slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, upstreamImage) }) {
			upstream = append(upstream, fmt.Sprintf("it runs in the pod %s/%s", pod.Namespace, pod.Name))
		}
	}
	if upstream == nil {
		return rival{}
	}
	return rival{description: slices.Min(upstream)}
}
