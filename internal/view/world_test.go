package view

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

// world is a Rollout of 4 pods in the simulator. A pod takes 10 s to start.
type world struct {
	*sim.Cluster
	t        *testing.T
	snapshot rollout.Snapshot
}

// release returns a world in which v1 was healthy and v2 has just been applied.
func release(t *testing.T, strategy string) *world {
	t.Helper()
	w := &world{t: t}
	w.Cluster = sim.New(sim.Options{PodStart: 10 * time.Second, PodStop: time.Second, Decide: w.decide})
	for _, name := range []string{"main", "side"} {
		if strings.Contains(strategy, name) {
			w.ApplyService(parse[corev1.Service](t, fmt.Sprintf(`{metadata: {name: %s, namespace: default}, spec: {selector: {app: web}}}`, name)))
		}
	}
	w.ApplyTemplate(analysis.RefOf("rate", nil), parse[v1alpha1.AnalysisTemplateSpec](t, `
args: [{name: least, value: "0.9"}]
metrics:
- {name: ok, interval: 10s, count: 5, failureLimit: 3, successCondition: "result[0] >= {{args.least}}", failureCondition: "result[0] < 0.5",
   provider: {prometheus: {address: "http://prometheus", query: up}}}`))
	w.Apply(parse[v1alpha1.Rollout](t, `
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: v1}]}}
  strategy: `+strategy))
	w.run(time.Minute)
	w.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Template.Spec.Containers[0].Image = "v2" })
	return w
}

// decide checks what holds of every state that the controller sees.
func (w *world) decide(s rollout.Snapshot, now time.Time) rollout.Plan {
	w.snapshot = s
	plan := rollout.Decide(s, now)
	if (plan.Waiting == "") != (plan.WaitingOn == "") {
		w.t.Errorf("it waits on %q for %q", plan.WaitingOn, plan.Waiting)
	}
	if on, _, ok := rollout.SpelledOut(&s.Rollout.Status); s.Rollout.Status.Message == "waiting for "+plan.Waiting && (!ok || on != plan.WaitingOn) {
		w.t.Errorf("the wait for %s is on %q, but on %q by the status", plan.Waiting, plan.WaitingOn, on)
	}
	for _, known := range []*rollout.Plan{&plan, nil} {
		v := Of(Objects{Rollout: s.Rollout, Plan: known, ReplicaSets: s.ReplicaSets, Runs: s.Runs, Experiments: s.Experiments}, now)
		if _, err := json.Marshal(v); err != nil || v.Waiting.For == "" || v.Waiting.On == "" {
			w.t.Errorf("no answer (%v) in %+v", err, v)
		}
		if v.Waiting.On == OnNothing && v.Phase != v1alpha1.RolloutPhaseHealthy {
			w.t.Errorf("it is %s, and waits for nothing", v.Phase)
		}
		if known != nil && plan.Need == nil && len(plan.Actions) == 0 && v.Waiting.On == OnController {
			w.t.Errorf("the controller has nothing to do, but it waits for %s", v.Waiting.For)
		}
	}
	return plan
}

func (w *world) run(d time.Duration) {
	w.t.Helper()
	if err := w.Run(d); err != nil {
		w.t.Fatal(err)
	}
}

// view is of the stored objects, whether or not the controller has seen them.
func (w *world) view() Rollout {
	s := w.snapshot
	s.Rollout, s.ReplicaSets, s.Runs, s.Experiments, s.Live = w.Rollout(), w.ReplicaSets(), w.Runs(), w.Experiments(), true
	plan := rollout.Decide(s, w.Now())
	return Of(Objects{Rollout: s.Rollout, Plan: &plan, ReplicaSets: s.ReplicaSets, Runs: s.Runs, Experiments: s.Experiments}, w.Now())
}

// expect compares the full answer and the list's, written as "party: wait [time left] (cause)" with revisions for hashes.
func (w *world) expect(full, listed string) {
	w.t.Helper()
	for _, c := range []struct {
		source string
		got    Waiting
		want   string
	}{{"view", w.view().Waiting, full}, {"summary", Summarize(w.Rollout(), w.Now()).Waiting, listed}} {
		got := fmt.Sprintf("%s: %s", c.got.On, c.got.For)
		if c.got.Until != nil {
			got += fmt.Sprintf(" [%s]", c.got.Until.Sub(w.Now()))
		}
		if c.got.Cause != "" {
			got += " (" + c.got.Cause + ")"
		}
		for _, rs := range w.ReplicaSets() {
			got = strings.ReplaceAll(got, rs.Labels[v1alpha1.HashLabel], rs.Spec.Template.Spec.Containers[0].Image)
		}
		if got != c.want {
			w.t.Errorf("the %s waits for\n%s\nwant\n%s", c.source, got, c.want)
		}
	}
}

func (w *world) expectBoth(want string) {
	w.t.Helper()
	w.expect(want, want)
}

func expectText[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func (w *world) expectSides(want string) {
	w.t.Helper()
	var sides []string
	for _, s := range w.view().Sides {
		sides = append(sides, fmt.Sprintf("%s %v%% on %v%%", s.Role, s.TrafficPercent, s.CapacityPercent))
	}
	expectText(w.t, "traffic on capacity", strings.Join(sides, ", "), want)
}
