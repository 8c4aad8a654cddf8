package sim

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// templates are in every story's cluster. All but "endless" end by themselves.
var templates = func() map[string]*v1alpha1.AnalysisTemplateSpec {
	n := func(i int) *intstr.IntOrString { return new(intstr.FromInt(i)) }
	query := func(m v1alpha1.Metric) v1alpha1.Metric {
		m.Provider.Prometheus = &v1alpha1.PrometheusMetric{Address: "http://prometheus.example.com", Query: "up"}
		m.SuccessCondition, m.FailureCondition = "result[0] >= 0.95", "result[0] < 0.4"
		return m
	}
	job := v1alpha1.Metric{Name: "test", Provider: v1alpha1.MetricProvider{Job: &v1alpha1.JobMetric{}}}
	return map[string]*v1alpha1.AnalysisTemplateSpec{
		"once":    {Metrics: []v1alpha1.Metric{query(v1alpha1.Metric{Name: "up", ConsecutiveErrorLimit: n(1)})}},
		"lenient": {Metrics: []v1alpha1.Metric{query(v1alpha1.Metric{Name: "up", Count: n(2), Interval: "3s", FailureLimit: n(2), InconclusiveLimit: n(1)})}},
		"streak":  {Metrics: []v1alpha1.Metric{query(v1alpha1.Metric{Name: "up", Count: n(3), Interval: "2s", FailureLimit: n(-1), ConsecutiveSuccessLimit: n(2)})}},
		"several": {
			Metrics: []v1alpha1.Metric{job, query(v1alpha1.Metric{Name: "late", InitialDelay: "6s"}), query(v1alpha1.Metric{Name: "advice"})},
			DryRun:  []v1alpha1.DryRun{{MetricName: "advice"}},
		},
		"endless": {Metrics: []v1alpha1.Metric{query(v1alpha1.Metric{Name: "up", Interval: "15s", InitialDelay: "4s", FailureLimit: n(1)})}},
	}
}()

var finiteTemplates = []string{"once", "lenient", "streak", "several"}

func applyTemplates(c *Cluster) {
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if c.stored.templates[analysis.Ref{Name: name}] == nil {
			c.ApplyTemplate(analysis.Ref{Name: name}, templates[name])
		}
	}
}

func drawAnalysis(t *rapid.T, names ...string) *v1alpha1.RolloutAnalysis {
	name := rapid.SampledFrom(append(names, finiteTemplates...)).Draw(t, "template")
	return &v1alpha1.RolloutAnalysis{Templates: []v1alpha1.AnalysisTemplateRef{{TemplateName: name}}}
}

func drawExperiment(t *rapid.T, weighted bool) *v1alpha1.RolloutExperimentStep {
	step := &v1alpha1.RolloutExperimentStep{
		Duration:              rapid.SampledFrom([]v1alpha1.DurationString{"8s", "25s"}).Draw(t, "duration"),
		ScaleDownDelaySeconds: maybe[int32](t, "experimentDelay", 0, 0, 3),
	}
	for _, ref := range []v1alpha1.ReplicaSetSpecRef{v1alpha1.CanarySpecRef, v1alpha1.StableSpecRef}[:rapid.IntRange(1, 2).Draw(t, "templates")] {
		template := v1alpha1.RolloutExperimentTemplate{Name: string(ref), SpecRef: ref, Replicas: maybe[int32](t, "size", 2)}
		if weighted {
			template.Weight = maybe[int32](t, "experimentWeight", 5, 20)
		}
		step.Templates = append(step.Templates, template)
	}
	if name := maybe(t, "experimentAnalysis", finiteTemplates...); name != nil {
		step.Analyses = []v1alpha1.RolloutExperimentStepAnalysisTemplateRef{{Name: "check", TemplateName: *name, RequiredForCompletion: flip(t, "required")}}
	}
	return step
}

