package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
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

	// worker is the Rollout's. The others are by the UID of their Experiment or run.
	worker
	experimenters map[types.UID]*worker
	analysts      map[types.UID]*analyst
}

// worker carries out the plans for one object.
type worker struct {
	// due and wakeAt are its work queue. Nothing else starts a pass, so a missing wake-up shows as a hang.
	due    bool
	wakeAt time.Time

	// actions are what is left of the plan in hand, and versions what its writes have returned.
	actions  []rollout.Action
	versions map[types.UID]string
	waiting  string

	countsHeldSince time.Time
}

func reached(now, at time.Time) bool { return !at.IsZero() && !now.Before(at) }

func (w *worker) ready(now time.Time) bool { return w.due || reached(now, w.wakeAt) }

func (w *worker) take(plan rollout.Plan) {
	*w = worker{wakeAt: plan.WakeAt, waiting: plan.Waiting, actions: plan.Actions, versions: map[types.UID]string{}, countsHeldSince: plan.CountsHeldSince}
}

// dropPlan is a failed write: the rest of the plan is lost and a new pass is due.
func (w *worker) dropPlan() { w.actions, w.due = nil, true }

// crash loses every plan in hand and every measurement that is not yet recorded.
func (c *Cluster) crash() {
	c.controller.dropPlan()
	c.controller.countsHeldSince = time.Time{}
	c.forgetCalls()
	c.controller.experimenters, c.controller.analysts = map[types.UID]*worker{}, map[types.UID]*analyst{}
}

// watched names the watches, which are independent of each other.
type watched uint8

const (
	watchRollouts watched = 1 << iota
	watchReplicaSets
	watchRuns
	watchExperiments
	watchOthers
	watchAll = watchRollouts | watchReplicaSets | watchRuns | watchExperiments | watchOthers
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
		next.replicaSets, next.experimentSets = k.cache.replicaSets, k.cache.experimentSets
	}
	if watches&watchRuns == 0 {
		next.runs = k.cache.runs
	}
	if watches&watchExperiments == 0 {
		next.experiments = k.cache.experiments
	}
	if watches&watchOthers == 0 {
		next.services, next.experimentServices = k.cache.services, k.cache.experimentServices
		next.workload = k.cache.workload
		next.routes, next.budgets, next.templates = k.cache.routes, k.cache.budgets, k.cache.templates
	}
	if watches == watchAll {
		k.undelivered = k.undelivered[n+1:]
	}
	// An Experiment is woken only by what it watches.
	if was := &k.cache; !slices.Equal(was.experiments, next.experiments) || !slices.Equal(was.experimentSets, next.experimentSets) ||
		!slices.Equal(was.experimentServices, next.experimentServices) || !slices.Equal(was.runs, next.runs) || !maps.Equal(was.templates, next.templates) {
		for _, w := range k.experimenters {
			w.due = true
		}
	}
	k.cache, k.due = next, true
	return true
}

// stepController makes the next write of the plan in hand, or else starts a pass if one is due.
func (c *Cluster) stepController() bool {
	k := &c.controller
	switch {
	case len(k.actions) > 0:
		c.nextWrite(&k.worker, c.checker.beforeWrite)
	case k.cache.rollout != nil && k.ready(c.now):
		c.checker.beginPass(c)
		s := c.snapshot(k.cache)
		s.Live = c.options.FreshIsLive && len(k.undelivered) == 0
		k.take(c.decide(s))
	default:
		return false
	}
	return true
}

func (c *Cluster) snapshot(from state) rollout.Snapshot {
	s := rollout.Snapshot{
		Rollout: from.rollout, ReplicaSets: from.allSets(), Services: from.services, Routers: routersOf(from), Budgets: from.budgets,
		Runs: controlled(from.runs, from.rollout), Experiments: from.experiments, Templates: from.gather(rollout.TemplateRefs(from.rollout)),
	}
	from.addWorkload(&s)
	return s
}

// decideAfterRefusal takes the objection to a creation into a new decision, if that is about the same template.
func (c *Cluster) decideAfterRefusal() {
	if then := &c.checker.pass.world; then.rollout.Generation != c.stored.rollout.Generation || then.workload != c.stored.workload {
		c.controller.dropPlan()
		return
	}
	s := c.snapshot(c.stored)
	s.Live, s.Admission = true, c.admission
	c.checker.beginPass(c)
	c.controller.take(c.decide(s))
}

func (c *Cluster) decide(s rollout.Snapshot) rollout.Plan {
	for {
		s.Answers, s.CountsHeldSince = c.plugins.answers, c.controller.countsHeldSince
		plan := c.options.Decide(s, c.now)
		switch need := plan.Need; {
		case need == nil:
			c.startCalls(s.Rollout, plan.Calls)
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

// nextWrite makes a worker's next write. check looks at the world before it, and returns what to check after.
func (c *Cluster) nextWrite(k *worker, check func(*Cluster, rollout.Action) func()) {
	action := k.actions[0]
	k.actions = k.actions[1:]

	uid := action.Object.GetUID()
	version, ok := k.versions[uid]
	if !ok {
		version = action.Object.GetResourceVersion()
	}
	verdict := func() { c.checker.noteWrite(c, action) }
	if !c.options.Unchecked {
		verdict = check(c, action)
	}
	switch err := c.write(action, version); {
	case errors.Is(err, errEvictionRefused):
		k.actions, k.wakeAt = nil, c.now.Add(rollout.EvictionRetry)
	case errors.Is(err, errCreationRefused):
		c.decideAfterRefusal()
	case errors.Is(err, errConflict):
		k.dropPlan()
	case err != nil:
		c.checker.fail(c, "Decide", err.Error())
	default:
		if stored := c.current(action.Object); stored != nil && uid != "" {
			k.versions[uid] = stored.GetResourceVersion()
		}
		verdict()
		if c.options.OnWrite != nil {
			c.options.OnWrite(action)
		}
	}
}
