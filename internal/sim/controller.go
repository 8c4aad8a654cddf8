package sim

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// controller is the shell around Decide. It is weaker than the real one on purpose: it decides on a
// cache of any age, even one that lacks its own last write.
type controller struct {
	cache state
	// undelivered are the states that the watches have yet to bring.
	undelivered []state
	// stuck watches bring nothing.
	stuck bool

	// due and wakeAt are its work queue. Nothing else starts a pass, so a missing wake-up shows as a hang.
	due    bool
	wakeAt time.Time

	// actions are what is left of the plan in hand, and versions what its writes have returned.
	actions  []rollout.Action
	versions map[types.UID]string
	waiting  string
}

// watched names the watches, which are independent of each other.
type watched uint8

const (
	watchRollouts watched = 1 << iota
	watchReplicaSets
	watchOthers
	watchAll = watchRollouts | watchReplicaSets | watchOthers
)

// deliver brings some of the watches up to the nth undelivered state. States are dropped only when all have it.
func (c *Cluster) deliver(n int, watches watched) bool {
	k := &c.controller
	if len(k.undelivered) == 0 || k.stuck {
		return false
	}
	n = min(n, len(k.undelivered)-1)
	next := k.undelivered[n]
	if watches&watchRollouts == 0 {
		next.rollout = k.cache.rollout
	}
	if watches&watchReplicaSets == 0 {
		next.replicaSets = k.cache.replicaSets
	}
	if watches&watchOthers == 0 {
		others := k.cache
		others.rollout, others.replicaSets = next.rollout, next.replicaSets
		next = others
	}
	if watches == watchAll {
		k.undelivered = k.undelivered[n+1:]
	}
	k.cache, k.due = next, true
	return true
}

// stepController makes the next write of the plan in hand, or else starts a pass if one is due.
func (c *Cluster) stepController() bool {
	k := &c.controller
	switch {
	case len(k.actions) > 0:
		c.nextWrite()
	case k.cache.rollout != nil && (k.due || (!k.wakeAt.IsZero() && !c.now.Before(k.wakeAt))):
		c.checker.beginPass(c)
		plan := c.decide(k.cache)
		k.due, k.wakeAt, k.waiting = false, plan.WakeAt, plan.Waiting
		k.actions, k.versions = plan.Actions, map[types.UID]string{}
	default:
		return false
	}
	return true
}

func (c *Cluster) snapshot(from state) rollout.Snapshot {
	return rollout.Snapshot{Rollout: from.rollout, ReplicaSets: from.replicaSets, Services: from.services, Routers: routersOf(from), Budgets: from.budgets}
}

func (c *Cluster) decide(from state) rollout.Plan {
	s := c.snapshot(from)
	for {
		plan := c.options.Decide(s, c.now)
		switch need := plan.Need; {
		case need == nil:
			return plan
		case need.Live && !s.Live:
			s = c.snapshot(c.stored)
			s.Live = true
		case need.Pods > s.PodDepth && s.Live:
			s.Pods, s.PodDepth = c.listPods(need.Pods), need.Pods
		case need.DryRun != nil && s.Admission == nil && s.Live:
			s.Admission = c.dryRun(need.DryRun)
		default:
			c.checker.fail(c, "Decide", fmt.Sprintf("it asks for what it has: %+v", *need))
			return rollout.Plan{}
		}
	}
}

func (c *Cluster) nextWrite() {
	k := &c.controller
	action := k.actions[0]
	k.actions = k.actions[1:]

	uid := action.Object.GetUID()
	version, ok := k.versions[uid]
	if !ok {
		version = action.Object.GetResourceVersion()
	}
	verdict := c.checker.beforeWrite(c, action)
	switch err := c.write(action, version); {
	case errors.Is(err, errEvictionRefused):
		k.actions, k.wakeAt = nil, c.now.Add(rollout.EvictionRetry)
	case errors.Is(err, errConflict):
		c.dropPlan()
	case err != nil:
		c.checker.fail(c, "Decide", err.Error())
	default:
		if stored := c.current(action.Object); stored != nil {
			k.versions[uid] = stored.GetResourceVersion()
		}
		verdict()
		if c.options.OnWrite != nil {
			c.options.OnWrite(action)
		}
	}
}

// dropPlan is a failed write, or a crash between two: the rest of the plan is lost and a new pass is due.
func (c *Cluster) dropPlan() {
	c.controller.actions, c.controller.due = nil, true
}
