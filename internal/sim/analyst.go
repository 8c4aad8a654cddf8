package sim

import (
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// analyst is the shell around analysis.Decide, for one run. All that it holds is lost in a crash.
type analyst struct {
	// seen is the cached run that it last decided on.
	seen   *v1alpha1.AnalysisRun
	due    bool
	wakeAt time.Time

	// plan is decided and not yet written. It has taken in the first used of the outcomes.
	plan     *analysis.Plan
	used     int
	outcomes []analysis.Outcome
	flights  []flight
}

// flight is a measurement under way.
type flight struct {
	outcome analysis.Outcome
	landsAt time.Time
}

// stepAnalyst takes one step for a cached run: it writes the plan in hand, lands a measurement, or decides.
func (c *Cluster) stepAnalyst(run *v1alpha1.AnalysisRun) bool {
	a := c.controller.analysts[run.UID]
	if a == nil {
		a = &analyst{}
		c.controller.analysts[run.UID] = a
	}
	landed := slices.IndexFunc(a.flights, func(f flight) bool { return !c.now.Before(f.landsAt) })
	switch {
	case a.plan != nil:
		c.carryOut(a)
	case landed >= 0:
		a.outcomes, a.due = append(a.outcomes, a.flights[landed].outcome), true
		a.flights = slices.Delete(a.flights, landed, landed+1)
	case a.due || a.seen != run || reached(c.now, a.wakeAt):
		plan := c.options.DecideRun(run, a.outcomes, c.now)
		a.seen, a.due, a.wakeAt, a.plan, a.used = run, false, plan.WakeAt, &plan, len(a.outcomes)
	default:
		return false
	}
	return true
}

func (c *Cluster) carryOut(a *analyst) {
	plan := a.plan
	a.plan = nil
	if plan.Status != nil || plan.Delete {
		// After a conflict the outcomes are kept, and the watch will bring the next pass.
		if stored, _ := named(c.stored.runs, a.seen.Name); stored != a.seen {
			return
		}
		if plan.Delete {
			c.DeleteRun(a.seen.Name)
			return
		}
		c.writeRunStatus(a.seen, plan)
	}
	a.outcomes = a.outcomes[a.used:]
	for _, task := range plan.Tasks {
		if !slices.ContainsFunc(a.flights, func(f flight) bool { return f.outcome.Task.Metric == task.Metric }) {
			outcome, wait := c.take(a.seen, task)
			a.flights = append(a.flights, flight{outcome, c.now.Add(wait)})
		}
	}
}

func (c *Cluster) writeRunStatus(before *v1alpha1.AnalysisRun, plan *analysis.Plan) {
	after, changedAt := *before, c.changedAt
	after.Status = asStored(plan.Status)
	c.putRun(&after)
	measured := c.checker.checkRecord(c, before, &after)
	// A run that could go on like this for ever must not keep the cluster from counting as settled.
	if !analysis.Finished(after.Status.Phase) && (!measured || analysis.Endless(&after.Spec) != "") {
		c.changedAt = changedAt
	}
	if c.options.OnRun != nil {
		c.options.OnRun(before, &after)
	}
}

func (c *Cluster) nextAnalystEvent() (next time.Time) {
	for _, run := range c.controller.cache.runs {
		if a := c.controller.analysts[run.UID]; a != nil {
			next = earlier(next, a.wakeAt)
			for _, f := range a.flights {
				next = earlier(next, f.landsAt)
			}
		}
	}
	return next
}
