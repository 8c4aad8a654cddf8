package view

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// Summarize describes a Rollout from that object alone. Of its pod template it reads only the images.
func Summarize(ro *v1alpha1.Rollout, now time.Time) Summary {
	status := &ro.Status
	s := Summary{
		Namespace: ro.Namespace, Name: ro.Name, Created: ro.CreationTimestamp.UTC(),
		Phase: cmp.Or(status.Phase, v1alpha1.RolloutPhaseProgressing), Message: status.Message, Aborted: status.Abort,
		Revision: revisionOf(ro), PodHash: status.CurrentPodHash,
		Replicas: Replicas{
			Desired: ptr.Deref(ro.Spec.Replicas, 1), Current: status.Replicas, Updated: status.UpdatedReplicas,
			Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
		},
		Images:  imagesOf(&ro.Spec.Template.Spec),
		Waiting: waitingByStatus(ro, now),
	}
	if behind := unseen(ro); behind != nil {
		s.Phase, s.Message = v1alpha1.RolloutPhaseProgressing, behind.message
	}
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		s.Strategy, s.Weight, s.StepCount = Canary, weightOf(ro), int32(len(canary.Steps))
		if s.StepCount > 0 {
			s.StepIndex = new(int32(stepOf(ro)))
		}
	} else if ro.Spec.Strategy.BlueGreen != nil {
		s.Strategy = BlueGreen
	}
	return s
}

func weightOf(ro *v1alpha1.Rollout) *Weight {
	canary, status := ro.Spec.Strategy.Canary, &ro.Status
	w := &Weight{Max: int32(router.MaxWeight(canary))}
	if !status.Abort {
		w.Set = int32(rollout.WeightAt(canary, stepOf(ro)))
	}
	switch {
	case promoted(ro) && (routed(ro) || status.Replicas == status.UpdatedReplicas):
		w.Actual = new(w.Max)
	case routed(ro):
		w.Actual = new(int32(max(0, min(routedWeights(ro)[status.CurrentPodHash], int64(w.Max)))))
	case status.UpdatedReplicas == 0 || status.AvailableReplicas == status.Replicas:
		w.Actual = new(int32(max(0, min(percent(int64(status.UpdatedReplicas), int64(status.Replicas)), 100))))
	}
	return w
}

// routedWeights is the split that the status reports, by pod-template hash.
func routedWeights(ro *v1alpha1.Rollout) map[string]int64 {
	status := &ro.Status
	split := status.Canary.Weights
	if split == nil {
		return map[string]int64{status.StableRS: int64(router.MaxWeight(ro.Spec.Strategy.Canary))}
	}
	weights := map[string]int64{cmp.Or(split.Stable.PodTemplateHash, status.StableRS): int64(split.Stable.Weight)}
	weights[cmp.Or(split.Canary.PodTemplateHash, status.CurrentPodHash)] += int64(split.Canary.Weight)
	for _, extra := range split.Additional {
		if extra.PodTemplateHash != "" {
			weights[extra.PodTemplateHash] += int64(extra.Weight)
		}
	}
	return weights
}

func percent(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part*1000/whole) / 10
}

func promoted(ro *v1alpha1.Rollout) bool {
	return ro.Status.StableRS != "" && ro.Status.StableRS == ro.Status.CurrentPodHash
}

func routed(ro *v1alpha1.Rollout) bool {
	return ro.Spec.Strategy.Canary != nil && ro.Spec.Strategy.Canary.TrafficRouting != nil
}

func stepsOf(ro *v1alpha1.Rollout) []v1alpha1.CanaryStep {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return canary.Steps
	}
	return nil
}

// stepOf keeps the index within the steps: any client may write it, and the steps may have been edited.
func stepOf(ro *v1alpha1.Rollout) int {
	return min(max(0, int(ptr.Deref(ro.Status.CurrentStepIndex, 0))), len(stepsOf(ro)))
}

func revisionOf(object metav1.Object) int64 {
	number, _ := strconv.ParseInt(object.GetAnnotations()[v1alpha1.RevisionAnnotation], 10, 64)
	return number
}

func imagesOf(pod *corev1.PodSpec) (images []string) {
	for i := range pod.Containers {
		if image := pod.Containers[i].Image; !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	return images
}

func timeOf(t *metav1.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}
