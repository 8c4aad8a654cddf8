package rollout

import (
	"math"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// duration times the latest release: when it began, how long people kept it waiting, and how it ended.
func duration(v *view, c course) *v1alpha1.RolloutDurationStatus {
	d, now := c.status.Duration, v.stamp()
	stillAborted := c.status.Abort && v.ro.Status.AbortedAt != nil
	if (c.fresh && !stillAborted) || c.retried {
		interrupts := d != nil && d.FinishedAt == nil
		d = &v1alpha1.RolloutDurationStatus{RolloutStartedAt: &now}
		// Going back counts as a rollback only if it cuts a release short, which is known only now.
		switch {
		case c.promoted(v) && c.promotion == "":
			// A return to the stable template. It ends when the pods are back.
			d.CompletionStatus = ptr.To(v1alpha1.CompletionStatusFastRolledBack)
		case !interrupts || v.current.planned || !c.isRollback(v):
		case c.skipsSteps(v):
			d.CompletionStatus = ptr.To(v1alpha1.CompletionStatusFastRolledBack)
		default:
			d.CompletionStatus = ptr.To(v1alpha1.CompletionStatusRolledBack)
		}
	}
	if d == nil || d.FinishedAt != nil {
		return d
	}

	switch {
	case c.status.Abort:
		d.CompletionStatus, d.FinishedAt = ptr.To(v1alpha1.CompletionStatusAborted), &now
	case c.promotion != "" && d.CompletionStatus == nil:
		d.CompletionStatus = ptr.To(c.promotion)
	}
	if c.promoted(v) && v.current.serving() >= v.enough(v.Replicas) {
		d.FinishedAt = &now
	}

	switch manual := d.FinishedAt == nil && c.waitsForPerson(v); {
	case manual && d.ManualPauseStartedAt == nil:
		d.ManualPauseStartedAt = &now
	case !manual && d.ManualPauseStartedAt != nil:
		waited := max(0, now.Unix()-d.ManualPauseStartedAt.Unix())
		d.TotalManualPauseDurationSeconds = ptr.To(min(ptr.Deref(d.TotalManualPauseDurationSeconds, 0), math.MaxInt64-waited) + waited)
		d.ManualPauseStartedAt = nil
	}
	return d
}

// waitsForPerson reports whether the release is paused with no timer to end that.
func (c *course) waitsForPerson(v *view) bool { return c.paused(v) && c.wakeAt.IsZero() && !c.stalled }
