package controller

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// patience is how long a Rollout waits for a lagging watch before it is decided from live reads.
const patience = time.Second

// position is a resourceVersion for each watched kind. A watch delivers in order, so a cache that has
// reached a version has seen every write up to it.
type position struct {
	rollouts, replicaSets, services string
}

// freshness is what the caches must have seen before one Rollout is decided from them again.
type freshness struct {
	floor position
	// gone has the last known version of ReplicaSets that have since left the Rollout's Snapshot.
	// A floor cannot say that, because a deletion's answer carries no version.
	gone map[types.UID]string
	// deadline ends the wait for the caches.
	deadline time.Time
}

// read starts afresh from a live Snapshot, which supersedes all that was known. cached is what the
// cache held for the Rollout before the reads.
func (f *freshness) read(live rollout.Snapshot, cached []*appsv1.ReplicaSet, now time.Time) {
	*f = freshness{}
	f.saw(live.Rollout, live.Rollout.ResourceVersion, now)
	for _, rs := range live.ReplicaSets {
		f.saw(rs, rs.ResourceVersion, now)
	}
	for _, service := range live.Services {
		f.saw(service, service.ResourceVersion, now)
	}
	for _, rs := range cached {
		if !slices.ContainsFunc(live.ReplicaSets, func(found *appsv1.ReplicaSet) bool { return found.UID == rs.UID }) {
			f.lost(rs.UID, rs.ResourceVersion, now)
		}
	}
}

// saw notes that the API server has the object at this version.
func (f *freshness) saw(object rollout.Object, version string, now time.Time) {
	var floor *string
	switch object.(type) {
	case *v1alpha1.Rollout:
		floor = &f.floor.rollouts
	case *appsv1.ReplicaSet:
		floor = &f.floor.replicaSets
	case *corev1.Service:
		floor = &f.floor.services
	default:
		return
	}
	if !reached(*floor, version) {
		*floor = version
	}
	f.deadline = now.Add(patience)
}

// lost notes that this version of an object is no longer on the API server.
func (f *freshness) lost(uid types.UID, version string, now time.Time) {
	if f.gone == nil {
		f.gone = map[types.UID]string{}
	}
	f.gone[uid] = version
	f.deadline = now.Add(patience)
}

// admits reports whether a cached Snapshot, taken after the caches were at this position, is new enough.
func (f *freshness) admits(at position, cached rollout.Snapshot) bool {
	holdsGone := slices.ContainsFunc(cached.ReplicaSets, func(rs *appsv1.ReplicaSet) bool {
		last, gone := f.gone[rs.UID]
		return gone && reached(last, rs.ResourceVersion)
	})
	return !holdsGone &&
		reached(at.rollouts, f.floor.rollouts) && reached(at.replicaSets, f.floor.replicaSets) && reached(at.services, f.floor.services)
}

// reached reports whether version is known to be at or past floor. Anything reaches an empty floor.
func reached(version, floor string) bool {
	if floor == "" || version == floor {
		return true
	}
	order, err := resourceversion.CompareResourceVersion(version, floor)
	return err == nil && order > 0
}
