package rollout

import (
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// refusalRetry is how often a refused ReplicaSet is tried again. No watch tells when a quota has room.
const refusalRetry = 10 * time.Second

// obstacle returns the condition that keeps a Rollout from being managed at all, or nil.
func obstacle(s Snapshot) *condition {
	ro := s.Rollout
	invalid := func(cause string) *condition { return invalidSpec(ro, cause) }
	if s.Undecodable != nil {
		return invalid(s.Undecodable.Error())
	}
	if err := workloadFault(s); err != nil {
		return invalid(err.Error())
	}
	if errs := validateFields(&ro.Spec); len(errs) > 0 {
		return invalid(errs[0].Error())
	}
	if errs := validateServices(ro, s.Services); len(errs) > 0 {
		return invalid(errs[0].Error())
	}
	if s.RouterError != nil {
		return invalid(s.RouterError.Error())
	}
	if s.Admission != nil && s.Admission.Invalid != "" {
		return invalid(s.Admission.Invalid)
	}
	return nil
}

func invalidSpec(ro *v1alpha1.Rollout, cause string) *condition {
	return &condition{v1alpha1.InvalidSpec, corev1.ConditionTrue, reasonInvalidSpec, fmt.Sprintf("The Rollout %q is invalid: %s", ro.Name, cause)}
}

// refusal is the Progressing condition of a Rollout whose new ReplicaSet cannot be created.
func refusal(v *view) condition {
	return condition{v1alpha1.RolloutProgressing, corev1.ConditionFalse, reasonCreateError,
		fmt.Sprintf("Failed to create new replica set %q: %s", v.current.name(), v.refused)}
}

// halt reports the obstacle and touches nothing else: pods, steps and commands stay as they are.
func halt(s Snapshot, now time.Time, why condition) Plan {
	ro := s.Rollout
	status := *ro.Status.DeepCopy()
	status.ObservedGeneration = generationOf(ro)
	// Argo CD shows no phase while these two differ.
	status.WorkloadObservedGeneration = ro.Annotations[v1alpha1.WorkloadGenerationAnnotation]
	status.Conditions = withCondition(withoutObstacles(status.Conditions, why.kind), why, now)
	status.Phase, status.Message = v1alpha1.RolloutPhaseDegraded, why.reason+": "+why.message
	if why.kind == v1alpha1.InvalidSpec && abortIsHeld(s) {
		status.Message += ". The abort cannot go on until that is put right"
	}

	plan := Plan{Waiting: why.message, WaitingOn: OnPerson}
	events := firstSight(ro)
	if why.reason == reasonCreateError {
		status.Phase = v1alpha1.RolloutPhaseProgressing
		plan.WaitingOn, plan.WakeAt = OnPods, now.Add(refusalRetry)
		events = append(events, Event{Warning: true, Reason: why.reason, Message: why.message})
	}
	plan.Actions = writeStatus(ro, status, events)
	return plan
}

// withoutObstacles drops the marks of an earlier halt, except one of the given type.
func withoutObstacles(conditions []v1alpha1.RolloutCondition, keep v1alpha1.RolloutConditionType) []v1alpha1.RolloutCondition {
	for _, kind := range []v1alpha1.RolloutConditionType{v1alpha1.InvalidSpec, v1alpha1.RolloutUnsupported} {
		if kind != keep {
			conditions = withoutCondition(conditions, kind)
		}
	}
	return conditions
}

// wasHalted reports whether the status comes from halt, which observes a generation without looking
// for its ReplicaSet.
func wasHalted(status *v1alpha1.RolloutStatus) bool {
	return findCondition(status.Conditions, v1alpha1.InvalidSpec) != nil ||
		hasReason(status.Conditions, v1alpha1.RolloutProgressing, reasonCreateError)
}

func generationOf(ro *v1alpha1.Rollout) string { return strconv.FormatInt(ro.Generation, 10) }
