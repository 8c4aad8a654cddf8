package shard

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// survey is an election's Leases, from one consistent list.
type survey struct {
	// at is when the list was asked for. A Lease counts as expired only if it had by then: later, a
	// renewal might have landed unseen.
	at       time.Time
	shards   map[int]observed
	replicas []observed
}

type observed struct {
	// lease is nil if there is none.
	lease   *coordinationv1.Lease
	expires time.Time
}

func (c *Coordinator) survey(leases []coordinationv1.Lease, sent time.Time) survey {
	s, now, listed := survey{at: sent, shards: map[int]observed{}}, time.Now(), map[string]bool{}
	for i := range leases {
		lease := &leases[i]
		shard, isShard := c.names.shardOf(lease.Name)
		if !isShard && !c.names.isReplica(lease.Name) {
			continue
		}
		listed[lease.Namespace+"/"+lease.Name] = true
		seen := c.sightings.listed(lease, sent, now)
		o := observed{lease, seen.expires}
		if isShard {
			s.shards[shard] = o
			continue
		}
		// A replica that looks dead is not waited out. If its clock is only behind, it counts from its next renewal.
		if !seen.renewed && !IsHeld(lease, now) {
			o.expires = time.Time{}
		}
		s.replicas = append(s.replicas, o)
	}
	for shard := range max(1, s.count()) {
		if _, ok := s.shards[shard]; !ok {
			s.shards[shard] = observed{expires: c.sightings.expiry(c.config.Namespace, c.names.shard(shard))}
		}
	}
	c.sightings.prune(now, func(key string) bool { return listed[key] })
	return s
}

func (s survey) anchor() *coordinationv1.Lease { return s.shards[0].lease }

// count is the number of shards in force, or 0 if none is recorded.
func (s survey) count() int { return countOf(s.anchor(), countAnnotation) }

func (s survey) resizing() bool { return s.count() == 0 || countOf(s.anchor(), nextAnnotation) != 0 }

// vacant reports whether nobody can still be acting on a shard.
func (s survey) vacant(shard int) bool {
	o := s.shards[shard]
	return (o.lease != nil && holderOf(o.lease) == "") || !s.at.Before(o.expires)
}

// holder is empty for a vacant shard.
func (s survey) holder(shard int) string {
	if s.vacant(shard) {
		return ""
	}
	return holderOf(s.shards[shard].lease)
}

// othersVacant reports whether every shard but the anchor has acknowledged a stop or has expired.
func (s survey) othersVacant() bool {
	for shard := range s.shards {
		if shard != 0 && !s.vacant(shard) {
			return false
		}
	}
	return true
}

// members are the other live replicas. One that has let a shard expire is not live, whatever its own Lease
// says, until it renews that. Otherwise the shard would be taken from it and given straight back.
func (c *Coordinator) members(s survey) []Member {
	var members []Member
	suspects := map[string]string{}
	for _, o := range s.replicas {
		m := memberOf(o.lease)
		suspect := c.suspects[m.Identity] == o.lease.ResourceVersion
		for shard, held := range s.shards {
			suspect = suspect || (s.vacant(shard) && holderOf(held.lease) == m.Identity)
		}
		if suspect {
			suspects[m.Identity] = o.lease.ResourceVersion
		} else if s.at.Before(o.expires) && m.Identity != c.self.Identity {
			members = append(members, m)
		}
	}
	c.suspects = suspects
	return members
}

// nextExpiry is when a shard that is held now would become vacant.
func (s survey) nextExpiry() (next time.Time) {
	for shard, o := range s.shards {
		if !s.vacant(shard) && (next.IsZero() || o.expires.Before(next)) {
			next = o.expires
		}
	}
	return next
}
