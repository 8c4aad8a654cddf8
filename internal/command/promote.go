package command

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Reach is how far a promotion goes.
type Reach int

const (
	// Next ends a pause, or else skips the current step.
	Next Reach = iota
	// Full skips all remaining steps, pauses and analysis.
	Full
	// SkipStep only raises the step index by one.
	SkipStep
	// SkipAllSteps only sets the step index to the end.
	SkipAllSteps
)

// Expect is what the person saw when they decided. A field that is not set is not checked.
type Expect struct {
	// StepIndex is status.currentStepIndex.
	StepIndex *int32 `json:"stepIndex,omitempty"`
	// PodHash is status.currentPodHash.
	PodHash string `json:"podHash,omitempty"`
}

// conflicts outlasts a controller that is busy writing the status.
var conflicts = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.4, Jitter: 0.5}

// Promote approves the release as it stands, and also ends spec.paused. It fails with ErrChanged if the
// release is not as expected, or reaches another step or revision before the write lands.
func (c *Client) Promote(ctx context.Context, key types.NamespacedName, reach Reach, expect Expect) (Result, error) {
	seen, err := c.rollout(ctx, key)
	if err != nil {
		return Result{}, err
	}
	ro, err := c.catchUp(ctx, seen)
	if err != nil {
		return Result{}, err
	}
	if reach == Full {
		// It is meant for the spec that was there when the command was given, at whichever step.
		expect.StepIndex = nil
		if ro.Generation == seen.Generation {
			seen = ro
		}
	}

	var result Result
	var p promotion
	attempts := 0
	err = retry.RetryOnConflict(conflicts, func() (err error) {
		if attempts++; attempts > 1 {
			if ro, err = c.rollout(ctx, key); err != nil {
				return err
			}
		}
		if err := unchanged(seen.Rollout, ro.Rollout, reach, expect); err != nil {
			return err
		}
		if p, err = planPromotion(ro.Rollout, reach); err != nil || p.status == nil {
			result = Result{Object: ro.raw}
			return err
		}
		result, err = c.merge(ctx, Rollouts, key, fields{"metadata": fields{"resourceVersion": ro.ResourceVersion}, "status": p.status}, "status")
		return err
	})
	if err == nil && p.resume {
		result, err = c.merge(ctx, Rollouts, key, fields{"spec": fields{"paused": false}})
	}
	if result.Note = p.note; behind(ro.Rollout) {
		result.Note = behindNote
	}
	return result, err
}

// unchanged checks that promoting ro approves no more than promoting seen would have.
func unchanged(seen, ro *v1alpha1.Rollout, reach Reach, expect Expect) error {
	was, is := &seen.Status, &ro.Status
	index := ptr.Deref(is.CurrentStepIndex, 0)
	changed := func(format string, args ...any) error {
		return fmt.Errorf("%w, so rollout '%s' was not promoted: %s", ErrChanged, ro.Name, fmt.Sprintf(format, args...))
	}
	switch {
	case seen.UID != ro.UID:
		return changed("it was deleted and created again")
	case was.CurrentPodHash != is.CurrentPodHash, expect.PodHash != "" && expect.PodHash != is.CurrentPodHash:
		return changed("it now releases another revision, %s", is.CurrentPodHash)
	case is.Abort && !was.Abort:
		return changed("it has been aborted")
	case reach == Full:
		return nil
	case was.CurrentStepHash != is.CurrentStepHash:
		return changed("its steps have been changed")
	case ptr.Deref(was.CurrentStepIndex, 0) != index, ptr.Deref(expect.StepIndex, index) != index:
		return changed("it is now at step %d/%d", index, stepCount(ro))
	}
	for _, pause := range is.PauseConditions {
		known := slices.ContainsFunc(was.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == pause.Reason })
		if !known && pause.Reason != v1alpha1.PauseReasonCanaryPauseStep {
			return changed("it has paused for another reason, %s", pause.Reason)
		}
	}
	return nil
}

// promotion is what a promote writes.
type promotion struct {
	status fields // Nil if the status stays.
	resume bool   // Whether spec.paused is cleared.
	note   string
}

func planPromotion(ro *v1alpha1.Rollout, reach Reach) (promotion, error) {
	s, steps := &ro.Status, stepCount(ro)
	next := min(max(0, ptr.Deref(s.CurrentStepIndex, 0)), steps-1) + 1
	if reach == SkipStep || reach == SkipAllSteps {
		if steps == 0 {
			return promotion{}, refuse("rollout '%s' has no canary steps to skip", ro.Name)
		}
		if reach == SkipAllSteps {
			next = steps
		}
		return promotion{status: fields{"currentStepIndex": next}}, nil
	}

	p, run := promotion{resume: ro.Spec.Paused}, s.Canary.CurrentStepAnalysisRunStatus
	switch {
	case reach == Full && s.CurrentPodHash != s.StableRS:
		p.status = fields{"promoteFull": true}
	case reach == Full, promoted(ro) && len(s.PauseConditions) == 0:
		if !p.resume {
			p.note = "no release is in progress, so there is nothing to promote"
		}
	case s.Abort:
		// A raised index would skip a step of the retry.
		p.note = "the release is aborted, and stays so until a retry or a full promotion"
	case len(s.PauseConditions) > 0 && s.ControllerPause && run != nil && run.Status == v1alpha1.AnalysisPhaseInconclusive:
		p.status = fields{"pauseConditions": nil, "controllerPause": false, "currentStepIndex": next}
	case len(s.PauseConditions) > 0:
		p.status = fields{"pauseConditions": nil}
	case steps > 0:
		p.status = fields{"pauseConditions": nil, "currentStepIndex": next}
	case !p.resume:
		p.note = "the release is not paused and has no step to skip, so nothing was changed"
	}
	return p, nil
}

func promoted(ro *v1alpha1.Rollout) bool {
	return ro.Status.StableRS != "" && ro.Status.StableRS == ro.Status.CurrentPodHash
}

func stepCount(ro *v1alpha1.Rollout) int32 {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return int32(len(canary.Steps))
	}
	return 0
}
