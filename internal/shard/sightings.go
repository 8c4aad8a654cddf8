package shard

import (
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// sightings remember when each Lease was first seen at its latest version. A Lease expires its own
// duration after that. The times inside it are from another machine's clock, and are not used.
type sightings struct {
	mu   sync.Mutex
	seen map[string]sighting
}

type sighting struct {
	version string
	expires time.Time
	at      time.Time
}

// note takes in a Lease from a list, a watch or a write. One that is known to be older is ignored.
func (s *sightings) note(lease *coordinationv1.Lease, now time.Time) sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := lease.Namespace + "/" + lease.Name
	last, known := s.seen[key]
	if order, err := resourceversion.CompareResourceVersion(lease.ResourceVersion, last.version); known && err == nil && order <= 0 {
		return last
	}
	if last.version == lease.ResourceVersion {
		return last
	}
	next := sighting{version: lease.ResourceVersion, at: now, expires: now}
	if holderOf(lease) != "" {
		next.expires = now.Add(durationOf(lease))
	}
	if s.seen == nil {
		s.seen = map[string]sighting{}
	}
	s.seen[key] = next
	return next
}

// expiry is when a Lease that is now missing would have expired. Its holder may not know yet that it is gone.
func (s *sightings) expiry(namespace, name string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen[namespace+"/"+name].expires
}

// prune forgets the Leases that have expired and that keep does not want.
func (s *sightings) prune(now time.Time, keep func(key string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, last := range s.seen {
		if !keep(key) && now.After(last.expires) {
			delete(s.seen, key)
		}
	}
}
