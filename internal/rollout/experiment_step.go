package rollout

import (
	"cmp"
	"fmt"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// experimentStep is the current step if it is an experiment, or nil.
func (c *course) experimentStep(v *view) *v1alpha1.RolloutExperimentStep {
	if c.step == len(v.steps) {
		return nil
	}
	return v.steps[c.step].Experiment
}

func (c *course) forgetExperiment() { c.experiment, c.status.Canary.CurrentExperiment = nil, "" }

// takeExperiment is takeVerdicts for the experiment that the status names.
func (c *course) takeExperiment(v *view) {
	name, stored := c.status.Canary.CurrentExperiment, &v.ro.Status
	experiment, exists := byName(v.allExperiments, name)
	resumed := stored.ControllerPause && len(stored.PauseConditions) == 0
	switch {
	case c.experimentStep(v) == nil || !v.isNameFor(name, c.stepSuffix(), experimentSeparator):
		c.forgetExperiment()
	case !exists:
	case !controlledBy(experiment, v.ro), analysis.Cancelled(experiment), resumed && experiment.Status.Phase == v1alpha1.AnalysisPhaseInconclusive:
		c.forgetExperiment()
	default:
		c.experiment = experiment
	}
	if phase := c.experimentPhase(); isFailure(phase) {
		c.abortCause = cmp.Or(c.abortCause, withDetail(fmt.Sprintf("Experiment %s ended %s", name, phase), experiment.Status.Message))
	}
	if name != "" {
		c.pauseWhile(v, v1alpha1.PauseReasonInconclusiveExperiment, c.experimentPhase() == v1alpha1.AnalysisPhaseInconclusive)
	}
}

func (c *course) experimentPhase() v1alpha1.AnalysisPhase {
	if c.experiment == nil {
		return v1alpha1.AnalysisPhasePending
	}
	return c.experiment.Status.Phase
}

// experimentVerdict is the gate of an experiment step.
func (c *course) experimentVerdict(v *view) wait {
	name := &c.status.Canary.CurrentExperiment
	if *name == "" {
		if _, err := c.experimentSpec(v); err != nil {
			return c.holdAtGate(OnPerson.wait(ForSpecChange+", since the experiment cannot start: %v", err))
		}
		*name = freeName(v.allExperiments, v.nameFor(c.stepSuffix()), experimentSeparator)
	}
	// No deadline ends the two waits that are spelt out.
	if c.experimentPhase() != v1alpha1.AnalysisPhaseSuccessful {
		if c.experiment != nil {
			for _, condition := range c.experiment.Status.Conditions {
				if condition.Type == v1alpha1.InvalidExperimentSpec {
					return c.holdAtGate(OnPerson.wait(ForSpecChange+": %s", condition.Message))
				}
			}
		}
		return OnExperiment.wait("Experiment %s to finish", *name)
	}
	lack := experimentTrafficLacks(v, c)
	if lack != noWait && c.stable.serving() < v.Replicas {
		return c.holdAtGate(lack)
	}
	return lack
}

// experimentSpec is what the current step's experiment would run.
func (c *course) experimentSpec(v *view) (v1alpha1.ExperimentSpec, error) {
	step := c.experimentStep(v).DeepCopy()
	spec := v1alpha1.ExperimentSpec{
		Duration:                step.Duration,
		ProgressDeadlineSeconds: v.ro.Spec.ProgressDeadlineSeconds,
		ScaleDownDelaySeconds:   step.ScaleDownDelaySeconds,
		DryRun:                  step.DryRun,
		AnalysisRunMetadata:     step.AnalysisRunMetadata,
	}
	for _, t := range step.Templates {
		source := map[v1alpha1.ReplicaSetSpecRef]*revision{v1alpha1.CanarySpecRef: v.current, v1alpha1.StableSpecRef: c.stable}[t.SpecRef]
		if source == nil {
			return spec, fmt.Errorf("the specRef of template %q is %q, but must be stable or canary", t.Name, t.SpecRef)
		}
		spec.Templates = append(spec.Templates, experimentTemplate(t, source))
	}
	for _, a := range step.Analyses {
		args, err := v.arguments(a.Args, v.fieldValue)
		if err != nil {
			return spec, fmt.Errorf("analysis %q: %w", a.Name, err)
		}
		spec.Analyses = append(spec.Analyses, v1alpha1.ExperimentAnalysisTemplateRef{
			Name: a.Name, TemplateName: a.TemplateName, ClusterScope: a.ClusterScope, Args: args, RequiredForCompletion: a.RequiredForCompletion,
		})
	}
	return spec, nil
}

func experimentTemplate(t v1alpha1.RolloutExperimentTemplate, source *revision) v1alpha1.TemplateSpec {
	rs := source.rs.Spec.DeepCopy()
	rs.Template.Labels, rs.Template.Annotations = merged(rs.Template.Labels, t.Metadata.Labels), merged(rs.Template.Annotations, t.Metadata.Annotations)
	rs.Selector.MatchLabels = merged(rs.Selector.MatchLabels, t.Metadata.Labels)
	if t.Service == nil && t.Weight != nil {
		t.Service = &v1alpha1.TemplateService{}
	}
	return v1alpha1.TemplateSpec{
		Name: t.Name, Replicas: t.Replicas, MinReadySeconds: rs.MinReadySeconds,
		Selector: cmp.Or(t.Selector, rs.Selector), Template: rs.Template, Service: t.Service,
	}
}
