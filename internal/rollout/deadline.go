package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// checkDeadline notes when a release has made no progress for too long, and aborts it if asked to.
func (c *course) checkDeadline(v *view) {
	last := findCondition(v.ro.Status.Conditions, v1alpha1.RolloutProgressing)
	if last == nil || c.deadlineSuspended(v) || (c.progressed(v) && !c.stalled) {
		return
	}
	switch {
	case last.Reason == reasonTimedOut && !c.fresh:
	case c.stalled:
		if _, ok := c.stalledSince(v); !ok || v.now.Before(c.deadline(v, last)) {
			return
		}
	case slices.Contains([]string{reasonAvailable, reasonPaused, reasonAborted}, last.Reason):
		return // The timer starts when the condition next changes.
	case v.now.Before(c.deadline(v, last)):
		return
	}
	c.timedOut = true
	if v.ro.Spec.ProgressDeadlineAbort && !c.promoted(v) {
		c.abort(v)
		c.abortCause = timeoutMessage(v)
	}
}

// deadline counts from stored times, so it survives a change of controller: the last progress, the end
// of a drain, or the loss of the canary's traffic in a timed pause or at a gate, which would otherwise never end.
// It adds the second that those may have lost, so that no release fails early.
func (c *course) deadline(v *view, progress *v1alpha1.RolloutCondition) time.Time {
	start := progress.LastUpdateTime.Time
	for _, r := range v.revisions {
		start = latest(start, latest(r.drainedAt, r.exposure.At))
	}
	if since, ok := c.stalledSince(v); ok && c.stalled {
		start = since
	} else if c.stalled {
		start = v.now
	}
	return start.Add(v.progressDeadline + time.Second)
}

func timeoutMessage(v *view) string {
	return fmt.Sprintf("ReplicaSet %q has timed out progressing.", v.current.name())
}

func (c *course) paused(v *view) bool {
	return v.ro.Spec.Paused || len(c.status.PauseConditions) > 0
}

// deadlineSuspended reports whether the release is meant to be standing still.
func (c *course) deadlineSuspended(v *view) bool {
	retaining := c.promoted(v) && slices.ContainsFunc(v.revisions, func(r *revision) bool {
		return r != v.current && r.marked(v1alpha1.ScaleDownDeadlineAnnotation)
	})
	return ((c.paused(v) || c.measuring(v)) && !c.stalled) || c.status.Abort || c.healthy(v) || c.atGate || retaining || v.invalid != nil
}

// progressed reports whether anything has moved the right way since the stored status.
func (c *course) progressed(v *view) bool {
	before, after := &v.ro.Status, &c.status
	// Time under an invalid spec is not the release's fault.
	unhalted := wasHalted(before) && v.refused == "" && v.invalid == nil
	return c.fresh || unhalted || after.UpdatedReplicas != before.UpdatedReplicas ||
		after.Replicas-after.UpdatedReplicas < before.Replicas-before.UpdatedReplicas ||
		after.ReadyReplicas > before.ReadyReplicas || after.AvailableReplicas > before.AvailableReplicas ||
		after.BlueGreen.ActiveSelector != before.BlueGreen.ActiveSelector || after.BlueGreen.PreviewSelector != before.BlueGreen.PreviewSelector ||
		records(after) != records(before) || after.StableRS != before.StableRS || !ptr.Equal(c.stepIndex(v), before.CurrentStepIndex)
}

// healthy reports whether the release is over and every pod is up. Only blue-green may still keep old ones.
func (c *course) healthy(v *view) bool {
	s, want := &c.status, narrow(v.Replicas)
	return c.promoted(v) && (c.promotion == "" || v.trial == nil) && !c.paused(v) && s.UpdatedReplicas == want && s.AvailableReplicas == want &&
		v.trafficIsHome() && (v.blueGreen != nil || s.Replicas == want)
}

// trafficIsHome reports whether all traffic takes the main lane to the current revision.
func (v *view) trafficIsHome() bool {
	return v.main == nil || (v.main.selects(v.current) && (v.trial == nil || v.trial.weight == 0))
}
