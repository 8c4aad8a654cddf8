package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// gates are what a release must pass at each step, and once more before it is promoted. A gate returns
// what it is waiting for, or nothing. The first that waits is the one that the user is told of.
var gates = []func(*view, *course) string{userPause, targetReached, evidence, stepPause}

// walk passes every step whose gates are open, and promotes after the last.
func (c *course) walk(v *view) {
	for {
		if c.step == len(v.steps) || v.steps[c.step].Pause == nil {
			// Left over from a step that a user skipped.
			c.endPause(v1alpha1.PauseReasonCanaryPauseStep)
		}
		for _, gate := range gates {
			if c.waiting = gate(v, c); c.waiting != "" {
				return
			}
		}
		if c.step == len(v.steps) {
			break
		}
		c.record("RolloutStepCompleted", "Rollout step %d/%d completed (%s)", c.step+1, len(v.steps), DescribeStep(&v.steps[c.step]))
		c.step++
	}

	switch {
	case c.status.PromoteFull:
		c.promote(v, v1alpha1.CompletionStatusFastPromoted, "Full promotion requested")
	case c.withinRollbackWindow(v):
		c.promote(v, v1alpha1.CompletionStatusFastRolledBack, "Rollback within window")
	case c.isRollback(v):
		c.promote(v, v1alpha1.CompletionStatusRolledBack, fmt.Sprintf("Completed all %d canary steps", len(v.steps)))
	default:
		c.promote(v, v1alpha1.CompletionStatusPromoted, fmt.Sprintf("Completed all %d canary steps", len(v.steps)))
	}
}

func userPause(v *view, _ *course) string {
	if v.ro.Spec.Paused {
		return "spec.paused to be unset"
	}
	return ""
}

// targetReached holds a step that moves pods, and the promotion, until they are in place.
func targetReached(v *view, c *course) string {
	if c.step == len(v.steps) {
		return aim(v, *c).currentLacks(v)
	}
	if step := &v.steps[c.step]; step.SetWeight == nil && step.SetCanaryScale == nil {
		return ""
	}
	return aim(v, *c).lacks(v)
}

// evidence holds a release wherever it would have to be measured, which this release of Outrigger cannot
// do. A person's promote skips the step, and so is the only way past (G6).
func evidence(v *view, c *course) string {
	background := v.ro.Spec.Strategy.Canary.Analysis
	measured := background != nil && c.step >= int(ptr.Deref(background.StartingStep, 0)) &&
		!c.status.PromoteFull && !c.withinRollbackWindow(v)

	var waiting string
	switch {
	case c.step == len(v.steps):
		if measured {
			waiting = "a full promotion, since background analysis is not supported"
		}
	case unsupportedGate(&v.steps[c.step]) != "":
		waiting = fmt.Sprintf("a promote, since %s steps are not supported", unsupportedGate(&v.steps[c.step]))
	case measured && (v.steps[c.step].Pause == nil || v.steps[c.step].Pause.Duration != nil):
		waiting = "a promote, since background analysis is not supported"
	}
	c.unsupportedHold = waiting != ""
	return waiting
}

func stepPause(v *view, c *course) string {
	if c.step == len(v.steps) || v.steps[c.step].Pause == nil {
		if len(c.status.PauseConditions) > 0 {
			return "a promote"
		}
		return ""
	}
	var length *time.Duration
	if text := v.steps[c.step].Pause.Duration; text != nil {
		d, _ := pauseDuration(text)
		length = &d
	}
	return c.pause(v, v1alpha1.PauseReasonCanaryPauseStep, length)
}

// pause starts, keeps or ends a pause, and returns what it is waiting for. Without a length it lasts
// until a user removes the pause condition; controllerPause is how that is told from never having paused.
func (c *course) pause(v *view, reason v1alpha1.PauseReason, length *time.Duration) string {
	s := &c.status
	if s.ControllerPause && len(s.PauseConditions) == 0 {
		s.ControllerPause = false
		return ""
	}
	i := slices.IndexFunc(s.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == reason })
	if i < 0 {
		i = len(s.PauseConditions)
		s.PauseConditions = append(s.PauseConditions, v1alpha1.PauseCondition{Reason: reason, StartTime: v.stamp()})
	}
	s.ControllerPause = true
	// A timer must not end a pause that has another reason too.
	if length == nil || len(s.PauseConditions) > 1 {
		return "a promote"
	}
	if end := s.PauseConditions[i].StartTime.Add(*length); v.now.Before(end) {
		c.wakeAt = earliest(c.wakeAt, end)
		return fmt.Sprintf("a pause of %s to end", length)
	}
	c.endPause(reason)
	return ""
}

func (c *course) endPause(reason v1alpha1.PauseReason) {
	s := &c.status
	s.PauseConditions = slices.DeleteFunc(s.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == reason })
	s.ControllerPause = len(s.PauseConditions) > 0
}

// DescribeStep names a step in a few words, as events do.
func DescribeStep(step *v1alpha1.CanaryStep) string {
	switch scale := step.SetCanaryScale; {
	case step.SetWeight != nil:
		return fmt.Sprintf("setWeight: %d", *step.SetWeight)
	case step.Pause != nil && step.Pause.Duration != nil:
		return "pause: " + step.Pause.Duration.String()
	case step.Pause != nil:
		return "pause"
	case scale != nil && scale.MatchTrafficWeight:
		return "setCanaryScale{matchTrafficWeight: true}"
	case scale != nil && scale.Replicas != nil:
		return fmt.Sprintf("setCanaryScale{replicas: %d}", *scale.Replicas)
	case scale != nil:
		return fmt.Sprintf("setCanaryScale{weight: %d}", ptr.Deref(scale.Weight, 0))
	case step.SetHeaderRoute != nil:
		return "setHeaderRoute: " + step.SetHeaderRoute.Name
	case step.SetMirrorRoute != nil:
		return "setMirrorRoute: " + step.SetMirrorRoute.Name
	}
	return unsupportedGate(step)
}
