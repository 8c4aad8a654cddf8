//go:build linux

package takeover

import (
	"encoding/json"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
)

// spelling picks the form of a hash that a release of Argo Rollouts computes.
type spelling func(identity.Hashes) string

func upTo18(h identity.Hashes) string { return h.Legacy }
func from19(h identity.Hashes) string { return h.Current }

// leftover is where Argo Rollouts had got to with a canary.
type leftover struct {
	// The pods of app:1 and of app:2. Neither a step nor an abort means that app:1 is all there is.
	stable, canary int32
	step           int32
	// pausedFor is how long ago the pause began.
	pausedFor time.Duration
	aborted   bool
}

// plant creates a Rollout and all that Argo Rollouts would have made for it, with no controller running.
func (s *space) plant(ro *v1alpha1.Rollout, spell spelling, at leftover) {
	s.t.Helper()
	strategy, inRelease, revision := ro.Spec.Strategy.Canary, at.step > 0 || at.aborted, "1"
	if inRelease {
		ro.Spec.Template, revision = template(ro.Name, "app:2"), "2"
	}
	ro.Annotations = map[string]string{v1alpha1.RevisionAnnotation: revision}
	s.create(ro)

	stable := s.plantReplicaSet(ro, spell, 1, at.stable)
	total, then := at.stable+at.canary, metav1.NewTime(time.Now().Add(-max(at.pausedFor, time.Minute)))
	status := v1alpha1.RolloutStatus{
		ObservedGeneration: "1", StableRS: stable, CurrentPodHash: stable, Selector: "app=" + ro.Name,
		CurrentStepHash: spell(identity.OfSteps(strategy.Steps)), CurrentStepIndex: new(int32(len(strategy.Steps))),
		Replicas: total, HPAReplicas: total, ReadyReplicas: total, AvailableReplicas: total, UpdatedReplicas: total,
	}
	is := func(kind v1alpha1.RolloutConditionType, value corev1.ConditionStatus, reason, message string) {
		status.Conditions = append(status.Conditions, v1alpha1.RolloutCondition{
			Type: kind, Status: value, Reason: reason, Message: message, LastUpdateTime: then, LastTransitionTime: then,
		})
	}
	is(v1alpha1.RolloutAvailable, corev1.ConditionTrue, "AvailableReason", "Rollout has minimum availability")
	if inRelease {
		status.CurrentPodHash, status.CurrentStepIndex, status.UpdatedReplicas = s.plantReplicaSet(ro, spell, 2, at.canary), &at.step, at.canary
		is(v1alpha1.RolloutCompleted, corev1.ConditionFalse, "RolloutCompleted", "RolloutCompleted")
	}
	switch {
	case at.aborted:
		status.Abort, status.AbortedAt, status.Phase = true, &then, v1alpha1.RolloutPhaseDegraded
		is(v1alpha1.RolloutProgressing, corev1.ConditionFalse, "RolloutAborted", "Rollout aborted update to revision 2")
	case inRelease:
		status.ControllerPause, status.Phase = true, v1alpha1.RolloutPhasePaused
		status.PauseConditions = []v1alpha1.PauseCondition{{Reason: v1alpha1.PauseReasonCanaryPauseStep, StartTime: then}}
		is(v1alpha1.RolloutProgressing, corev1.ConditionUnknown, "RolloutPaused", "Rollout is paused")
		is(v1alpha1.RolloutPaused, corev1.ConditionTrue, "RolloutPaused", "Rollout is paused")
	default:
		status.Phase = v1alpha1.RolloutPhaseHealthy
		is(v1alpha1.RolloutProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable", `ReplicaSet "`+ro.Name+"-"+stable+`" has successfully progressed.`)
		is(v1alpha1.RolloutCompleted, corev1.ConditionTrue, "RolloutCompleted", "RolloutCompleted")
	}
	if strategy.TrafficRouting != nil && strategy.TrafficRouting.Nginx != nil {
		s.plantRouting(ro, &status)
	}
	ro.Status = status
	s.must(s.client.Status().Update(s.t.Context(), ro))
	s.awaitPods(ro.Name, int(total))
}

func (s *space) plantReplicaSet(ro *v1alpha1.Rollout, spell spelling, revision int, size int32) (hash string) {
	s.t.Helper()
	pod := template(ro.Name, "app:"+strconv.Itoa(revision))
	hash = spell(identity.OfTemplate(&pod, nil))
	pod.Labels[v1alpha1.HashLabel] = hash
	s.create(&appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: ro.Name + "-" + hash, Labels: pod.Labels, OwnerReferences: ownedBy(ro),
			Annotations: map[string]string{v1alpha1.RevisionAnnotation: strconv.Itoa(revision), v1alpha1.DesiredReplicasAnnotation: "4"},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: &size, Selector: &metav1.LabelSelector{MatchLabels: pod.Labels}, Template: pod},
	})
	return hash
}

