package experiment_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const (
	pod = `selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, ports: [{containerPort: 8080}]}]}}`
	// one is a set of two pods with a Service.
	one      = `templates: [{name: a, replicas: 2, service: {}, ` + pod + `}]`
	optional = one + `, duration: 1m, analyses: [{name: errors, templateName: errors}]`
	required = one + `, duration: 1m, analyses: [{name: errors, templateName: errors, requiredForCompletion: true}]`
)

// world stores what each Plan writes. The tests play the other controllers.
type world struct {
	t *testing.T
	experiment.Snapshot
	now    time.Time
	plan   rollout.Plan
	events []string
}

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return &value
}

func newWorld(t *testing.T, spec string) *world {
	return &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Snapshot: experiment.Snapshot{
		Live: true, RolloutExists: true,
		Experiment: parse[v1alpha1.Experiment](t, `{metadata: {name: ex, uid: ex}, spec: {`+spec+`}}`),
		Templates: analysis.Templates{{Name: "errors"}: parse[v1alpha1.AnalysisTemplateSpec](t,
			`{args: [{name: text, value: none}], metrics: [{name: rate, interval: 10s, provider: {web: {url: "http://metrics.example.com"}}}]}`)},
	}}
}

// running has all of its pods.
func running(t *testing.T, spec string) *world {
	w := newWorld(t, spec)
	w.settle()
	w.pods(2)
	return w
}

// settle decides until nothing is left to write, which must be soon (G9).
func (w *world) settle() {
	w.t.Helper()
	for range 10 {
		before, _ := json.Marshal([]any{w.Experiment, w.ReplicaSets, w.Services, w.Runs})
		w.plan = experiment.Decide(w.Snapshot, w.now)
		if after, _ := json.Marshal([]any{w.Experiment, w.ReplicaSets, w.Services, w.Runs}); string(before) != string(after) {
			w.t.Fatalf("the Snapshot was changed from\n%s to\n%s", before, after)
		}
		if len(w.plan.Actions) == 0 {
			return
		}
		for _, action := range w.plan.Actions {
			w.apply(action)
		}
	}
	w.t.Fatalf("it keeps writing: %+v", w.plan.Actions)
}

func (w *world) apply(action rollout.Action) {
	for _, event := range action.Events {
		w.events = append(w.events, event.Reason)
	}
	switch object := action.Object.(type) {
	case *v1alpha1.Experiment:
		w.Experiment = object.DeepCopy()
	case *appsv1.ReplicaSet:
		w.ReplicaSets = write(w, w.ReplicaSets, action.Verb, object)
	case *corev1.Service:
		w.Services = write(w, w.Services, action.Verb, object)
	case *v1alpha1.AnalysisRun:
		w.Runs = write(w, w.Runs, action.Verb, object)
	}
}

func write[T metav1.Object](w *world, all []T, verb rollout.Verb, object T) []T {
	i := slices.IndexFunc(all, func(o T) bool { return o.GetName() == object.GetName() })
	switch {
	case (verb == rollout.Create) != (i < 0), i >= 0 && !metav1.IsControlledBy(all[i], w.Experiment):
		w.t.Fatalf("%s of %T %s, which is not the Experiment's to do", verb, object, object.GetName())
	case verb == rollout.Create:
		return append(all, object)
	case verb == rollout.Delete:
		return slices.Delete(all, i, i+1)
	}
	all[i] = object
	return all
}

// pods gives each ReplicaSet the pods that it asks for, with at most n available.
func (w *world) pods(n int32) {
	w.t.Helper()
	for _, rs := range w.ReplicaSets {
		size := *rs.Spec.Replicas
		rs.Status = appsv1.ReplicaSetStatus{Replicas: size, ReadyReplicas: min(n, size), AvailableReplicas: min(n, size)}
	}
	w.settle()
}

func (w *world) wait(d time.Duration) {
	w.t.Helper()
	w.now = w.now.Add(d)
	w.settle()
}

func (w *world) run() *v1alpha1.AnalysisRun { return w.Runs[len(w.Runs)-1] }

// report sets the status of the latest run.
func (w *world) report(status string) {
	w.t.Helper()
	w.run().Status = *parse[v1alpha1.AnalysisRunStatus](w.t, status)
	w.settle()
}

func (w *world) terminate(cancelled bool) {
	w.t.Helper()
	if w.Experiment.Spec.Terminate = true; cancelled {
		metav1.SetMetaDataAnnotation(&w.Experiment.ObjectMeta, v1alpha1.CancelledAnnotation, "true")
	}
	w.settle()
}

func (w *world) requirePhase(phase v1alpha1.AnalysisPhase, message string) {
	w.t.Helper()
	if got := w.Experiment.Status; got.Phase != phase || !strings.Contains(got.Message, message) {
		w.t.Fatalf("it is %s (%s); want %s (%s)", got.Phase, got.Message, phase, message)
	}
}

// requireObjects compares with a line such as "rs/ex-a=2 svc/ex-a run/ex-errors".
func (w *world) requireObjects(want string) {
	w.t.Helper()
	var got []string
	for _, rs := range w.ReplicaSets {
		got = append(got, fmt.Sprintf("rs/%s=%d", rs.Name, *rs.Spec.Replicas))
	}
	for _, service := range w.Services {
		got = append(got, "svc/"+service.Name)
	}
	for _, run := range w.Runs {
		if got = append(got, "run/"+run.Name); run.Spec.Terminate && analysis.Cancelled(run) {
			got[len(got)-1] += "(cancelled)"
		}
	}
	if text := strings.Join(got, " "); text != want {
		w.t.Fatalf("there are %q; want %q", text, want)
	}
}
