package rollout

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Warnings lists the values of a valid spec that are unlikely to do what their author meant.
func Warnings(spec *v1alpha1.RolloutSpec) []string {
	out := append(workloadWarnings(spec.WorkloadRef), negatives(spec)...)
	warn := func(path *field.Path, format string, args ...any) {
		out = append(out, path.String()+": "+fmt.Sprintf(format, args...))
	}
	amount := func(path *field.Path, value *intstr.IntOrString) {
		if _, err := parseAmount(value); err != nil {
			warn(path, "%v, so it counts as 0", err)
		}
	}
	metadata := func(path *field.Path, metadata *v1alpha1.PodTemplateMetadata) {
		if metadata == nil {
			return
		}
		_, problems := sift(metadata, spec.Selector)
		for _, problem := range problems {
			warn(path, "%s", problem)
		}
	}

	if spec.PodReplacementPolicy == v1alpha1.TerminationComplete && !resolve(spec).capped {
		warn(specPath.Child("podReplacementPolicy"), "has no effect without a ceiling, which only a canary without a router, or with enforceMaxSurge, has")
	}
	for _, use := range analysesOf(spec) {
		switch {
		case len(use.config.Templates) > 0:
		case use.background:
			warn(use.path, "names no template, so nothing is measured")
		default:
			warn(use.path, "names no template, so a release waits there for a person")
		}
	}
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		amount(blueGreenPath.Child("maxUnavailable"), blueGreen.MaxUnavailable)
		metadata(blueGreenPath.Child("previewMetadata"), blueGreen.PreviewMetadata)
		metadata(blueGreenPath.Child("activeMetadata"), blueGreen.ActiveMetadata)
		return out
	}

	canary := spec.Strategy.Canary
	if a := canary.Analysis; a != nil && a.StartingStep != nil && len(canary.Steps) > 0 && int(*a.StartingStep) > len(canary.Steps) {
		warn(canaryPath.Child("analysis", "startingStep"), "is past the last of the %d steps, so nothing is measured", len(canary.Steps))
	}
	for i, step := range canary.Steps {
		if scale := step.SetCanaryScale; scale != nil && scale.MinReplicas != nil && (scale.Weight == nil || scale.Replicas != nil) {
			warn(canaryPath.Child("steps").Index(i).Child("setCanaryScale", "minReplicas"), "has no effect except under weight")
		}
	}
	if routing := canary.TrafficRouting; routing != nil && !namesARouter(routing) {
		warn(routingPath, "names no router, so traffic follows the pods")
	}
	amount(canaryPath.Child("maxSurge"), canary.MaxSurge)
	amount(canaryPath.Child("maxUnavailable"), canary.MaxUnavailable)
	metadata(canaryPath.Child("canaryMetadata"), canary.CanaryMetadata)
	metadata(canaryPath.Child("stableMetadata"), canary.StableMetadata)
	if t := canary.ReplicaProgressThreshold; t != nil && t.Type != v1alpha1.ProgressTypePercentage && t.Type != v1alpha1.ProgressTypePods {
		warn(canaryPath.Child("replicaProgressThreshold", "type"), "%q is neither Percent nor Pods, so all pods must be available", t.Type)
	}
	if canary.TrafficRouting == nil {
		for _, f := range []struct {
			name string
			set  bool
		}{
			{"minPodsPerReplicaSet", canary.MinPodsPerReplicaSet != nil},
			{"abortScaleDownDelaySeconds", canary.AbortScaleDownDelaySeconds != nil},
			{"scaleDownDelayRevisionLimit", canary.ScaleDownDelayRevisionLimit != nil},
			{"drainSeconds", canary.DrainSeconds != nil},
			{"pingPong", canary.PingPong != nil},
		} {
			if f.set {
				warn(canaryPath.Child(f.name), "has no effect without trafficRouting")
			}
		}
	}
	return out
}

func namesARouter(r *v1alpha1.RolloutTrafficRouting) bool {
	return count(r.Nginx != nil, r.Istio != nil, r.Traefik != nil, r.ALB != nil, r.SMI != nil, r.Ambassador != nil,
		r.AppMesh != nil, r.Apisix != nil, len(r.Plugins) > 0) > 0
}
