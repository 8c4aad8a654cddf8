package rollout

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// A gate returns what a release is waiting for, or nothing if it may go on.
type gate func(*view, *course) wait

// stepGates are what a canary passes at each step, and once more before it is promoted.
var stepGates = []gate{userPause, targetReached, evidence, stepPlugin, stepPause}

// pass reports whether every gate is open. The first that is not is the one that the user is told of.
func (c *course) pass(v *view, gates []gate) bool {
	for _, gate := range gates {
		if c.waiting = gate(v, c); c.waiting != noWait {
			return false
		}
	}
	return true
}

// maxStepsPassed bounds one decision: each step is an event, and a look at all the steps before it.
const maxStepsPassed = 100

// walkSteps passes the steps whose gates are open, and promotes after the last.
func (c *course) walkSteps(v *view) {
	for passed := 0; ; passed++ {
		if c.step == len(v.steps) || v.steps[c.step].Pause == nil {
			// Left over from a step that a user skipped.
			c.endPause(v1alpha1.PauseReasonCanaryPauseStep)
		}
		c.awaitsBackground = c.backgroundLacks(v) != noWait && c.step == len(v.steps)
		c.distrustPass(v)
		if passed == maxStepsPassed {
			c.waiting = OnController.wait("step %d to be stored", c.step+1)
			return
		}
		if !c.pass(v, stepGates) {
			return
		}
		if c.step == len(v.steps) {
			c.complete(v, fmt.Sprintf("Completed all %d canary steps", len(v.steps)))
			return
		}
		c.record("RolloutStepCompleted", "Rollout step %d/%d completed (%s)", c.step+1, len(v.steps), DescribeStep(&v.steps[c.step]))
		c.status.Canary.CurrentStepAnalysisRunStatus = nil
		c.forgetExperiment()
		c.step++
	}
}

func userPause(v *view, _ *course) wait {
	if v.ro.Spec.Paused {
		return OnPerson.wait("spec.paused to be unset")
	}
	return noWait
}

// targetReached holds a step that moves pods, and the promotion, until they are in place. A step that
// sets a route waits only for the lane to be safe for it.
func targetReached(v *view, c *course) wait {
	if c.step == len(v.steps) {
		return aim(v, *c).currentLacks(v)
	}
	switch step := &v.steps[c.step]; {
	case step.SetWeight != nil, step.SetCanaryScale != nil:
		return aim(v, *c).lacks(v)
	case step.SetHeaderRoute != nil, step.SetMirrorRoute != nil:
		return aim(v, *c).routesLack(v)
	}
	return noWait
}

// evidence holds a step until its own run or experiment has passed, and the promotion until the
// background analysis has something to show (G6).
func evidence(v *view, c *course) wait {
	if c.step == len(v.steps) {
		if !c.awaitsBackground {
			return noWait
		}
		return c.holdAtGate(c.backgroundLacks(v))
	}
	step := &v.steps[c.step]
	switch {
	case step.Analysis == nil && step.Experiment == nil:
		return noWait
	case len(c.status.PauseConditions) > 0:
		return OnPerson.wait(ForPromote)
	}
	// Measurements of a canary that gets no traffic say nothing about it.
	t := aim(v, *c)
	if c.stalled = t.withdrawn; t.unserved(v) {
		return OnPods.wait("the canary's pods to return, or a promote")
	}
	if lack := t.trafficLacks(v); lack != noWait {
		return lack
	}
	if step.Analysis != nil {
		return c.verdict(v, c.stepSlot(v))
	}
	return c.experimentVerdict(v)
}

func (c *course) holdAtGate(waiting wait) wait {
	c.atGate = true
	return waiting
}

func stepPause(v *view, c *course) wait {
	if c.step == len(v.steps) || v.steps[c.step].Pause == nil {
		if len(c.status.PauseConditions) > 0 {
			return OnPerson.wait(ForPromote)
		}
		return noWait
	}
	const reason = v1alpha1.PauseReasonCanaryPauseStep
	// Argo CD skips a pause by raising the index and removing the pause condition. That looks just like a
	// promote of the new step, which nobody has approved (G6).
	if at, ok := v.current.rs.Annotations[v1alpha1.PausedAtAnnotation]; ok && at != strconv.Itoa(c.step) && len(c.status.PauseConditions) == 0 {
		c.status.ControllerPause = false
	}
	text := v.steps[c.step].Pause.Duration
	if text == nil {
		return c.pause(v, reason, nil)
	}

	// A timed pause is time under traffic. It stands still while that is withdrawn.
	if aim(v, *c).withdrawn {
		if c.stalled = c.pause(v, reason, nil) != noWait; c.stalled {
			return OnPods.wait("the canary's pods to return, or a promote")
		}
		return noWait
	}
	if since, ok := c.stalledSince(v); ok && len(c.status.PauseConditions) > 0 {
		start := &c.status.PauseConditions[0].StartTime
		start.Time = start.Add(v.stamp().Sub(since))
	}
	length, _ := pauseDuration(text)
	return c.pause(v, reason, &length)
}

// stalledSince is when, by the stored status, the canary's traffic was withdrawn. During a pause it is no
// earlier than the start of that.
func (c *course) stalledSince(v *view) (time.Time, bool) {
	held := findCondition(v.ro.Status.Conditions, v1alpha1.RolloutHeld)
	if held == nil || held.Reason != reasonTrafficWithdrawn {
		return time.Time{}, false
	}
	if len(c.status.PauseConditions) == 0 {
		return held.LastTransitionTime.Time, true
	}
	return latest(held.LastTransitionTime.Time, c.status.PauseConditions[0].StartTime.Time), true
}

// pause starts, keeps or ends a pause, and returns what it is waiting for. Without a length it lasts
// until a user removes the pause condition; controllerPause is how that is told from never having paused.
func (c *course) pause(v *view, reason v1alpha1.PauseReason, length *time.Duration) wait {
	s := &c.status
	if s.ControllerPause && len(s.PauseConditions) == 0 {
		s.ControllerPause = false
		return noWait
	}
	i := slices.IndexFunc(s.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == reason })
	if i < 0 {
		i = len(s.PauseConditions)
		s.PauseConditions = append(s.PauseConditions, v1alpha1.PauseCondition{Reason: reason, StartTime: v.stamp()})
	}
	s.ControllerPause = true
	// A timer must not end a pause that has another reason too.
	if length == nil || len(s.PauseConditions) > 1 {
		return OnPerson.wait(ForPromote)
	}
	if end := s.PauseConditions[i].StartTime.Add(*length); v.now.Before(end) {
		c.wakeAt = earliest(c.wakeAt, end)
		return OnTimer.wait("a pause of %s to end", length)
	}
	c.endPause(reason)
	return noWait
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
	case step.Analysis != nil:
		return "analysis"
	case step.Experiment != nil:
		return "experiment"
	}
	return "plugin"
}
