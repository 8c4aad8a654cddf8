package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const (
	// overdue is how long a controller may take before the view doubts that one is running. A fail-over is quicker.
	overdue = 15 * time.Second
)

// news is something that a person has written and the controller has not yet answered.
type news struct {
	// message stands in for the status's own, which is out of date.
	message string
	task    string
}

// withWorkloadGeneration brings the annotation up to date. Only the controller writes it, so by itself it
// would leave a Rollout Healthy whose workload has just been changed.
func withWorkloadGeneration(ro *v1alpha1.Rollout, workload *rollout.Workload) *v1alpha1.Rollout {
	if workload == nil {
		return ro
	}
	ro = ro.DeepCopy()
	metav1.SetMetaDataAnnotation(&ro.ObjectMeta, v1alpha1.WorkloadGenerationAnnotation, strconv.FormatInt(workload.Generation, 10))
	return ro
}

func unseen(ro *v1alpha1.Rollout) *news {
	// Scripts know these words from Argo Rollouts' plugin.
	const unobserved, unpausing = "waiting for rollout spec update to be observed", "waiting for rollout to unpause"
	s := &ro.Status
	// Early releases of Argo Rollouts stored a hash, which says nothing either way.
	observed, err := strconv.ParseInt(s.ObservedGeneration, 10, 64)
	workload := ro.Annotations[v1alpha1.WorkloadGenerationAnnotation]
	switch {
	case s.ObservedGeneration == "":
		return &news{unobserved, "take up this Rollout"}
	case err == nil && observed < ro.Generation:
		return &news{unobserved, fmt.Sprintf("see generation %d of the spec, not %d", ro.Generation, observed)}
	case rollout.Halted(s) != "":
		return nil // Commands stay as they are until the spec is mended.
	case ro.Spec.WorkloadRef != nil && workload != "" && workload != s.WorkloadObservedGeneration:
		return &news{unobserved + " for the reference workload", fmt.Sprintf("see generation %s of %s %s", workload, ro.Spec.WorkloadRef.Kind, ro.Spec.WorkloadRef.Name)}
	case s.Abort && s.AbortedAt == nil:
		return &news{"waiting for the abort to be observed", "act on the abort"}
	case s.PromoteFull && (s.Abort || len(s.PauseConditions) > 0):
		return &news{"waiting for the full promotion to be observed", "act on the full promotion"}
	case !s.Abort && s.AbortedAt != nil:
		return &news{"waiting for the retry to be observed", "act on the retry"}
	case s.Phase == v1alpha1.RolloutPhasePaused && len(s.PauseConditions) == 0 && !ro.Spec.Paused:
		return &news{unpausing, "act on the promote"}
	}
	return nil
}

// standstill is a wait that comes before any decision about the release, or nil.
func standstill(ro *v1alpha1.Rollout, now time.Time) *Waiting {
	if ro.DeletionTimestamp != nil {
		return &Waiting{On: OnController, For: "its deletion to finish", Cause: "Finalizers: " + strings.Join(ro.Finalizers, ", ")}
	}
	if behind := unseen(ro); behind != nil {
		w := &Waiting{On: OnController, For: "the controller to " + behind.task}
		if ro.Status.ObservedGeneration == "" {
			w.Cause = absence(ro.Labels, ro.CreationTimestamp.Time, now)
		}
		return w
	}
	if why := rollout.Halted(&ro.Status); why != "" {
		return &Waiting{On: OnPerson, For: "a change to the spec or to what it names", Cause: why}
	}
	return nil
}

// absence says where to look when a controller has had work since a time that is long past.
func absence(labels map[string]string, since, now time.Time) string {
	if now.Sub(since) < overdue {
		return ""
	}
	if id := labels[v1alpha1.InstanceIDLabel]; id != "" {
		return fmt.Sprintf("It is overdue: check that a controller with --instance-id %s is running", id)
	}
	return "It is overdue: check that a controller is running and watches this namespace"
}

// waitingByStatus is the answer that the Rollout alone allows. Its counts are sums over the revisions.
func waitingByStatus(ro *v1alpha1.Rollout, now time.Time) Waiting {
	if w := standstill(ro, now); w != nil {
		return *w
	}
	s := &ro.Status
	switch {
	case s.Abort:
		return Waiting{On: OnPerson, For: "a retry or a new pod template", Cause: rollout.Hindrance(s)}
	case ro.Spec.Paused:
		return Waiting{On: OnPerson, For: "a promote, since spec.paused is set"}
	case rollout.Withdrawn(s):
		return Waiting{On: OnPods, For: "the canary's pods to return, or a promote", Cause: rollout.Hindrance(s)}
	case len(s.PauseConditions) > 0:
		return pauseWait(ro, now)
	}
	if w := gateWait(ro); w != nil {
		return *w
	}
	if at := ro.Spec.RestartAt; at != nil && !at.Equal(s.RestartedAt) {
		if now.Before(at.Time) && promoted(ro) {
			return Waiting{On: OnTimer, For: "the time of its restart", Until: timeOf(at)}
		} else if !now.Before(at.Time) {
			return Waiting{On: OnPods, For: fmt.Sprintf("the pods from before %s to be replaced", at.UTC().Format(time.RFC3339)), Cause: rollout.Hindrance(s)}
		}
	}
	if s.Phase == v1alpha1.RolloutPhaseHealthy {
		return Waiting{On: OnNothing, For: "nothing: the release is complete"}
	}
	w := moveWait(ro)
	w.Cause = rollout.Hindrance(s)
	return w
}

