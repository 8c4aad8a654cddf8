package rollout

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// checkDeadline notes when a release has made no progress for too long, and aborts it if asked to.
// The timer is the Progressing condition's lastUpdateTime, so it survives a change of controller.
func (c *course) checkDeadline(v *view) {
	last := findCondition(v.ro.Status.Conditions, v1alpha1.RolloutProgressing)
	if last == nil || c.deadlineSuspended(v) || c.progressed(v) {
		return
	}
	switch last.Reason {
	case reasonAvailable, reasonPaused, reasonAborted, reasonCreateError:
		return // The timer starts when the condition next changes.
	case reasonTimedOut:
	default:
		if v.now.Before(v.deadlineAfter(last)) {
			return
		}
	}
	c.timedOut = true
	if v.ro.Spec.ProgressDeadlineAbort && !c.promoted(v) {
		c.abort(v)
		c.abortCause = timeoutMessage(v)
	}
}

// deadlineAfter adds the second that the stored time may have lost, so that no release fails early.
func (v *view) deadlineAfter(progress *v1alpha1.RolloutCondition) time.Time {
	return progress.LastUpdateTime.Add(v.progressDeadline + time.Second)
}

func timeoutMessage(v *view) string {
	return fmt.Sprintf("ReplicaSet %q has timed out progressing.", v.current.name())
}

func (c *course) paused(v *view) bool {
	return v.ro.Spec.Paused || len(c.status.PauseConditions) > 0
}

// deadlineSuspended reports whether the release is meant to be standing still.
func (c *course) deadlineSuspended(v *view) bool {
	return c.paused(v) || c.status.Abort || c.healthy(v) || c.unsupportedHold
}

// progressed reports whether anything has moved the right way since the stored status.
func (c *course) progressed(v *view) bool {
	before, after := &v.ro.Status, &c.status
	return c.fresh || after.UpdatedReplicas != before.UpdatedReplicas ||
		after.Replicas-after.UpdatedReplicas < before.Replicas-before.UpdatedReplicas ||
		after.ReadyReplicas > before.ReadyReplicas || after.AvailableReplicas > before.AvailableReplicas ||
		after.StableRS != before.StableRS || !ptr.Equal(c.stepIndex(v), before.CurrentStepIndex)
}

// healthy reports whether the release is over and every pod is up.
func (c *course) healthy(v *view) bool {
	s, want := &c.status, narrow(v.Replicas)
	return c.promoted(v) && !c.paused(v) && s.UpdatedReplicas == want && s.AvailableReplicas == want && s.Replicas == want
}
