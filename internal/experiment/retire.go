package experiment

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// retire lets go of everything once the Experiment has ended, and before that of what an earlier attempt left.
func (v view) retire(sets []*set, checks []*check, ended bool) (actions []rollout.Action, wakeAt time.Time) {
	for _, run := range v.Runs {
		needed := !ended && slices.ContainsFunc(checks, func(c *check) bool { return c.run == run })
		if v.owns(run) && !needed && !analysis.Finished(run.Status.Phase) && !run.Spec.Terminate && run.DeletionTimestamp == nil {
			actions = append(actions, cancel(run))
		}
	}

	for _, rs := range v.ReplicaSets {
		// A set that is counting its collisions again after a retry may yet come back to this one.
		needed := !ended && slices.ContainsFunc(sets, func(s *set) bool {
			return s.rs == rs || (s.rs == nil && rs.Annotations[templateAnnotation] == s.spec.Name)
		})
		if !v.owns(rs) || needed || asked(rs) == 0 || rs.DeletionTimestamp != nil {
			continue
		}
		after := rs.DeepCopy()
		deadline, err := time.Parse(time.RFC3339, rs.Annotations[v1alpha1.ScaleDownDeadlineAnnotation])
		if delay := seconds(ptr.Deref(v.ex.Spec.ScaleDownDelaySeconds, 30)); err != nil && delay > 0 {
			deadline = v.now.Add(delay + time.Second - 1).Truncate(time.Second)
			metav1.SetMetaDataAnnotation(&after.ObjectMeta, v1alpha1.ScaleDownDeadlineAnnotation, deadline.UTC().Format(time.RFC3339))
			actions = append(actions, scale(rs, after, asked(rs), fmt.Sprintf("its pods are kept for %s", delay)))
		}
		if v.now.Before(deadline) {
			wakeAt = earliest(wakeAt, deadline)
		} else if !v.exposed() {
			actions = append(actions, scale(rs, after, 0, "the experiment is done with it"))
		}
	}

	for _, service := range v.Services {
		needed := slices.ContainsFunc(sets, func(s *set) bool { return s.status.ServiceName == service.Name })
		if ended {
			needed = v.hasPods(service)
		}
		if v.owns(service) && !needed && !v.exposed() && service.DeletionTimestamp == nil {
			actions = append(actions, rollout.Action{Verb: rollout.Delete, Object: service, Why: "the experiment is done with it"})
		}
	}
	return actions, wakeAt
}

// hasPods reports whether any of the Experiment's pods behind a Service are, or may become, available.
func (v view) hasPods(service *corev1.Service) bool {
	return slices.ContainsFunc(v.ReplicaSets, func(rs *appsv1.ReplicaSet) bool {
		return v.owns(rs) && rs.Labels[v1alpha1.HashLabel] == service.Spec.Selector[v1alpha1.HashLabel] && (asked(rs) > 0 || rs.Status.AvailableReplicas > 0)
	})
}

// cancel ends a run in a way that cannot be taken for a person's approval.
func cancel(run *v1alpha1.AnalysisRun) rollout.Action {
	after := run.DeepCopy()
	after.Spec.Terminate = true
	metav1.SetMetaDataAnnotation(&after.ObjectMeta, v1alpha1.CancelledAnnotation, "true")
	return rollout.Action{Verb: rollout.Update, Before: run, Object: after, Why: "the experiment is done with it",
		Events: []rollout.Event{{Reason: "AnalysisRunTerminating", Message: fmt.Sprintf("Terminating AnalysisRun %s", run.Name)}}}
}
