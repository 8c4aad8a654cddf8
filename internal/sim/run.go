package sim

import (
	"fmt"
	"slices"
	"time"
)

// maxSteps ends a run that spins without the clock moving.
const maxSteps = 200_000

// Run plays the actors fairly for a length of virtual time. It returns the first broken guarantee.
func (c *Cluster) Run(d time.Duration) error {
	end := c.now.Add(d)
	return c.runUntil(func() time.Time { return end })
}

// Settle runs until nothing has changed for as long as patience. It fails if that takes more than limit.
func (c *Cluster) Settle(patience, limit time.Duration) error {
	start := c.now
	c.changedAt = start
	err := c.runUntil(func() time.Time { return earlier(c.changedAt, start.Add(limit)).Add(patience) })
	if err == nil && c.changedAt.Sub(start) > limit {
		return fmt.Errorf("still changing after %s, and waiting for %s", limit, c.Waiting())
	}
	return err
}

func (c *Cluster) runUntil(end func() time.Time) error {
	for {
		for steps := 0; c.step(); steps++ {
			if c.checker.err != nil {
				return c.checker.err
			}
			if steps == maxSteps {
				return fmt.Errorf("no rest after %d steps at one moment, and waiting for %s", steps, c.Waiting())
			}
		}
		next := c.nextEvent()
		if next.IsZero() || next.After(end()) {
			c.now = end()
			return c.checker.err
		}
		if !next.After(c.now) {
			return fmt.Errorf("time stands still: something is due at %s, and no actor takes it up", next.Format("15:04:05.0"))
		}
		c.now = next
	}
}

// Turn lets one actor take a turn, in Run's order, for a caller that has to look between turns. It
// reports whether any had something to do at this moment.
func (c *Cluster) Turn() (bool, error) {
	acted := c.step()
	return acted, c.checker.err
}

// Tick moves the clock to the next moment at which something is due. It reports whether there is one.
func (c *Cluster) Tick() bool {
	next := c.nextEvent()
	if next.After(c.now) {
		c.now = next
	}
	return !next.IsZero()
}

// AtRest reports whether no pod, route or timer of the Rollout's is under way. Measurements may be.
func (c *Cluster) AtRest() bool { return c.nextMove().IsZero() }

func (c *Cluster) nextMove() time.Time {
	return earlier(earlier(c.nextPodEvent(), c.nextProxyEvent()), earlier(c.nextPluginEvent(), c.controller.wakeAt))
}

func (c *Cluster) nextEvent() time.Time {
	return earlier(c.nextMove(), earlier(c.nextAnalystEvent(), c.nextExperimenterEvent()))
}

// step lets the first actor that has anything to do take a turn. A plan is finished before the world
// reacts, and the world comes to rest before the next, which keeps a transcript short.
func (c *Cluster) step() bool {
	if c.runProxy() {
		return true
	}
	if len(c.controller.actions) > 0 {
		return c.stepController()
	}
	for _, ex := range c.controller.cache.experiments {
		if w := c.controller.experimenters[ex.UID]; w != nil && len(w.actions) > 0 {
			return c.stepExperimenter(ex)
		}
	}
	if c.stepPlugins() || c.runKubelet() || c.seePods() || c.syncWorkload() {
		return true
	}
	for _, rs := range c.stored.allSets() {
		if c.syncReplicaSet(rs) {
			return true
		}
	}
	return c.deliver(len(c.controller.undelivered), watchAll) || slices.ContainsFunc(c.controller.cache.runs, c.stepAnalyst) ||
		slices.ContainsFunc(c.controller.cache.experiments, c.stepExperimenter) || c.stepController()
}
