package experiment

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// result is the Experiment's phase, with the reason or with what it waits for.
type result struct {
	phase   v1alpha1.AnalysisPhase
	message string
	wakeAt  time.Time
}

// judge gives the verdict, in order of precedence. A stored one never changes.
func (v view) judge(sets []*set, checks []*check, availableAt *metav1.Time) result {
	going := v1alpha1.AnalysisPhaseRunning
	if availableAt == nil {
		going = v1alpha1.AnalysisPhasePending
	}
	switch bad := worst(sets, checks); {
	case analysis.Finished(v.ex.Status.Phase):
		return result{phase: v.ex.Status.Phase, message: v.ex.Status.Message}
	case bad.phase != "":
		return bad
	case analysis.Cancelled(v.ex):
		return result{phase: v1alpha1.AnalysisPhaseInconclusive, message: "Cancelled by its Rollout before it reached a verdict"}
	case v.ex.Spec.Terminate:
		return result{phase: v1alpha1.AnalysisPhaseSuccessful, message: "Terminated"}
	case v.invalid != nil:
		return result{phase: going, message: "The spec is invalid: " + v.invalid.Error()}
	}
	if s := unready(sets); s != nil {
		return result{phase: going, message: sentence(fmt.Sprintf("Waiting for template %q", s.spec.Name), s.status.Message)}
	}
	if availableAt == nil {
		return v.awaitedTraffic()
	}
	if wait := v.awaited(checks, availableAt.Time); wait.message != "" {
		wait.phase = going
		return wait
	}
	return result{phase: v1alpha1.AnalysisPhaseSuccessful}
}

// awaitedTraffic is what keeps an Experiment that has all of its pods from starting. Time and measurements
// without the traffic that a step asks for say nothing about the pods (G6).
func (v view) awaitedTraffic() result {
	text, weighted := v.ex.Annotations[v1alpha1.StartAnnotation]
	switch start, err := time.Parse(time.RFC3339, text); {
	case !weighted || !v.RolloutExists:
	case err != nil:
		return result{phase: v1alpha1.AnalysisPhasePending, message: "Waiting for its Rollout to route traffic to it"}
	case v.now.Before(start):
		return result{phase: v1alpha1.AnalysisPhasePending, message: "Waiting for the proxies to learn of its routes", wakeAt: start}
	}
	return result{}
}

// severity orders the verdicts that are not a pass.
var severity = []v1alpha1.AnalysisPhase{v1alpha1.AnalysisPhaseInconclusive, v1alpha1.AnalysisPhaseError, v1alpha1.AnalysisPhaseFailed}

// worst is the worst that has gone wrong, if anything has.
func worst(sets []*set, checks []*check) (bad result) {
	note := func(phase v1alpha1.AnalysisPhase, subject, message string) {
		if slices.Index(severity, phase) > slices.Index(severity, bad.phase) {
			bad = result{phase: phase, message: sentence(fmt.Sprintf("%s ended %s", subject, phase), message)}
		}
	}
	for _, s := range sets {
		note(v1alpha1.AnalysisPhase(s.status.Status), fmt.Sprintf("Template %q", s.spec.Name), s.status.Message)
	}
	for _, c := range checks {
		note(c.status.Phase, fmt.Sprintf("Analysis %q", c.spec.Name), c.status.Message)
		if c.run == nil || analysis.Cancelled(c.run) {
			continue
		}
		// A run stays Running while it stops its other metrics, and must not be passed meanwhile.
		for _, metric := range c.run.Status.MetricResults {
			if !metric.DryRun {
				note(metric.Phase, fmt.Sprintf("Metric %q of analysis %q", metric.Name, c.spec.Name), metric.Message)
			}
		}
	}
	return bad
}

// awaited is what keeps an Experiment that has all of its pods from passing.
func (v view) awaited(checks []*check, availableAt time.Time) result {
	pending := slices.DeleteFunc(slices.Clone(checks), func(c *check) bool { return c.status.Phase == v1alpha1.AnalysisPhaseSuccessful })
	required := func(c *check) bool { return c.spec.RequiredForCompletion }
	if i := slices.IndexFunc(pending, required); i >= 0 {
		return result{message: sentence(fmt.Sprintf("Waiting for analysis %q to finish", pending[i].spec.Name), pending[i].status.Message)}
	}

	if !slices.ContainsFunc(checks, required) {
		duration, err := time.ParseDuration(string(v.ex.Spec.Duration))
		switch end := availableAt.Add(duration); {
		case v.ex.Spec.Duration == "":
			return result{message: "Running until it is terminated"}
		case err != nil:
			return result{message: fmt.Sprintf("Running until it is terminated, because spec.duration %q is not a duration such as 20m", v.ex.Spec.Duration)}
		case v.now.Before(end):
			return result{message: "Running until " + end.UTC().Format(time.RFC3339), wakeAt: end}
		}
	}

	// The rest are about to be cancelled, and only what they have measured by then counts (G6).
	for _, c := range pending {
		if c.run == nil {
			return result{message: sentence(fmt.Sprintf("Waiting for analysis %q to start", c.spec.Name), c.status.Message)}
		}
		if lack := analysis.Lacks(c.run); lack != "" {
			return result{message: fmt.Sprintf("Analysis %q is waiting for %s", c.spec.Name, lack)}
		}
	}
	return result{}
}
