package view

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func describeSteps(ro *v1alpha1.Rollout) (steps []Step) {
	weight := int32(0)
	for i, step := range stepsOf(ro) {
		weight = ptr.Deref(step.SetWeight, weight)
		state := StepPending
		switch at := stepOf(ro); {
		case ro.Status.Abort:
		case i < at:
			state = StepDone
		case i == at:
			state = StepCurrent
		}
		steps = append(steps, Step{
			Index: int32(i), Kind: strings.Join(keysOf(&step), ","), Description: describeStep(&step), State: state,
			Weight: weight,
		})
	}
	return steps
}

func describeStep(step *v1alpha1.CanaryStep) string {
	var names []string
	switch scale := step.SetCanaryScale; {
	case step.SetWeight != nil:
		return fmt.Sprintf("set the weight to %d", *step.SetWeight)
	case step.Pause != nil && step.Pause.Duration == nil:
		return "pause until promoted"
	case step.Pause != nil:
		length := step.Pause.Duration.String()
		if intstr.Parse(length).Type == intstr.Int {
			length += "s"
		}
		return "pause for " + length
	case step.Analysis != nil:
		for _, template := range step.Analysis.Templates {
			names = append(names, template.TemplateName)
		}
		return sentence("analysis", strings.Join(names, ", "))
	case step.Experiment != nil:
		for _, template := range step.Experiment.Templates {
			names = append(names, template.Name)
		}
		return sentence("experiment", strings.Join(names, ", "))
	case scale != nil && scale.MatchTrafficWeight:
		return "scale the canary with its weight"
	case scale != nil && scale.Replicas != nil:
		return fmt.Sprintf("scale the canary to %d", *scale.Replicas)
	case scale != nil:
		return fmt.Sprintf("scale the canary as for weight %d", ptr.Deref(scale.Weight, 0))
	case step.Plugin != nil:
		return "plugin: " + step.Plugin.Name
	}
	return rollout.DescribeStep(step)
}