func pauseWait(ro *v1alpha1.Rollout, now time.Time) Waiting {
	pauses := ro.Status.PauseConditions
	if length, timed := rollout.PauseLength(ro); timed {
		end := pauses[0].StartTime.Add(length).UTC()
		if now.Before(end) {
			return Waiting{On: OnTimer, For: fmt.Sprintf("a pause of %s to end%s", length, atStep(ro)), Until: &end}
		}
		return Waiting{On: OnController, For: fmt.Sprintf("the controller to end a pause of %s%s", length, atStep(ro)), Cause: absence(ro.Labels, end, now)}
	}
	for _, pause := range pauses {
		switch pause.Reason {
		case v1alpha1.PauseReasonInconclusiveAnalysis:
			return Waiting{On: OnPerson, For: "a promote or an abort" + atStep(ro), Cause: "An analysis was inconclusive"}
		case v1alpha1.PauseReasonInconclusiveExperiment:
			return Waiting{On: OnPerson, For: "a promote or an abort" + atStep(ro), Cause: "An experiment was inconclusive"}
		}
	}
	if blueGreen := ro.Spec.Strategy.BlueGreen; blueGreen != nil {
		return Waiting{On: OnPerson, For: fmt.Sprintf("a promote, to switch Service %s to revision %d", blueGreen.ActiveService, revisionOf(ro))}
	}
	return Waiting{On: OnPerson, For: "a promote" + atStep(ro)}
}

// atStep counts from 1, as events do.
func atStep(ro *v1alpha1.Rollout) string {
	if step, count := stepOf(ro), len(stepsOf(ro)); step < count {
		return fmt.Sprintf(" (step %d of %d)", step+1, count)
	}
	return ""
}

// gateWait is the run or the experiment that holds the release, or nil.
func gateWait(ro *v1alpha1.Rollout) *Waiting {
	s := &ro.Status
	if promoted(ro) {
		return nil
	}
	if on, text, ok := rollout.SpelledOut(s); ok {
		return &Waiting{On: on, For: text}
	}
	for _, run := range []*v1alpha1.RolloutAnalysisRunStatus{
		s.Canary.CurrentStepAnalysisRunStatus, s.BlueGreen.PrePromotionAnalysisRunStatus, s.BlueGreen.PostPromotionAnalysisRunStatus,
	} {
		if run != nil && !analysis.Finished(run.Status) {
			return &Waiting{On: OnAnalysis, For: fmt.Sprintf("AnalysisRun %s to finish", run.Name)}
		}
	}
	if name := s.Canary.CurrentExperiment; name != "" {
		return &Waiting{On: OnExperiment, For: fmt.Sprintf("Experiment %s to finish", name)}
	}
	for _, o := range s.Canary.StepPluginStatuses {
		if o.FinishedAt == nil && !o.Disabled && s.CurrentStepIndex != nil && o.Index == *s.CurrentStepIndex {
			return &Waiting{On: OnPlugin, For: fmt.Sprintf("plugin %s to finish", o.Name)}
		}
	}
	return nil
}

// moveWait is for a release that is under way and at no gate.
func moveWait(ro *v1alpha1.Rollout) Waiting {
	s, desired := &ro.Status, int32(rollout.BudgetOf(&ro.Spec).Replicas)
	pods := func(format string, args ...any) Waiting {
		return Waiting{On: OnPods, For: fmt.Sprintf(format, args...)}
	}
	if ro.Spec.Strategy.Canary == nil {
		// Blue-green counts only the active revision's pods as available.
		if !promoted(ro) {
			return pods("the pods of revision %d to be available: %d exist", revisionOf(ro), s.UpdatedReplicas)
		}
		return pods("pods to be available: %d of %d are", s.AvailableReplicas, desired)
	}
	switch w := weightOf(ro); {
	case s.AvailableReplicas < s.Replicas:
		return pods("pods to be available: %d of %d are%s", s.AvailableReplicas, s.Replicas, atStep(ro))
	case w != nil && w.Actual != nil && *w.Actual < w.Set && s.UpdatedReplicas == 0 && s.Replicas > 0:
		return pods("the first pod of revision %d", revisionOf(ro))
	case routed(ro) && *w.Actual != w.Set:
		return Waiting{On: OnTraffic, For: fmt.Sprintf("the weight to go from %d to %d%s", *w.Actual, w.Set, atStep(ro))}
	case s.Canary.Weights != nil && s.Canary.Weights.Verified != nil && !*s.Canary.Weights.Verified:
		return Waiting{On: OnTraffic, For: fmt.Sprintf("the router to confirm weight %d%s", s.Canary.Weights.Canary.Weight, atStep(ro))}
	case stepOf(ro) < len(stepsOf(ro)):
		return pods("the pods for weight %d to be in place: %d of %d are updated%s", w.Set, s.UpdatedReplicas, s.Replicas, atStep(ro))
	case s.UpdatedReplicas < desired:
		return pods("pods to be updated: %d of %d are", s.UpdatedReplicas, desired)
	case routed(ro):
		return Waiting{On: OnTraffic, For: "traffic to move to the stable Service"}
	}
	return pods("old pods to go: %d are left", max(0, s.Replicas-s.UpdatedReplicas))
}
