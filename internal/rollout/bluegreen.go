package rollout

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// blueGreenGates are what a blue-green release passes, in order, to be promoted.
var blueGreenGates = []gate{userPause, previewUp, evidenceBefore, approval, fullSize, activeMoved, targetsRegistered, evidenceAfter}

func (c *course) walkBlueGreen(v *view) {
	if c.pass(v, blueGreenGates) {
		c.complete(v, "Completed blue-green update")
	}
}

// aimBlueGreen keeps stable whole until the promotion, so that it can take everything back at any time.
func (t *target) aimBlueGreen(v *view, c course) {
	t.pods[v.current], t.pods[t.stable] = v.Replicas, v.Replicas
	t.why = fmt.Sprintf("each color runs all %d replicas", v.Replicas)
	if preview := v.blueGreen.PreviewReplicaCount; preview != nil && !c.pastPreview(v) {
		t.pods[v.current] = max(0, int(*preview))
		t.why = fmt.Sprintf("the preview runs %d of %d replicas", t.pods[v.current], v.Replicas)
	}
	// Once the active Service has moved, lost pods do not move it back. Only an abort does.
	if t.finishing = v.main.selects(v.current); t.finishing || c.cutover {
		t.main = v.current
	}
}

// fastRollback reports whether the current revision is an earlier one whose pods are still being kept.
func (c *course) fastRollback(v *view) bool {
	deadline, kept := v.current.deadline()
	return v.blueGreen != nil && kept && v.now.Before(deadline) && c.isRollback(v) && !c.retried
}

// pastPreview reports whether the current revision has been approved, or needs no approval.
func (c *course) pastPreview(v *view) bool {
	return c.status.BlueGreen.ScaleUpPreviewCheckPoint || c.skipsSteps(v) || v.main.selects(v.current)
}

func previewUp(v *view, c *course) wait {
	// Readiness gates the start of the pause, and not its end.
	if c.pastPreview(v) || c.status.ControllerPause {
		return noWait
	}
	return aim(v, *c).currentLacks(v)
}

// evidenceBefore comes after previewUp, so lost pods delay a run's start and its effect, but never end it.
func evidenceBefore(v *view, c *course) wait {
	if at := c.preSlot(v); at.config != nil && !c.pastPreview(v) {
		return c.verdict(v, at)
	}
	return noWait
}

func evidenceAfter(v *view, c *course) wait {
	if at := c.postSlot(v); at.config != nil && !c.skipsSteps(v) {
		return c.verdict(v, at)
	}
	return noWait
}

// approval is the pause before the switch. controllerPause stays set when it ends, with no pause
// condition, which is how the approval is remembered until the promotion.
func approval(v *view, c *course) wait {
	s, auto := &c.status, ptr.Deref(v.blueGreen.AutoPromotionEnabled, true)
	// An active Service that has never been switched has no revision to protect. One that has merely lost
	// its hash, as to a sync from Git, has.
	unguarded := v.main.open() && s.BlueGreen.ActiveSelector == ""
	switch {
	case s.ControllerPause && len(s.PauseConditions) == 0:
		return noWait
	case c.pastPreview(v), unguarded, auto && v.blueGreen.AutoPromotionSeconds <= 0:
		if c.endPause(v1alpha1.PauseReasonBlueGreenPause); len(s.PauseConditions) > 0 {
			return OnPerson.wait(ForPromote)
		}
		return noWait
	}
	var length *time.Duration
	if auto {
		length = new(seconds(v.blueGreen.AutoPromotionSeconds))
	}
	waiting := c.pause(v, v1alpha1.PauseReasonBlueGreenPause, length)
	s.ControllerPause = true
	return waiting
}

func fullSize(v *view, c *course) wait {
	// The checkpoint stands for gates that were passed. A right to skip them can lapse before the switch (G6).
	s := &c.status.BlueGreen
	passed := s.ScaleUpPreviewCheckPoint || !c.skipsSteps(v) || v.main.selects(v.current)
	s.ScaleUpPreviewCheckPoint = passed && v.blueGreen.PreviewReplicaCount != nil
	return aim(v, *c).currentLacks(v)
}

func activeMoved(v *view, c *course) wait {
	if c.cutover = true; v.main.selects(v.current) {
		return noWait
	}
	return OnTraffic.wait("the active Service to move to %s", v.current.name())
}

// observeSelectors records which revisions the two Services select. A hash that has been taken away is
// remembered, for approval's sake.
func observeSelectors(v *view, status *v1alpha1.BlueGreenStatus) {
	if !v.main.open() {
		// A release that went past its preview for want of a revision to protect has one now.
		pauses := !ptr.Deref(v.blueGreen.AutoPromotionEnabled, true) || v.blueGreen.AutoPromotionSeconds > 0
		if status.ActiveSelector == "" && pauses && !v.ro.Status.ControllerPause && !v.main.selects(v.current) {
			status.ScaleUpPreviewCheckPoint = false
		}
		status.ActiveSelector = v.main.hashes[0]
	}
	status.PreviewSelector = ""
	if preview := findService(v.services, v.updateService); preview != nil {
		status.PreviewSelector = preview.Spec.Selector[v1alpha1.HashLabel]
	}
}
