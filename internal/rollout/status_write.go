package rollout

import (
	"bytes"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// countsDelay is the longest that new pod counts wait for a write that is made anyway. A ReplicaSet's status
// changes several times for each scale, and the step that follows has to write the Rollout's in any case.
// It is a little over what a step takes on a busy control plane when pods start at once.
const countsDelay = 5 * time.Second

// The messages that only put the counts into words.
const (
	messageUpdating    = "more replicas need to be updated"
	messageStarting    = "updated replicas are still becoming available"
	messageTerminating = "old replicas are pending termination"
)

// writeStatus returns the status write, or nothing if it would say nothing new.
func writeStatus(ro *v1alpha1.Rollout, status v1alpha1.RolloutStatus, events []Event) []Action {
	if sameStatus(&ro.Status, &status) {
		return nil
	}
	after := *ro
	after.Status = status
	why := string(status.Phase)
	if status.Message != "" {
		why += ": " + status.Message
	}
	return []Action{{Verb: UpdateStatus, Before: ro, Object: &after, Why: why, Events: events}}
}

// mayWait reports whether a status can go unwritten, and since when it has: one that has only new counts, of a
// release that is waiting for pods and had just reported progress. A shortage beyond maxUnavailable is news at once.
func (r *statement) mayWait(v *view, waiting wait) (time.Time, bool) {
	stored := &v.ro.Status
	progress := findCondition(stored.Conditions, v1alpha1.RolloutProgressing)
	if progress == nil || waiting.on != OnPods || len(r.events) > 0 || stored.Phase != v1alpha1.RolloutPhaseProgressing ||
		int(r.status.AvailableReplicas) < min(int(stored.AvailableReplicas), v.Floor()) {
		return time.Time{}, false
	}
	// A time in the future comes from another replica's clock.
	recent := func(t, at time.Time) bool { return !at.Before(t) && at.Before(t.Add(countsDelay)) }
	since := earliest(v.countsHeldSince, v.now)
	return since, recent(progress.LastUpdateTime.Time, since) && recent(since, v.now) && !sameStatus(stored, &r.status) && sameButForCounts(stored, r.status)
}

// sameButForCounts reports whether all that is new in next is the counts, the message that words them, the
// note that they have moved, and that they are enough again: the next step is about to undo that.
func sameButForCounts(stored *v1alpha1.RolloutStatus, next v1alpha1.RolloutStatus) bool {
	next.Replicas, next.UpdatedReplicas, next.HPAReplicas = stored.Replicas, stored.UpdatedReplicas, stored.HPAReplicas
	next.ReadyReplicas, next.AvailableReplicas = stored.ReadyReplicas, stored.AvailableReplicas
	if wordsCounts(stored.Message) && wordsCounts(next.Message) {
		next.Message = stored.Message
	}
	next.Conditions = slices.Clone(next.Conditions)
	was, is := findCondition(stored.Conditions, v1alpha1.RolloutProgressing), findCondition(next.Conditions, v1alpha1.RolloutProgressing)
	if is.Reason == reasonUpdated && (was.Reason == reasonUpdated || was.Reason == reasonCreated) {
		*is = *was
	}
	was, is = findCondition(stored.Conditions, v1alpha1.RolloutAvailable), findCondition(next.Conditions, v1alpha1.RolloutAvailable)
	if was != nil && is != nil && is.Status == corev1.ConditionTrue {
		*is = *was
	}
	return sameStatus(stored, &next)
}

func wordsCounts(message string) bool {
	return message == messageUpdating || message == messageStarting || message == messageTerminating
}

// sameStatus is semantic equality without reflection, which would cost more than the rest of a decision.
func sameStatus(a, b *v1alpha1.RolloutStatus) bool {
	return a.Replicas == b.Replicas && a.UpdatedReplicas == b.UpdatedReplicas && a.ReadyReplicas == b.ReadyReplicas &&
		a.AvailableReplicas == b.AvailableReplicas && a.HPAReplicas == b.HPAReplicas && a.Selector == b.Selector &&
		a.Phase == b.Phase && a.Message == b.Message &&
		a.ObservedGeneration == b.ObservedGeneration && a.WorkloadObservedGeneration == b.WorkloadObservedGeneration &&
		a.CurrentPodHash == b.CurrentPodHash && a.CurrentStepHash == b.CurrentStepHash && a.StableRS == b.StableRS &&
		ptr.Equal(a.CurrentStepIndex, b.CurrentStepIndex) && ptr.Equal(a.CollisionCount, b.CollisionCount) &&
		a.Abort == b.Abort && a.AbortedAt.Equal(b.AbortedAt) && a.PromoteFull == b.PromoteFull && a.RestartedAt.Equal(b.RestartedAt) &&
		a.ControllerPause == b.ControllerPause && slices.EqualFunc(a.PauseConditions, b.PauseConditions, samePause) &&
		slices.EqualFunc(a.Conditions, b.Conditions, sameCondition) &&
		sameCanary(&a.Canary, &b.Canary) && sameBlueGreen(&a.BlueGreen, &b.BlueGreen) &&
		ptr.Equal(a.ALB, b.ALB) && slices.Equal(a.ALBs, b.ALBs) && sameDuration(a.Duration, b.Duration)
}

func samePause(a, b v1alpha1.PauseCondition) bool {
	return a.Reason == b.Reason && a.StartTime.Equal(&b.StartTime)
}

func sameCondition(a, b v1alpha1.RolloutCondition) bool {
	return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && a.Message == b.Message &&
		a.LastUpdateTime.Equal(&b.LastUpdateTime) && a.LastTransitionTime.Equal(&b.LastTransitionTime)
}

func sameCanary(a, b *v1alpha1.CanaryStatus) bool {
	return ptr.Equal(a.CurrentStepAnalysisRunStatus, b.CurrentStepAnalysisRunStatus) &&
		ptr.Equal(a.CurrentBackgroundAnalysisRunStatus, b.CurrentBackgroundAnalysisRunStatus) &&
		a.CurrentExperiment == b.CurrentExperiment && a.StablePingPong == b.StablePingPong &&
		sameWeights(a.Weights, b.Weights) && sameOperations(a.StepPluginStatuses, b.StepPluginStatuses)
}

func sameWeights(a, b *v1alpha1.TrafficWeights) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Canary == b.Canary && a.Stable == b.Stable && slices.Equal(a.Additional, b.Additional) && ptr.Equal(a.Verified, b.Verified)
}

