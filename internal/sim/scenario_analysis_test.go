package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

var replies = []Reply{Good, Bad, Inconclusive, NoData, NaN, Erring, Unreadable, Never}

func (s *scenario) template(t *testing.T, d *datadriven.TestData) {
	var spec *v1alpha1.AnalysisTemplateSpec
	if d.Input != "" {
		spec = &v1alpha1.AnalysisTemplateSpec{}
		patch(t, spec, d.Input)
	}
	s.ApplyTemplate(analysis.Ref{Name: d.CmdArgs[0].Key, Cluster: d.HasArg("cluster")}, spec)
}

func (s *scenario) answer(t *testing.T, d *datadriven.TestData) {
	answer := Answer{Reply: Reply(d.CmdArgs[1].Key)}
	if !slices.Contains(replies, answer.Reply) {
		d.Fatalf(t, "unknown reply %q", answer.Reply)
	}
	if d.HasArg("takes") {
		answer.Takes = duration(t, d, "takes")
	}
	s.SetAnswer(d.CmdArgs[0].Key, answer)
}

// storedName finds the run or the Experiment that a transcript shows under a name.
func (s *scenario) storedName(t *testing.T, shown string) string {
	names := s.gateNames()
	i := slices.IndexFunc(names, func(name string) bool { return s.readable(name) == shown })
	if i < 0 {
		t.Fatalf("there is no run or Experiment %s", shown)
	}
	return names[i]
}

func (c *Cluster) gateNames() (names []string) {
	for _, ex := range c.Experiments() {
		names = append(names, ex.Name)
	}
	for _, run := range c.Runs() {
		names = append(names, run.Name)
	}
	return names
}

// contended is experiment.Decide, but that each write of a ReplicaSet fails the first time, once a scenario asks for that.
func (s *scenario) contended(snapshot experiment.Snapshot, now time.Time) rollout.Plan {
	plan := experiment.Decide(snapshot, now)
	for i, action := range plan.Actions {
		if _, ok := action.Object.(*appsv1.ReplicaSet); ok && s.conflicts != nil && !s.conflicts[describe(action)] {
			s.conflicts[describe(action)] = true
			s.line(s.Cluster, "a conflict fails: "+describe(action))
			plan.Actions, plan.WakeAt = plan.Actions[:i], now.Add(time.Second)
			break
		}
	}
	return plan
}

// describeRun puts a run's new measurements and its verdict in lines.
func describeRun(before, after *v1alpha1.AnalysisRun) (lines []string) {
	for _, result := range after.Status.MetricResults {
		was := v1alpha1.MetricResult{}
		if i := slices.IndexFunc(before.Status.MetricResults, func(r v1alpha1.MetricResult) bool { return r.Name == result.Name }); i >= 0 {
			was = before.Status.MetricResults[i]
		}
		if result.Count+result.Error > was.Count+was.Error {
			m := result.Measurements[len(result.Measurements)-1]
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s measures %s: %s %s", after.Name, result.Name, m.Phase, m.Value)))
		}
	}
	if s := &after.Status; ended(s.Phase) && s.Phase != before.Status.Phase {
		lines = append(lines, after.Name+" is "+verdict(s.Phase, s.Message))
	}
	return lines
}

func verdict(phase v1alpha1.AnalysisPhase, message string) string {
	text := string(cmp.Or(phase, "new"))
	if message != "" {
		text += " (" + message + ")"
	}
	return text
}

func showRuns(c *Cluster, b *strings.Builder) {
	for _, ex := range c.Experiments() {
		fmt.Fprintf(b, "Experiment %s: %s\n", ex.Name, verdict(ex.Status.Phase, ex.Status.Message))
	}
	for _, run := range c.Runs() {
		fmt.Fprintf(b, "%s: %s\n", run.Name, verdict(run.Status.Phase, run.Status.Message))
		for _, r := range run.Status.MetricResults {
			fmt.Fprintf(b, "  %s: %d successful, %d failed, %d inconclusive, %d errors\n", r.Name, r.Successful, r.Failed, r.Inconclusive, r.Error)
		}
	}
}
