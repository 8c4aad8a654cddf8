package lint

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// checkSpec asks the controller's or the operator's own validation.
func (o *object) checkSpec() {
	switch typed := o.typed.(type) {
	case *v1alpha1.Rollout:
		o.checkRollout(typed)
	case *v1alpha1.Experiment:
		o.refuse(experiment.Validate(&typed.Spec))
		var templates []string
		for _, t := range typed.Spec.Templates {
			templates = append(templates, t.Name)
		}
		o.checkDuration("spec.duration", typed.Spec.Duration)
		for _, use := range experiment.AnalysisUses(&typed.Spec) {
			o.checkUse(o.foresee(use, typed.Spec.Duration, templates))
		}
	case *v1alpha1.AnalysisRun:
		o.checkRun(&typed.Spec)
	case *v1alpha1.RolloutManager:
		for _, remark := range plan.Review(typed) {
			o.report(errorIf(remark.Invalid), remark.Field, "%s", remark.Message)
		}
	}
}

func errorIf(fatal bool) Severity {
	if fatal {
		return Error
	}
	return Warning
}

func (o *object) checkRollout(ro *v1alpha1.Rollout) {
	ro.Namespace = o.namespace()
	o.refuse(rollout.Validate(&ro.Spec))
	canary := ro.Spec.Strategy.Canary
	if (canary == nil) != (ro.Spec.Strategy.BlueGreen == nil) {
		for _, warning := range rollout.Warnings(&ro.Spec) {
			if field, message, _ := strings.Cut(warning, ": "); !o.damaged || !strings.HasPrefix(message, "names no ") {
				o.report(Warning, field, "%s", message)
			}
		}
	}
	o.checkServices(ro)
	if canary != nil && canary.TrafficRouting != nil {
		o.checkRouting(ro)
	}

	uses, errs := rollout.AnalysisUses(ro)
	o.refuse(errs)
	for i := 0; canary != nil && i < len(canary.Steps); i++ {
		step, field := canary.Steps[i].Experiment, item("spec.strategy.canary.steps", i)+".experiment"
		if step == nil {
			continue
		}
		o.checkDuration(field+".duration", step.Duration)
		var templates []string
		for _, t := range step.Templates {
			templates = append(templates, t.Name)
		}
		for j, use := range uses {
			if strings.HasPrefix(use.Field, field) {
				uses[j] = o.foresee(use, step.Duration, templates)
			}
		}
	}
	for _, use := range uses {
		o.checkUse(use)
	}
}

func (o *object) checkDuration(field string, duration v1alpha1.DurationString) {
	if length, err := time.ParseDuration(string(duration)); length < 0 {
		o.report(Warning, field, "%s is negative, so the experiment does not wait", duration)
	} else if err != nil && duration != "" {
		o.report(Warning, field, "%q is not a duration such as 20m, so the experiment runs until it is terminated", duration)
	}
}

// foresee fills in what an experiment adds to the arguments of its analysis.
func (o *object) foresee(use analysis.Use, duration v1alpha1.DurationString, templates []string) analysis.Use {
	var args []v1alpha1.Argument
	for i, arg := range use.Args {
		filled, err := experiment.Foresee(use.Args[i:i+1], duration, templates)
		if err != nil {
			o.report(Warning, item(use.Field+".args", i)+".value", "%v", err)
			filled = []v1alpha1.Argument{{Name: arg.Name, Value: new(analysis.Unknown)}}
		}
		args = append(args, filled...)
	}
	use.Args = args
	return use
}

func (o *object) checkServices(ro *v1alpha1.Rollout) {
	labels, known := o.podLabels(ro)
	resolved := *ro
	resolved.Spec.Template.Labels = labels
	o.refuse(rollout.ValidateServices(&resolved, func(name string, path *field.Path) *corev1.Service {
		found := o.follow(path.String(), schema.GroupKind{Kind: "Service"}, ro.Namespace, name)
		if found == nil {
			return nil
		}
		service, _ := found.typed.(*corev1.Service)
		if service != nil && !known {
			service = service.DeepCopy()
			service.Spec.Selector = nil
		}
		return service
	}))
}

// podLabels returns the labels of a Rollout's pods, if the input tells them.
func (o *object) podLabels(ro *v1alpha1.Rollout) (labels map[string]string, known bool) {
	ref, own := ro.Spec.WorkloadRef, ro.Spec.Template
	if ref == nil {
		return own.Labels, len(own.Labels) > 0
	}
	resource, valid := rollout.WorkloadResources[ref.Kind]
	if !valid {
		return nil, false
	}
	kind, path := schema.GroupKind{Group: resource.Group, Kind: ref.Kind}, []string{"spec", "template", "metadata", "labels"}
	if ref.Kind == "PodTemplate" {
		path = path[1:]
	}
	workload := o.follow("spec.workloadRef.name", kind, ro.Namespace, ref.Name)
	if workload == nil {
		return nil, false
	}
	labels, known, _ = unstructured.NestedStringMap(workload.Object.Object, path...)
	if known && ro.Spec.Selector != nil {
		resolved := ro.Spec.DeepCopy()
		resolved.WorkloadRef, resolved.Template.Labels = nil, labels
		for _, err := range rollout.Validate(resolved) {
			if err.Field == "spec.template.metadata.labels" {
				o.report(Error, "spec.selector", "does not select the pods of %s, whose labels are %v", workload, err.BadValue)
			}
		}
	}
	return labels, known
}
