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
	// renewed means that an earlier version was seen too.
	renewed bool
}

// note takes in a Lease from a watch or a write. One that is known to be older is ignored.
func (s *sightings) note(lease *coordinationv1.Lease, now time.Time) sighting {
	return s.listed(lease, time.Time{}, now)
}

// listed is note for a list that was asked for at a given time. If that was after the last sighting, the
// Lease is newer whatever its version says: versions go back when etcd is restored.
func (s *sightings) listed(lease *coordinationv1.Lease, asked, now time.Time) sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := lease.Namespace + "/" + lease.Name
	last := s.seen[key]
	order, err := resourceversion.CompareResourceVersion(lease.ResourceVersion, last.version)
	if last.version == lease.ResourceVersion || (err == nil && order < 0 && asked.Before(last.at)) {
		return last
	}
	next := sighting{version: lease.ResourceVersion, at: now, expires: now, renewed: last.version != ""}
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