// gated adds at least one analysis or experiment to each spec.
func gated(specs *rapid.Generator[v1alpha1.RolloutSpec]) *rapid.Generator[v1alpha1.RolloutSpec] {
	return rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
		spec := specs.Draw(t, "spec")
		spec.Analysis = maybe(t, "runHistory", v1alpha1.AnalysisRunStrategy{SuccessfulRunHistoryLimit: new(int32), UnsuccessfulRunHistoryLimit: new(int32)})
		spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
		which := rapid.IntRange(1, 7).Draw(t, "gates")
		if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
			if which%3 != 0 {
				blueGreen.PrePromotionAnalysis = drawAnalysis(t)
			}
			if which%3 != 1 {
				blueGreen.PostPromotionAnalysis = drawAnalysis(t)
			}
			return spec
		}
		canary := spec.Strategy.Canary
		insert := func(step v1alpha1.CanaryStep) {
			canary.Steps = slices.Insert(canary.Steps, len(canary.Steps)-rapid.IntRange(0, len(canary.Steps)).Draw(t, "at"), step)
		}
		if which&1 != 0 {
			insert(v1alpha1.CanaryStep{Analysis: drawAnalysis(t)})
		}
		if routing := canary.TrafficRouting; which&2 != 0 {
			insert(v1alpha1.CanaryStep{Experiment: drawExperiment(t, routing != nil && routing.Nginx == nil)})
		}
		if which&4 != 0 {
			canary.Analysis = &v1alpha1.RolloutAnalysisBackground{RolloutAnalysis: *drawAnalysis(t, "endless", "endless"), StartingStep: maybe[int32](t, "startingStep", 1)}
		}
		return spec
	})
}

// gateBeats are the commands and faults that only a Rollout with analyses or experiments has.
var (
	calmGateBeats = []string{"wait", "answer", "answer", "terminate", "delete", "argocd-resume", "argocd-skip", "crash"}
	gateBeats     = append([]string{"sicken-newest", "mend", "template"}, calmGateBeats...)
)

// gatedStories have the given kinds of beat, or else all. The providers' first answer is chosen as the release begins.
func gatedStories(specs *rapid.Generator[v1alpha1.RolloutSpec], kinds ...string) *rapid.Generator[story] {
	if len(kinds) == 0 {
		kinds = slices.Concat(gateBeats, allBeats, gateBeats)
	}
	plain := stories(gated(specs), kinds)
	return rapid.Custom(func(t *rapid.T) story {
		s := plain.Draw(t, "story")
		answer := beat{Kind: "answer", N: rapid.IntRange(0, len(answers)-1).Draw(t, "answer"), Turns: s.Beats[0].Turns, Seed: s.Beats[0].Seed}
		s.Beats[0].Turns = 0
		s.Beats = slices.Insert(s.Beats, 1, answer)
		return s
	})
}

var answers = []Answer{
	{Reply: Good, Takes: 12 * time.Second}, {Reply: Unreadable}, {Reply: Inconclusive}, {Reply: Bad}, {Reply: Never}, {Reply: Erring},
	{Reply: Good}, {Reply: NoData}, {Reply: NaN}, {Reply: Bad, Takes: 12 * time.Second}, {Reply: Good, Takes: time.Second},
	{Reply: Inconclusive, Takes: 3 * time.Second}, {Reply: Good},
}

func (b beat) performAtGate(c *Cluster) {
	switch b.Kind {
	case "answer":
		c.SetAnswer(imageOf(c.template()), answers[b.N])
	case "sicken-newest":
		for _, p := range c.pods[max(0, len(c.pods)-1-b.N):] {
			if p.image == imageOf(c.template()) {
				c.sicken(p)
			}
		}
	case "terminate":
		if names := c.gateNames(); len(names) > 0 {
			c.Terminate(names[len(names)-1-b.N/4%len(names)])
		}
	case "delete":
		if runs := c.Runs(); len(runs) > 0 {
			c.DeleteRun(runs[len(runs)-1-b.N/4%len(runs)].Name)
		}
	case "argocd-resume":
		c.Resume()
	case "argocd-skip":
		c.Skip()
	case "template":
		// Only what the Rollout itself runs. An Experiment whose template is missing ends in Error, which rightly aborts.
		if name := finiteTemplates[b.N%len(finiteTemplates)]; !hasExperiment(&c.Rollout().Spec) {
			c.ApplyTemplate(analysis.Ref{Name: name}, nil)
		}
	case "crash":
		c.crash()
	}
}
