// Package rollout decides what to do about a Rollout. It is pure: it has no client, clock or log.
//
// A decision has two halves. Where should we be? The user's commands and the steps give a course
// (course.go), and the course gives a target (target.go). What is the next safe move? From what is
// observed, go toward that target as far as the guarantees allow (move.go). Abort, rollback, promotion,
// scaling and a third revision are only different targets.
package rollout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Decide returns the next writes for one Rollout.
func Decide(s Snapshot, now time.Time) Plan {
	if s.Rollout.DeletionTimestamp != nil {
		return Plan{}
	}
	plan := decide(s, now)
	if !s.Live && (plan.Need != nil || plan.Calls != (Calls{}) || isWeighty(plan, s.Rollout)) {
		return Plan{Need: &Need{Live: true}}
	}
	return plan
}

func decide(s Snapshot, now time.Time) Plan {
	if why := obstacle(s); why != nil {
		if plan, ok := retreat(s, now, why); ok {
			return plan
		}
		return halt(s, now, *why)
	}
	if actions := claim(s); len(actions) > 0 {
		return Plan{Actions: actions}
	}
	v, need := observe(s, now, nil)
	if need != nil {
		return Plan{Need: need}
	}
	if v.nameTaken {
		return Plan{Actions: []Action{countCollision(s.Rollout, v.current.name())}}
	}

	if v.invalid != nil && v.stable() == nil {
		return halt(s, now, *v.invalid)
	}
	// Without the dry run that was refused, a template that may be an old one cannot be taken for new.
	if v.refused != "" && (v.stable() == nil || v.resemblesARevision()) {
		return halt(s, now, refusal(v))
	}
	return pursue(v, steer(v))
}

// pursue returns the plan that follows from a course.
func pursue(v *view, c course) Plan {
	m := move(v, c, aim(v, c))
	if m.need != nil {
		return Plan{Need: m.need}
	}
	r, waiting := report(v, c, m), cmp.Or(m.waiting, c.waiting)

	var status []Action
	var heldSince time.Time
	if since, ok := r.mayWait(v, waiting); ok && len(m.prepare)+len(m.actions) == 0 {
		heldSince, r.wakeAt = since, earliest(r.wakeAt, since.Add(countsDelay))
	} else {
		status = writeStatus(v.ro, r.status, r.events)
	}
	// The status goes before the moves that follow from it. Its resourceVersion then stops them all if
	// a user's command has come in since the Snapshot, and a crash leaves nothing to undo.
	return Plan{
		Actions:   slices.Concat(m.prepare, status, m.actions),
		Calls:     Calls{Router: m.routerCall, Step: c.stepCall},
		Checks:    v.aws.checks,
		Waiting:   waiting.text,
		WaitingOn: waiting.on,
		WakeAt:    earliest(c.wakeAt, m.wakeAt, r.wakeAt),

		CountsHeldSince: heldSince,
	}
}

// isWeighty reports whether the plan does more than restate what was observed. A stale count in the
// status corrects itself; a pod removed, a step passed or a failure declared does not.
func isWeighty(plan Plan, ro *v1alpha1.Rollout) bool {
	for _, action := range plan.Actions {
		if action.Verb != UpdateStatus {
			return true
		}
		before, after := &ro.Status, &action.Object.(*v1alpha1.Rollout).Status
		if before.StableRS != after.StableRS || before.CurrentPodHash != after.CurrentPodHash ||
			!ptr.Equal(before.CurrentStepIndex, after.CurrentStepIndex) || before.Abort != after.Abort ||
			!ptr.Equal(before.CollisionCount, after.CollisionCount) ||
			!sameOperations(before.Canary.StepPluginStatuses, after.Canary.StepPluginStatuses) ||
			records(before) != records(after) || before.Canary.CurrentExperiment != after.Canary.CurrentExperiment ||
			(after.Phase == v1alpha1.RolloutPhaseDegraded && before.Phase != after.Phase) {
			return true
		}
	}
	return false
}
