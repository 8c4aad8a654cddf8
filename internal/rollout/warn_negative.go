package rollout

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// negatives warns of the counts and delays that are below 0 in a spec that Argo Rollouts accepts.
func negatives(spec *v1alpha1.RolloutSpec) (out []string) {
	note := func(parent *field.Path, name string, value *int32, effect string) {
		if value != nil && *value < 0 {
			out = append(out, fmt.Sprintf("%s.%s: %d is negative, so %s", parent, name, *value, effect))
		}
	}
	const zero = "it counts as 0"
	delays := func(strategy *field.Path, scaleDown, abort, limit *int32) {
		note(strategy, "scaleDownDelaySeconds", scaleDown, zero)
		note(strategy, "abortScaleDownDelaySeconds", abort, "an aborted revision is not kept")
		note(strategy, "scaleDownDelayRevisionLimit", limit, zero)
	}

	if history := spec.Analysis; history != nil {
		note(specPath, "analysis.successfulRunHistoryLimit", history.SuccessfulRunHistoryLimit, zero)
		note(specPath, "analysis.unsuccessfulRunHistoryLimit", history.UnsuccessfulRunHistoryLimit, zero)
	}
	if window := spec.RollbackWindow; window != nil {
		note(specPath, "rollbackWindow.revisions", &window.Revisions, zero)
	}
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		delays(blueGreenPath, blueGreen.ScaleDownDelaySeconds, blueGreen.AbortScaleDownDelaySeconds, blueGreen.ScaleDownDelayRevisionLimit)
		note(blueGreenPath, "previewReplicaCount", blueGreen.PreviewReplicaCount, zero)
		note(blueGreenPath, "autoPromotionSeconds", &blueGreen.AutoPromotionSeconds, zero)
		return out
	}

	canary := spec.Strategy.Canary
	if canary.TrafficRouting != nil {
		delays(canaryPath, canary.ScaleDownDelaySeconds, canary.AbortScaleDownDelaySeconds, canary.ScaleDownDelayRevisionLimit)
		note(canaryPath, "minPodsPerReplicaSet", canary.MinPodsPerReplicaSet, zero)
	}
	if threshold := canary.ReplicaProgressThreshold; threshold != nil {
		note(canaryPath, "replicaProgressThreshold.value", &threshold.Value, zero)
	}
	if background := canary.Analysis; background != nil {
		note(canaryPath, "analysis.startingStep", background.StartingStep, zero)
	}
	for i, step := range canary.Steps {
		if scale := step.SetCanaryScale; scale != nil {
			path := canaryPath.Child("steps").Index(i).Child("setCanaryScale")
			note(path, "replicas", scale.Replicas, zero)
			note(path, "weight", scale.Weight, zero)
			note(path, "minReplicas", scale.MinReplicas, zero)
		}
		if experiment := step.Experiment; experiment != nil {
			path := canaryPath.Child("steps").Index(i).Child("experiment")
			note(path, "scaleDownDelaySeconds", experiment.ScaleDownDelaySeconds, zero)
			for j, template := range experiment.Templates {
				note(path.Child("templates").Index(j), "weight", template.Weight, zero)
				note(path.Child("templates").Index(j), "replicas", template.Replicas, "the API server refuses its ReplicaSet, which aborts the release")
			}
		}
	}
	return out
}
