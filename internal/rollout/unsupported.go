package rollout

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// unmanageable returns a field without which no pod can be placed safely and that this release does
// not act on, or nil.
func unmanageable(spec *v1alpha1.RolloutSpec) *field.Path {
	switch {
	case spec.WorkloadRef != nil:
		return specPath.Child("workloadRef")
	case spec.Strategy.BlueGreen != nil:
		return blueGreenPath
	case spec.Strategy.Canary.TrafficRouting != nil:
		return canaryPath.Child("trafficRouting")
	}
	return nil
}

// unsupported lists the other fields that this release does not act on, each with what happens instead.
func unsupported(spec *v1alpha1.RolloutSpec) []string {
	var out []string
	if spec.DisruptionBudget != nil {
		out = append(out, "spec.disruptionBudget: no PodDisruptionBudget is created")
	}
	if spec.Analysis != nil {
		out = append(out, "spec.analysis: no AnalysisRun is cleaned up")
	}
	canary := spec.Strategy.Canary
	if canary.Analysis != nil {
		out = append(out, canaryPath.Child("analysis").String()+": nothing is measured, so from its starting step on a release moves only when promoted by hand")
	}
	for i := range canary.Steps {
		if kind := unsupportedGate(&canary.Steps[i]); kind != "" {
			out = append(out, canaryPath.Child("steps").Index(i).Child(kind).String()+": the step is not run, and waits to be promoted by hand")
		}
	}
	return out
}

// unsupportedGate names the kind of a step that cannot be run. Such a step never passes by itself (G6).
func unsupportedGate(step *v1alpha1.CanaryStep) string {
	switch {
	case step.Analysis != nil:
		return "analysis"
	case step.Experiment != nil:
		return "experiment"
	case step.Plugin != nil:
		return "plugin"
	}
	return ""
}
