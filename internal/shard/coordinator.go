package shard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
)

// leaveTimeout bounds a clean stop, below a pod's default grace period. After it the Leases expire.
const leaveTimeout = 20 * time.Second

// Coordinator is one replica's part in an election. It goes in rounds: list the Leases, start and stop
// terms by what they say, then renew, take or hand over Leases.
type Coordinator struct {
	config Config
	names  names
	self   Member
	// leaseName is that of the replica's own Lease, which says that it is alive.
	leaseName string
	client    *client
	sightings sightings
	rivals    rivals
	wake      chan struct{}

	// Only Run's goroutine uses these.
	holdings map[string]*holding
	terms    map[int]*Term
	// anchorSeen is the anchor as of the last list, and anchorUntil how long Argo Rollouts is sure to stay off it.
	anchorSeen  sighting
	anchorUntil time.Time
	// suspects has the version of each replica's own Lease at which it let a shard expire.
	suspects map[string]string
	// stale is when each Lease was first found vacant.
	stale   map[string]time.Time
	leaving bool

	status    atomic.Pointer[Status]
	lastRound atomic.Pointer[time.Time]
}

// Status is what a replica knows of its election.
type Status struct {
	// Count is the number of shards in force, and Terms are those that this replica has.
	Count int
	Terms []*Term
	// Gained and Lost count the terms that have begun and ended.
	Gained, Lost int
	// Disagreement means that not every replica was started with the count in force.
	Disagreement bool
	// Rival describes the Argo Rollouts controller that is being waited for, if any.
	Rival string

	// standingBy is the anchor's holder, if another replica has it and this one has no shard.
	standingBy string
	// peer describes the other install of Outrigger that is being waited for.
	peer string
}

// New checks that the replica can take part. It has a connection of its own, so that a busy controller
// cannot starve the renewals.
func New(ctx context.Context, connection *rest.Config, config Config) (*Coordinator, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	client, err := newClient(connection, config)
	if err != nil {
		return nil, err
	}
	id := string(uuid.NewUUID())
	c := &Coordinator{
		config: config, names: names(config.Name), client: client, wake: make(chan struct{}, 1),
		self:     Member{Identity: identityPrefix + config.Host + "_" + id, Count: config.Count, Ordinal: config.Ordinal},
		holdings: map[string]*holding{}, terms: map[int]*Term{}, stale: map[string]time.Time{},
	}
	c.leaseName = c.names.replica(id)
	c.status.Store(&Status{})
	return c, client.checkAccess(ctx, c.leaseName)
}

// Alone is for a replica without leader election: it holds the one shard for good.
func Alone() *Coordinator {
	c := &Coordinator{wake: make(chan struct{}, 1)}
	c.status.Store(&Status{Count: 1, Terms: []*Term{newTerm(0, 1, c.nudge)}, Gained: 1})
	return c
}

// Status never blocks.
func (c *Coordinator) Status() Status { return *c.status.Load() }

// Term returns the term in which this replica has a key, or nil if it does not have it.
func (c *Coordinator) Term(key string) *Term {
	return c.TermAt(func(count int) int { return Of(key, count) })
}

// TermAt is Term for something whose shard is not only a matter of its key.
func (c *Coordinator) TermAt(shardOf func(count int) int) *Term {
	for _, t := range c.status.Load().Terms {
		if shardOf(t.Count) == t.Shard && t.Open() {
			return t
		}
	}
	return nil
}

// Alive reports whether the rounds go on. An API server that is down does not stop them.
func (c *Coordinator) Alive() error {
	if last := c.lastRound.Load(); last != nil && time.Since(*last) > c.config.LeaseDuration+4*maxTimeout {
		return fmt.Errorf("the last round of leader election began %s ago", time.Since(*last).Round(time.Second))
	}
	return nil
}

