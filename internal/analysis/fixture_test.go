package analysis_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

const (
	running      = v1alpha1.AnalysisPhaseRunning
	successful   = v1alpha1.AnalysisPhaseSuccessful
	inconclusive = v1alpha1.AnalysisPhaseInconclusive
	errored      = v1alpha1.AnalysisPhaseError
	failed       = v1alpha1.AnalysisPhaseFailed
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	// letters spell a series of measurements.
	letters = map[rune]v1alpha1.AnalysisPhase{'S': successful, 'F': failed, 'I': inconclusive, 'E': errored, 'R': running}
)

// reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parse[T any](t reporter, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func fails(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", part)
	}
	contains(t, err.Error(), part)
}

// shell carries out Plans as the controller does.
type shell struct {
	t      reporter
	run    *v1alpha1.AnalysisRun
	now    time.Time
	plan   analysis.Plan
	writes int
	events []analysis.Event
}

// start begins a run. In spec, WEB and JOB stand for providers.
func start(t reporter, spec string) *shell {
	t.Helper()
	s := load(t, spec)
	s.decide()
	return s
}

func load(t reporter, spec string) *shell {
	t.Helper()
	spec = strings.NewReplacer("WEB", "provider: {web: {url: u}}", "JOB", "provider: {job: {spec: {template: {}}}}").Replace(spec)
	return &shell{t: t, now: epoch, run: &v1alpha1.AnalysisRun{ObjectMeta: metav1.ObjectMeta{Name: "run"}, Spec: *parse[v1alpha1.AnalysisRunSpec](t, spec)}}
}

func (s *shell) decide(outcomes ...analysis.Outcome) {
	s.t.Helper()
	before := s.run.DeepCopy()
	s.plan = analysis.Decide(s.run, outcomes, s.now)
	if !cmp.Equal(before, s.run) {
		s.t.Fatalf("Decide changed the run:\n%s", cmp.Diff(before, s.run))
	}
	if s.plan.Status != nil {
		stored, _ := json.Marshal(s.plan.Status)
		s.run.Status = v1alpha1.AnalysisRunStatus{}
		if err := json.Unmarshal(stored, &s.run.Status); err != nil {
			s.t.Fatalf("%v", err)
		}
		s.writes++
	}
	s.events = append(s.events, s.plan.Events...)
}

// await lets time pass until the metric has a Task.
func (s *shell) await(metric string) analysis.Task {
	s.t.Helper()
	for range 10 {
		for _, task := range s.plan.Tasks {
			if task.Metric == metric {
				return task
			}
		}
		if !s.plan.WakeAt.IsZero() {
			s.now = s.plan.WakeAt
		}
		s.decide()
	}
	s.t.Fatalf("%s is never measured: %+v", metric, s.run.Status)
	return analysis.Task{}
}

func (s *shell) measure(metric, series string) {
	s.t.Helper()
	for _, letter := range series {
		s.decide(analysis.Outcome{Task: s.await(metric), Measurement: v1alpha1.Measurement{Phase: letters[letter]}})
	}
}

// read measures the first metric, and judges the result by its conditions.
func (s *shell) read(result any, value string) {
	s.t.Helper()
	metric := &s.run.Spec.Metrics[0]
	phase, message := analysis.Judge(metric, result)
	s.decide(analysis.Outcome{Task: s.await(metric.Name), Measurement: v1alpha1.Measurement{Phase: phase, Message: message, Value: value}})
}

func (s *shell) terminate() {
	s.run.Spec.Terminate = true
	s.decide()
}

func (s *shell) cancel() {
	s.run.Annotations = map[string]string{v1alpha1.CancelledAnnotation: "true"}
	s.terminate()
}

func (s *shell) ended(phase v1alpha1.AnalysisPhase, message string) {
	s.t.Helper()
	if got := s.run.Status; got.Phase != phase || !strings.HasPrefix(got.Message, message) || (got.CompletedAt != nil) != analysis.Finished(phase) {
		s.t.Fatalf("got %s %q, completed at %v; want %s %q", got.Phase, got.Message, got.CompletedAt, phase, message)
	}
}
