package shard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// forgetAfter is how long a dead replica's Lease is left, for people to see.
const forgetAfter = time.Minute

// plan is what one survey means for this replica.
type plan struct {
	self string
	// count is in force, and next is the count to change to, or 0.
	count, next int
	// holders have the shards, and owners should.
	holders, owners []string
	// halted means that no shard may be served: the count is changing, or another controller is running.
	halted bool

	// claim is what the anchor's scope annotation should be.
	claim string

	rival, peer, disagreement, standingBy string
}

func (c *Coordinator) plan(s survey) plan {
	argo, peer := c.rivals.active(s.at)
	p := plan{self: c.self.Identity, count: s.count(), rival: argo.description, peer: peer.description}
	// The first install to claim a namespace keeps it. If two do at once, both stop until the one whose
	// Leases' namespace sorts last has withdrawn.
	claimed := s.anchor() != nil && s.anchor().Annotations[scopeAnnotation] != ""
	if p.peer == "" || (claimed && !s.vacant(0) && c.config.Namespace < peer.namespace) {
		p.claim = c.config.claim()
	}
	if holder := s.holder(0); holder != "" && !IsOutrigger(holder) {
		p.rival = describeRival(s.anchor())
	}
	p.halted = s.resizing() || p.rival != "" || p.peer != "" || !claimed || !c.rivals.known()

	members := c.members(s)
	if !c.leaving {
		members = append(members, c.self)
	}
	if agreed := agreedCount(members); p.count == 0 {
		p.next = c.self.Count
	} else if agreed == 0 {
		p.disagreement = describeCounts(members)
	} else if agreed != p.count {
		p.next = agreed
	}

	for shard := range max(1, p.count) {
		holder := s.holder(shard)
		if holderOf(s.shards[shard].lease) == p.self {
			holder = p.self // Expired or not, nobody else has taken it.
		}
		p.holders = append(p.holders, holder)
	}
	p.owners = assign(p.holders, members)
	if !slices.Contains(p.holders, p.self) && IsOutrigger(p.holders[0]) {
		p.standingBy = p.holders[0]
	}
	return p
}

func describeCounts(members []Member) string {
	var parts []string
	for _, m := range members {
		parts = append(parts, fmt.Sprintf("%s asks for %d", m.Identity, m.Count))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// serves reports whether this replica should be acting on a shard.
func (p plan) serves(shard int) bool {
	return !p.halted && shard < p.count && p.holders[shard] == p.self && p.owners[shard] == p.self
}

// write is one change to one Lease.
type write struct {
	name string
	// before is nil if the Lease is to be created.
	before *coordinationv1.Lease
	// holder is this replica to take or renew it, another to hand it over, or empty to give it up.
	holder string
	// annotations are set, or removed where the value is empty.
	annotations map[string]string
	// remove deletes the Lease instead.
	remove bool
}

// writes decides what to do with each Lease.
func (c *Coordinator) writes(s survey, p plan) []write {
	var writes []write
	add := func(w *write) {
		if w != nil {
			writes = append(writes, *w)
		}
	}
	add(c.presence(s))
	// A round's writes go out at once, so a hand-over could overtake the removal and be handed back.
	if c.leaving && len(writes) > 0 {
		return writes
	}
	wasStale := c.stale
	c.stale = map[string]time.Time{}
	staleFor := func(name string) time.Duration {
		since, ok := wasStale[name]
		if !ok {
			since = s.at
		}
		c.stale[name] = since
		return s.at.Sub(since)
	}

	anchored := IsOutrigger(p.holders[0]) && !s.resizing()
	for shard, o := range s.shards {
		name := c.names.shard(shard)
		switch {
		case holderOf(o.lease) == p.self:
			add(c.tend(s, p, shard))
		case !s.vacant(shard) || c.leaving:
		case shard >= len(p.owners):
			if o.lease != nil && p.holders[0] == p.self && !s.resizing() {
				add(&write{name: name, before: o.lease, remove: true})
			}
		case p.rival != "" || !c.rivals.known() || (shard != 0 && !anchored):
		// The replica that should take it gets a head start. It may be dead and not yet known to be.
		case p.owners[shard] == p.self || len(p.owners) == 1 || staleFor(name) >= c.config.RetryPeriod/2:
			w := &write{name: name, before: o.lease, holder: p.self, annotations: map[string]string{loadAnnotation: ""}}
			if shard == 0 {
				w.annotations[scopeAnnotation] = p.claim
			}
			add(w)
		}
	}
	for _, o := range s.replicas {
		if p.holders[0] == p.self && !s.at.Before(o.expires) && o.lease.Name != c.leaseName && staleFor(o.lease.Name) >= forgetAfter {
			add(&write{name: o.lease.Name, before: o.lease, remove: true})
		}
	}
	return writes
}

// presence keeps the replica's own Lease. A replica that is leaving removes it first, so that nobody
// hands a shard back to it.
func (c *Coordinator) presence(s survey) *write {
	w := &write{name: c.leaseName, holder: c.self.Identity, remove: c.leaving, annotations: map[string]string{countAnnotation: strconv.Itoa(c.self.Count)}}
	if c.self.Ordinal != NoOrdinal {
		w.annotations[ordinalAnnotation] = strconv.Itoa(c.self.Ordinal)
	}
	if i := slices.IndexFunc(s.replicas, func(o observed) bool { return o.lease.Name == c.leaseName }); i >= 0 {
		w.before = s.replicas[i].lease
	}
	if (c.leaving && w.before == nil) || (!c.leaving && w.before != nil && !c.renewalDue(w.name)) {
		return nil
	}
	return w
}

// tend renews a shard that this replica holds, or passes it on once its work has stopped.
func (c *Coordinator) tend(s survey, p plan, shard int) *write {
	w := &write{name: c.names.shard(shard), before: s.shards[shard].lease, holder: p.self, annotations: map[string]string{}}
	stopped := c.terms[shard] == nil
	switch {
	case !stopped:
	// Giving it up is the acknowledgement that the anchor's holder waits for.
	case shard != 0 && (shard >= p.count || s.resizing() || p.rival != ""):
		w.holder = ""
	case p.owners[shard] == "" && shard == 0 && (p.count > 1 || !s.othersVacant()):
		// Another shard may be held, so the anchor is never emptied: Argo Rollouts would take it at once.
		return nil
	default:
		w.holder = p.owners[shard]
	}
	if w.holder != p.self {
		w.annotations[loadAnnotation] = ""
		return w
	}

	if shard == 0 && w.before.Annotations[scopeAnnotation] != p.claim && (stopped || p.claim != "") {
		w.annotations[scopeAnnotation] = p.claim
	}
	pending := countOf(w.before, nextAnnotation)
	switch {
	case shard != 0:
	case p.next != 0 && stopped && s.resizing() && s.othersVacant():
		w.annotations[countAnnotation], w.annotations[nextAnnotation] = strconv.Itoa(p.next), ""
	case p.next != 0 && pending != p.next:
		w.annotations[nextAnnotation] = strconv.Itoa(p.next)
	case p.next == 0 && pending != 0:
		w.annotations[nextAnnotation] = ""
	}
	if len(w.annotations) == 0 && !c.renewalDue(w.name) {
		return nil
	}
	if c.config.Load != nil && p.serves(shard) {
		w.annotations[loadAnnotation] = c.config.Load(shard, p.count).encode()
	}
	return w
}