// plantRouting sends the first step's share to the canary.
func (s *space) plantRouting(ro *v1alpha1.Rollout, status *v1alpha1.RolloutStatus) {
	s.t.Helper()
	strategy := ro.Spec.Strategy.Canary
	status.Canary.Weights = &v1alpha1.TrafficWeights{
		Stable: v1alpha1.WeightDestination{Weight: 75, ServiceName: strategy.StableService, PodTemplateHash: status.StableRS},
		Canary: v1alpha1.WeightDestination{Weight: 25, ServiceName: strategy.CanaryService, PodTemplateHash: status.CurrentPodHash},
	}
	for _, side := range []v1alpha1.WeightDestination{status.Canary.Weights.Stable, status.Canary.Weights.Canary} {
		var service corev1.Service
		s.must(s.client.Get(s.t.Context(), client.ObjectKey{Name: side.ServiceName}, &service))
		service.Annotations = map[string]string{v1alpha1.ManagedByAnnotation: ro.Name}
		service.Spec.Selector[v1alpha1.HashLabel] = side.PodTemplateHash
		s.must(s.client.Update(s.t.Context(), &service))
	}
	twin := ingress(canaryIngress(ro.Name), strategy.CanaryService)
	twin.OwnerReferences = ownedBy(ro)
	twin.Annotations = map[string]string{"nginx.ingress.kubernetes.io/canary": "true", weightAnnotation: "25"}
	s.create(twin)
}

func ownedBy(ro *v1alpha1.Rollout) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(ro, v1alpha1.GroupVersion.WithKind("Rollout"))}
}

// withAnalysis adds the kind of step whose hash changed in v1.9.
func (s *space) withAnalysis(ro *v1alpha1.Rollout, provider v1alpha1.MetricProvider) *v1alpha1.Rollout {
	s.create(&v1alpha1.AnalysisTemplate{
		ObjectMeta: metav1.ObjectMeta{Name: ro.Name},
		Spec:       v1alpha1.AnalysisTemplateSpec{Metrics: []v1alpha1.Metric{{Name: "errors", Provider: provider}}},
	})
	c := ro.Spec.Strategy.Canary
	c.Steps = append(c.Steps, v1alpha1.CanaryStep{Analysis: &v1alpha1.RolloutAnalysis{Templates: []v1alpha1.AnalysisTemplateRef{{TemplateName: ro.Name}}}})
	return ro
}

// No release gets as far as measuring with these.
var (
	byWeb    = v1alpha1.MetricProvider{Web: &v1alpha1.WebMetric{URL: "http://127.0.0.1:1"}}
	byPlugin = v1alpha1.MetricProvider{Plugin: map[string]json.RawMessage{"example/metric": []byte(`{}`)}}
)

var (
	atRest  = leftover{stable: 4}
	atPause = leftover{stable: 3, canary: 1, step: manualPause}
	atAbort = leftover{stable: 4, aborted: true}
)
