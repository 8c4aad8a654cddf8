package sim

import (
	"maps"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// misreading decides about a Rollout on changed copies of its runs.
func misreading(change func(*v1alpha1.AnalysisRun)) Options {
	return Options{Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
		s.Runs = slices.Clone(s.Runs)
		for i, run := range s.Runs {
			s.Runs[i] = run.DeepCopy()
			change(s.Runs[i])
		}
		return rollout.Decide(s, now)
	}}
}

// passing takes a run of one kind for a pass while it is still going.
func passing(kind string) Options {
	return misreading(func(run *v1alpha1.AnalysisRun) {
		if run.Labels["rollout-type"] == kind && run.Status.Phase == v1alpha1.AnalysisPhaseRunning {
			run.Status.Phase = v1alpha1.AnalysisPhaseSuccessful
		}
	})
}

// misjudging decides about a run on changed copies of it and of its outcomes.
func misjudging(change func(*v1alpha1.AnalysisRun, *analysis.Outcome)) Options {
	return Options{DecideRun: func(run *v1alpha1.AnalysisRun, outcomes []analysis.Outcome, now time.Time) analysis.Plan {
		run, outcomes = run.DeepCopy(), slices.Clone(outcomes)
		for i := range outcomes {
			change(run, &outcomes[i])
		}
		return analysis.Decide(run, outcomes, now)
	}}
}

func mistrying(change func(*experiment.Snapshot)) Options {
	return Options{DecideExperiment: func(s experiment.Snapshot, now time.Time) rollout.Plan {
		change(&s)
		return experiment.Decide(s, now)
	}}
}

// TestChecksCatchFaultyVerdicts is TestChecksCatchFaultyDecisions for analyses and experiments.
func TestChecksCatchFaultyVerdicts(t *testing.T) {
	// Stories that keep to the point find each fault sooner.
	basic, routed, blueGreen := gatedStories(basicCanaries, "wait", "answer"), gatedStories(routedCanaries, "wait"), gatedStories(blueGreens, "wait", "answer")
	held := rapid.Map(basicCanaries, func(spec v1alpha1.RolloutSpec) v1alpha1.RolloutSpec {
		once := v1alpha1.RolloutAnalysis{Templates: []v1alpha1.AnalysisTemplateRef{{TemplateName: "once"}}}
		spec.Strategy.Canary.Steps = []v1alpha1.CanaryStep{{Analysis: &once}, {Pause: &v1alpha1.RolloutPause{}}}
		return spec
	})
	retries, losses := gatedStories(held, "abort", "retry"), gatedStories(routedCanaries, "sicken-newest", "mend")
	for name, c := range map[string]struct {
		guarantee, detail string
		stories           *rapid.Generator[story]
		faulty            Options
	}{
		"a step does not wait for its run":               {"G6", "passes step", basic, passing("Step")},
		"a promotion does not wait for background runs":  {"G6", "passes background", basic, passing("Background")},
		"the switch does not wait for its run":           {"G6", "switches without", blueGreen, passing("PrePromotion")},
		"a blue-green promotion does not wait for a run": {"G6", "passes post-promotion", blueGreen, passing("PostPromotion")},
		"an inconclusive run is a pass": {"G6", "without evidence", basic, misreading(func(run *v1alpha1.AnalysisRun) {
			if run.Status.Phase == v1alpha1.AnalysisPhaseInconclusive {
				run.Status.Phase = v1alpha1.AnalysisPhaseSuccessful
			}
		})},
		"an earlier attempt's run is taken for this one's": {"G6", "without evidence", retries, Options{Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
			s.Runs = slices.Clone(s.Runs)
			for i, run := range s.Runs {
				if slices.ContainsFunc(s.Runs[:i], func(earlier *v1alpha1.AnalysisRun) bool {
					return earlier.Status.Phase == v1alpha1.AnalysisPhaseSuccessful && maps.Equal(earlier.Labels, run.Labels)
				}) {
					s.Runs[i] = run.DeepCopy()
					s.Runs[i].Status.Phase = v1alpha1.AnalysisPhaseSuccessful
				}
			}
			return rollout.Decide(s, now)
		}}},
		"a step passes while its traffic is withdrawn": {"G6", "withdrawn", losses, Options{Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
			plan := rollout.Decide(s, now)
			for _, action := range plan.Actions {
				ro, ok := action.Object.(*v1alpha1.Rollout)
				if !ok || action.Verb != rollout.UpdateStatus || ro.Status.Abort {
					continue
				}
				if record := s.Rollout.Status.Canary.CurrentStepAnalysisRunStatus; record != nil {
					if run, ok := named(s.Runs, record.Name); ok && run.Status.Phase == v1alpha1.AnalysisPhaseSuccessful {
						ro.Status.CurrentStepIndex = new(max(*ro.Status.CurrentStepIndex, *s.Rollout.Status.CurrentStepIndex+1))
					}
				}
			}
			return plan
		}}},
		"an API error aborts": {"G6", "aborts", basic, misreading(func(run *v1alpha1.AnalysisRun) {
			if run.Status.Phase == v1alpha1.AnalysisPhaseRunning && run.Status.Message != "" {
				run.Status.Phase = v1alpha1.AnalysisPhaseError
			}
		})},
		"an API error counts as a measurement": {"G6", "was not taken", blueGreen, misjudging(func(_ *v1alpha1.AnalysisRun, o *analysis.Outcome) {
			if o.Retry != "" {
				o.Retry, o.Measurement.Phase = "", v1alpha1.AnalysisPhaseError
			}
		})},
		"a measurement is recorded twice": {"G6", "twice", blueGreen, Options{DecideRun: func(run *v1alpha1.AnalysisRun, outcomes []analysis.Outcome, now time.Time) analysis.Plan {
			for _, again := range outcomes {
				again.Task.Sequence++
				outcomes = append(slices.Clip(outcomes), again)
			}
			return analysis.Decide(run, outcomes, now)
		}}},
		"failures are forgotten": {"G6", "miscounts", blueGreen, misjudging(func(run *v1alpha1.AnalysisRun, _ *analysis.Outcome) {
			for i := range run.Status.MetricResults {
				run.Status.MetricResults[i].Failed = 0
			}
		})},
		"an experiment ends early": {"G6", "passes step", basic, mistrying(func(s *experiment.Snapshot) {
			s.Experiment = s.Experiment.DeepCopy()
			if at := s.Experiment.Status.AvailableAt; at != nil {
				at.Time = at.Add(-time.Minute)
			}
		})},
		"an experiment goes before its traffic": {"G3", "takes away the Experiment's", routed, mistrying(func(s *experiment.Snapshot) { s.RolloutExists = false })},
		"an experiment gets traffic before it has pods": {"G3", "gives the Experiment's", routed, Options{Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
			s.ReplicaSets, s.Experiments = slices.DeleteFunc(slices.Clone(s.ReplicaSets), func(rs *appsv1.ReplicaSet) bool { return ofExperiment(rs) }), slices.Clone(s.Experiments)
			for i, ex := range s.Experiments {
				if ex = ex.DeepCopy(); ex.Status.Phase == v1alpha1.AnalysisPhasePending {
					ex.Status.Phase, s.Experiments[i] = v1alpha1.AnalysisPhaseRunning, ex
					for j := range ex.Status.TemplateStatuses {
						ex.Status.TemplateStatuses[j].AvailableReplicas = 2
					}
				}
			}
			return rollout.Decide(s, now)
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mustBreak(t, c.stories, c.faulty, c.guarantee, c.detail)
		})
	}
}