// Run takes part until ctx ends. It then lets the work in hand finish, hands its shards over and returns.
// Losing a shard ends that term and nothing else.
func (c *Coordinator) Run(ctx context.Context) {
	if c.client == nil {
		c.runAlone(ctx)
		return
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var watches sync.WaitGroup
	defer watches.Wait()
	defer stop()
	defer context.AfterFunc(ctx, func() {
		c.nudge()
		time.AfterFunc(leaveTimeout, stop)
	})()
	watches.Go(func() { c.watchOwn(running) })
	watches.Go(func() { c.rivals.watch(running, c) })

	defer c.endTerms()
	for failing := false; running.Err() == nil; {
		c.lastRound.Store(new(time.Now()))
		c.leaving = ctx.Err() != nil
		next, err := c.round(running)
		switch {
		case errors.Is(err, errLeft):
			return
		case err != nil && c.leaving:
			c.config.Logger.Warn("The Leases were not handed over and will have to expire", "err", err)
			return
		case err != nil && !failing:
			c.config.Logger.Warn("Cannot reach the Leases; a shard's work stops when its Lease runs out", "err", err)
		case err == nil && failing:
			c.config.Logger.Info("The Leases can be reached again")
			if len(c.Status().Terms) == 0 && c.config.OnReturn != nil {
				c.config.OnReturn()
			}
		}
		failing = err != nil
		c.publish(nil)
		select {
		case <-time.After(time.Until(next)):
		case <-c.wake:
		case <-running.Done():
		}
	}
}

func (c *Coordinator) runAlone(ctx context.Context) {
	term := c.Status().Terms[0]
	defer term.lapse()
	<-ctx.Done()
	term.stop()
	for limit := time.After(leaveTimeout); !term.idle(); {
		select {
		case <-c.wake:
		case <-limit:
			return
		}
	}
}

// nudge starts the next round now.
func (c *Coordinator) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

var errLeft = errors.New("the replica has left the election")

// round returns when the next is due. It looks twice as often as it renews, so that what it knows of the
// anchor is never as old as the renew deadline.
func (c *Coordinator) round(ctx context.Context) (time.Time, error) {
	c.client.beginRound()
	sent := time.Now()
	next := sent.Add(c.config.RetryPeriod / 2)
	list, err := timed(ctx, c.client, func(ctx context.Context) (*leaseList, error) { return c.client.leases.List(ctx, metav1.ListOptions{}) })
	if err != nil {
		return next, err
	}
	s := c.survey(list.Items, sent)
	c.followAnchor(s)
	p := c.plan(s)
	c.keepTerms(s, p)
	c.publish(&p)

	writes := c.writes(s, p)
	if c.leaving && len(writes) == 0 && len(c.terms) == 0 {
		return next, errLeft
	}
	again, err := c.write(ctx, s, writes)
	for shard, t := range c.terms {
		t.extend(c.until(shard))
	}
	if expiry := s.nextExpiry(); again {
		next = time.Now()
	} else if !expiry.IsZero() && expiry.Before(next) {
		next = expiry
	}
	return next, err
}

// followAnchor works out how long the anchor is sure to stay ours. If it differs from the last list, it
// was written after that list was asked for, and nobody takes it sooner than its duration from then.
func (c *Coordinator) followAnchor(s survey) {
	anchor := s.anchor()
	switch {
	case !IsOutrigger(holderOf(anchor)):
		c.anchorUntil = time.Time{}
	case anchor.ResourceVersion != c.anchorSeen.version && !c.anchorSeen.at.IsZero():
		c.anchorUntil = latest(c.anchorUntil, c.anchorSeen.at.Add(c.config.usable(durationOf(anchor))))
	}
	c.anchorSeen = sighting{at: s.at}
	if anchor != nil {
		c.anchorSeen.version = anchor.ResourceVersion
	}
}

// until is when this replica must stop acting on a shard, unless it hears more.
func (c *Coordinator) until(shard int) time.Time {
	own := c.holding(c.names.shard(shard)).until
	if anchored := latest(c.anchorUntil, c.holding(c.names.shard(0)).until); anchored.Before(own) {
		return anchored
	}
	return own
}

// keepTerms runs straight after a list, so a term always begins on news from after its Lease was won.
// That is what lets the anchor's holder change the count once it has seen every other shard vacant.
func (c *Coordinator) keepTerms(s survey, p plan) {
	for shard := range s.shards {
		if holderOf(s.shards[shard].lease) != c.self.Identity {
			delete(c.holdings, c.names.shard(shard))
		}
	}
	for shard, t := range c.terms {
		t.extend(c.until(shard))
		if !p.serves(shard) || t.Count != s.count() {
			t.stop()
		}
		if t.idle() {
			t.lapse()
			delete(c.terms, shard)
		}
	}
	for shard := range s.count() {
		if until := c.until(shard); c.terms[shard] == nil && p.serves(shard) && time.Now().Before(until) {
			c.terms[shard] = newTerm(shard, s.count(), c.nudge)
			c.terms[shard].extend(until)
		}
	}
}

func (c *Coordinator) endTerms() {
	for shard, t := range c.terms {
		t.lapse()
		delete(c.terms, shard)
	}
	c.publish(nil)
}

// publish stores the status and tells of what has changed. Without a plan only the terms are looked at.
func (c *Coordinator) publish(p *plan) {
	before, log := c.Status(), c.config.Logger
	after := before
	after.Terms = slices.DeleteFunc(slices.Collect(maps.Values(c.terms)), func(t *Term) bool { return !t.Open() })
	slices.SortFunc(after.Terms, func(a, b *Term) int { return a.Shard - b.Shard })
	for _, t := range before.Terms {
		if !slices.Contains(after.Terms, t) {
			after.Lost++
			log.Info("No longer leading", "shard", t.Shard, "shards", t.Count)
		}
	}
	for _, t := range after.Terms {
		if !slices.Contains(before.Terms, t) {
			after.Gained++
			log.Info("Leading", "lease", c.config.Namespace+"/"+names(c.config.Name).shard(t.Shard), "shard", t.Shard, "shards", t.Count, "holder", c.self.Identity)
		}
	}
	if p != nil {
		after.Count, after.Disagreement, after.Rival, after.standingBy = p.count, p.disagreement != "", p.rival, p.standingBy
		if after.Disagreement && !before.Disagreement {
			log.Warn("Replicas disagree on the number of shards; all use the one in force until they agree", "inForce", p.count, "replicas", p.disagreement)
		}
		if after.Rival != before.Rival && after.Rival != "" {
			log.Warn("Waiting for Argo Rollouts to stop: nothing is managed while it holds its Lease", "rival", after.Rival)
		}
		if after.peer = p.peer; after.peer != before.peer && after.peer != "" {
			log.Warn("Waiting for another install of Outrigger, which manages some of the same namespaces", "install", after.peer)
		}
		if after.standingBy != before.standingBy && after.standingBy != "" {
			log.Info("Standing by", "lease", c.config.Namespace+"/"+c.config.Name, "holder", after.standingBy)
		}
	}
	c.status.Store(&after)
	if (after.Gained != before.Gained || after.Lost != before.Lost) && c.config.OnChange != nil {
		c.config.OnChange()
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