func sameOperations(a, b []v1alpha1.StepPluginStatus) bool {
	return slices.EqualFunc(a, b, func(a, b v1alpha1.StepPluginStatus) bool {
		return a.Index == b.Index && a.Name == b.Name && a.Operation == b.Operation && a.Phase == b.Phase && a.Message == b.Message &&
			a.StartedAt.Equal(b.StartedAt) && a.UpdatedAt.Equal(b.UpdatedAt) && a.FinishedAt.Equal(b.FinishedAt) &&
			a.Backoff == b.Backoff && a.Executions == b.Executions && a.Disabled == b.Disabled && bytes.Equal(a.Status, b.Status)
	})
}

func sameBlueGreen(a, b *v1alpha1.BlueGreenStatus) bool {
	return a.PreviewSelector == b.PreviewSelector && a.ActiveSelector == b.ActiveSelector && a.ScaleUpPreviewCheckPoint == b.ScaleUpPreviewCheckPoint &&
		ptr.Equal(a.PrePromotionAnalysisRunStatus, b.PrePromotionAnalysisRunStatus) &&
		ptr.Equal(a.PostPromotionAnalysisRunStatus, b.PostPromotionAnalysisRunStatus)
}

func sameDuration(a, b *v1alpha1.RolloutDurationStatus) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.RolloutStartedAt.Equal(b.RolloutStartedAt) && a.FinishedAt.Equal(b.FinishedAt) && a.ManualPauseStartedAt.Equal(b.ManualPauseStartedAt) &&
		ptr.Equal(a.TotalManualPauseDurationSeconds, b.TotalManualPauseDurationSeconds) && ptr.Equal(a.CompletionStatus, b.CompletionStatus)
}
