package plan

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// standIn is the Rollout as the simulator gets it: at one size, and without what needs a real cluster
// but moves no pod.
func (s *subject) standIn(replicas int) (*v1alpha1.Rollout, error) {
	ro := s.ro.DeepCopy()
	spec := &ro.Spec
	spec.Replicas, spec.Paused, spec.RestartAt = new(int32(replicas)), false, nil
	if errs := rollout.Validate(spec); len(errs) > 0 {
		return nil, &fault{errs[0].Field, errs[0].ErrorBody()}
	}

	// A rule may name a metric of a template that is only assumed.
	assumed := len(s.templateSources) < len(s.templates)
	detach := func(a *v1alpha1.RolloutAnalysis) {
		if a == nil {
			return
		}
		if fillFromStatus(a.Args); assumed {
			a.DryRun, a.MeasurementRetention = nil, nil
		}
	}
	// Relabelling would cost a write for each pod.
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		blueGreen.ActiveMetadata, blueGreen.PreviewMetadata = nil, nil
		detach(blueGreen.PrePromotionAnalysis)
		detach(blueGreen.PostPromotionAnalysis)
		return ro, nil
	}
	canary := spec.Strategy.Canary
	canary.StableMetadata, canary.CanaryMetadata = nil, nil
	if canary.Analysis != nil {
		detach(&canary.Analysis.RolloutAnalysis)
	}
	for i, step := range canary.Steps {
		if detach(step.Analysis); step.Experiment == nil {
			continue
		}
		// An API server would refuse the ReplicaSet, and the simulator's does not validate.
		for j, template := range step.Experiment.Templates {
			if ptr.Deref(template.Replicas, 1) < 0 {
				return nil, &fault{fmt.Sprintf("%s.experiment.templates[%d].replicas", stepField(i), j), "must not be negative"}
			}
		}
		for _, a := range step.Experiment.Analyses {
			fillFromStatus(a.Args)
		}
		if assumed {
			step.Experiment.DryRun = nil
		}
	}
	// The decision sees every router through one interface, so the simulator's general route stands for
	// those that it has no route of their own for.
	if r := canary.TrafficRouting; r != nil && (r.ALB != nil || r.SMI != nil || r.Ambassador != nil || r.AppMesh != nil || r.Apisix != nil || len(r.Plugins) > 0) {
		r.ALB, r.SMI, r.Ambassador, r.AppMesh, r.Apisix = nil, nil, nil, nil, nil
		r.Plugins = map[string]json.RawMessage{router.GatewayAPI: json.RawMessage("{}")}
	}
	return ro, nil
}

// fillFromStatus gives a value to the arguments that only a real router would, such as a target group's name.
func fillFromStatus(args []v1alpha1.AnalysisRunArgument) {
	for i, arg := range args {
		if from := ptr.Deref(arg.ValueFrom, v1alpha1.ArgumentValueFrom{}).FieldRef; from != nil && strings.HasPrefix(from.FieldPath, "status.alb") {
			args[i] = v1alpha1.AnalysisRunArgument{Name: arg.Name, Value: "unknown"}
		}
	}
}

// hold is the steps that do what a step does to pods and traffic, and then wait for a person.
func hold(step v1alpha1.CanaryStep) []v1alpha1.CanaryStep {
	wait := v1alpha1.CanaryStep{Pause: &v1alpha1.RolloutPause{}}
	if step.Pause, step.Analysis, step.Experiment, step.Plugin = nil, nil, nil, nil; step == (v1alpha1.CanaryStep{}) {
		return []v1alpha1.CanaryStep{wait}
	}
	return []v1alpha1.CanaryStep{step, wait}
}
