package experiment_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/experiment"
)

const (
	measured   = `{phase: Running, metricResults: [{name: rate, phase: Running, count: 1, successful: 1}]}`
	onlyErrors = `{phase: Running, metricResults: [{name: rate, phase: Running, error: 3}]}`
	failing    = `{phase: Running, metricResults: [{name: rate, phase: Failed, successful: 1, failed: 1}]}`
)

func TestItStartsWithItsTraffic(t *testing.T) {
	w := newWorld(t, optional)
	w.Experiment.Annotations = map[string]string{v1alpha1.StartAnnotation: v1alpha1.StartAwaitsTraffic}
	w.settle()
	w.pods(2)
	w.wait(time.Hour)
	w.requirePhase("Pending", "to route traffic")

	start := w.now.Add(5 * time.Second)
	w.Experiment.Annotations[v1alpha1.StartAnnotation] = start.Format(time.RFC3339)
	w.settle()
	w.requirePhase("Pending", "the proxies")
	w.requireObjects("rs/ex-a=2 svc/ex-a")
	if !w.plan.WakeAt.Equal(start) {
		t.Errorf("it wakes at %s, want %s", w.plan.WakeAt, start)
	}

	w.wait(5 * time.Second)
	w.requirePhase("Running", "until 2030-01-01T01:01:05Z")
	w.requireObjects("rs/ex-a=2 svc/ex-a run/ex-errors")
}

func TestVerdicts(t *testing.T) {
	for name, test := range map[string]struct {
		spec    string
		story   func(*world)
		phase   v1alpha1.AnalysisPhase
		message string
	}{
		"no end":                      {one, func(w *world) { w.wait(time.Hour) }, "Running", "until it is terminated"},
		"a bad duration":              {one + ", duration: soon", func(w *world) { w.wait(time.Hour) }, "Running", `spec.duration "soon"`},
		"within the duration":         {optional, func(w *world) { w.report(measured); w.wait(59 * time.Second) }, "Running", "until 2030-01-01T00:01:00Z"},
		"evidence":                    {optional, func(w *world) { w.report(measured); w.wait(time.Minute) }, "Successful", ""},
		"nothing measured":            {optional, func(w *world) { w.wait(time.Hour) }, "Running", "ex-errors to start"},
		"only errors":                 {optional, func(w *world) { w.report(onlyErrors); w.wait(time.Hour) }, "Running", "a successful measurement"},
		"a failed metric":             {optional, func(w *world) { w.report(failing) }, "Failed", `Metric "rate"`},
		"an inconclusive run":         {optional, func(w *world) { w.report(`{phase: Inconclusive, message: why}`) }, "Inconclusive", "why"},
		"a run in error":              {required, func(w *world) { w.report(`{phase: Error}`) }, "Error", `Analysis "errors"`},
		"required, past the duration": {required, func(w *world) { w.report(measured); w.wait(time.Hour) }, "Running", "to finish"},
		"required, before it":         {required, func(w *world) { w.report(`{phase: Successful}`) }, "Successful", ""},
		"terminated":                  {required, func(w *world) { w.terminate(false) }, "Successful", "Terminated"},
		"cancelled":                   {optional, func(w *world) { w.report(measured); w.now = w.now.Add(time.Hour); w.terminate(true) }, "Inconclusive", "Cancelled"},
		"a verdict stands":            {required, func(w *world) { w.report(`{phase: Failed}`); w.terminate(false) }, "Failed", ""},
		"pods lost at the end":        {one + ", duration: 1m", func(w *world) { w.pods(1); w.wait(time.Minute) }, "Running", "1 of 2 pods"},
		"pods lost and back":          {one + ", duration: 1m", func(w *world) { w.pods(1); w.wait(time.Minute); w.pods(2) }, "Successful", ""},
		"no pods for the duration":    {one + ", duration: 1m", func(w *world) { w.wait(time.Second); w.pods(0); w.wait(5 * time.Minute); w.pods(2) }, "Running", "until 2030-01-01T00:06:00Z"},
		"pods lost for good":          {one, func(w *world) { w.wait(time.Hour); w.pods(1); w.wait(10 * time.Minute) }, "Failed", "no progress for 10m0s"},
		"a pass on no pods":           {required, func(w *world) { w.pods(0); w.report(`{phase: Successful}`); w.pods(2) }, "Running", "to finish"},
		"a pass on some pods":         {required, func(w *world) { w.pods(1); w.report(`{phase: Successful}`); w.pods(2) }, "Successful", ""},
		"a deleted run":               {required, func(w *world) { w.report(measured); w.Runs = nil; w.wait(time.Hour) }, "Running", "to finish"},
		"a missing template":          {one + `, analyses: [{name: x, templateName: gone}]`, func(*world) {}, "Error", "gone"},
		"an unknown fact":             {one + `, analyses: [{name: x, templateName: errors, args: [{name: text, value: "{{templates.b.podTemplateHash}}"}]}]`, func(*world) {}, "Error", "templates.b.podTemplateHash"},
		"two analyses of one name":    {one + `, analyses: [{name: x, templateName: errors, requiredForCompletion: true}, {name: x, templateName: errors, requiredForCompletion: true}]`, func(w *world) { w.report(`{phase: Successful}`) }, "Running", "to finish"},
		"a cancelled run is not a pass": {required, func(w *world) {
			w.run().Annotations, w.run().Spec.Terminate = map[string]string{v1alpha1.CancelledAnnotation: "true"}, true
			w.report(`{phase: Successful}`)
			w.requireObjects("rs/ex-a=2 svc/ex-a run/ex-errors(cancelled) run/ex-errors.1")
		}, "Running", "to finish"},
	} {
		t.Run(name, func(t *testing.T) {
			w := running(t, test.spec)
			test.story(w)
			w.requirePhase(test.phase, test.message)
		})
	}
}

func TestFromStartToFinish(t *testing.T) {
	w := newWorld(t, optional)
	w.settle()
	w.pods(1)
	w.requirePhase("Pending", "1 of 2 pods")
	w.requireObjects("rs/ex-a=2 svc/ex-a")
	w.pods(2)
	w.report(measured)
	if want := w.now.Add(time.Minute); !w.plan.WakeAt.Equal(want) {
		t.Errorf("it wakes at %v, want %v", w.plan.WakeAt, want)
	}
	w.wait(time.Minute)
	w.wait(29 * time.Second)
	w.requireObjects("rs/ex-a=2 svc/ex-a run/ex-errors(cancelled)")
	w.wait(time.Second)
	w.requireObjects("rs/ex-a=0 svc/ex-a run/ex-errors(cancelled)")
	w.pods(0)
	w.report(`{phase: Successful}`)
	w.requireObjects("rs/ex-a=0 run/ex-errors(cancelled)")

	w.Live = false
	if plan := experiment.Decide(w.Snapshot, w.now.Add(time.Hour)); plan.Need != nil || !plan.WakeAt.IsZero() || plan.Waiting != "" {
		t.Errorf("a finished one is not quiet: %+v", plan)
	}
	if diff := cmp.Diff(strings.Fields(`NewReplicaSetCreated TemplateProgressing ExperimentPending TemplateRunning AnalysisRunPending ExperimentRunning
		AnalysisRunRunning TemplateSuccessful ExperimentSuccessful AnalysisRunTerminating ScalingReplicaSet AnalysisRunSuccessful`), w.events); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

func TestACacheMovesNothing(t *testing.T) {
	w := newWorld(t, one)
	w.Live = false
	if plan := experiment.Decide(w.Snapshot, w.now); plan.Need == nil || !plan.Need.Live || len(plan.Actions) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestExposureKeepsPodsAndServices(t *testing.T) {
	for name, letGo := range map[string]func(*world){
		"released":            func(w *world) { w.Experiment.Annotations = nil },
		"the Rollout is gone": func(w *world) { w.RolloutExists = false },
	} {
		t.Run(name, func(t *testing.T) {
			w := running(t, one+", scaleDownDelaySeconds: 0")
			w.Experiment.Annotations = map[string]string{v1alpha1.ExposureAnnotation: "{}"}
			w.terminate(false)
			w.pods(0)
			w.wait(time.Hour)
			w.requireObjects("rs/ex-a=2 svc/ex-a")
			letGo(w)
			w.settle()
			w.requireObjects("rs/ex-a=0")
		})
	}
}

func TestOthersObjectsAreLeftAlone(t *testing.T) {
	w := newWorld(t, required+", scaleDownDelaySeconds: 0")
	w.ReplicaSets = []*appsv1.ReplicaSet{parse[appsv1.ReplicaSet](t, `{metadata: {name: ex-a}, spec: {replicas: 2}}`)}
	w.Services = []*corev1.Service{{ObjectMeta: metav1.ObjectMeta{Name: "ex-a-1"}}}
	w.Runs = []*v1alpha1.AnalysisRun{parse[v1alpha1.AnalysisRun](t, `{metadata: {name: ex-errors}, status: {phase: Successful}}`)}
	w.settle()
	w.pods(2)
	w.requirePhase("Pending", `already a Service "ex-a-1"`)
	w.Services[0].Name = "elsewhere"
	w.settle()
	w.requirePhase("Running", "to finish")
	w.terminate(false)
	w.pods(2)
	w.requireObjects("rs/ex-a=2 rs/ex-a-1=0 svc/elsewhere run/ex-errors run/ex-errors.1(cancelled)")
}

func TestAPIErrorsNeverFailIt(t *testing.T) {
	w := newWorld(t, required)
	w.Rejections = []experiment.Rejection{{Kind: "ReplicaSet", Name: "ex-a", Message: "over quota"}}
	w.settle()
	w.wait(time.Hour)
	w.requirePhase("Pending", "over quota")
	if w.plan.WakeAt.IsZero() || !slices.Contains(w.events, "ReplicaSetCreateError") {
		t.Errorf("it wakes at %v, after %q", w.plan.WakeAt, w.events)
	}

	w.Rejections, w.TemplateError = nil, errors.New("forbidden")
	w.settle()
	w.pods(2)
	w.wait(time.Hour)
	w.requirePhase("Running", "forbidden")

	w.TemplateError, w.Rejections = nil, []experiment.Rejection{{Kind: "AnalysisRun", Name: "ex-errors", Invalid: true, Message: "bad label"}}
	w.settle()
	w.requirePhase("Error", "bad label")
}

func TestRetry(t *testing.T) {
	for image, want := range map[string]string{
		"":      "rs/ex-a=2 svc/ex-a run/ex-errors run/ex-errors.1",
		"newer": "rs/ex-a=0 rs/ex-a-1=2 svc/ex-a-1 run/ex-errors run/ex-errors.1",
	} {
		w := running(t, required)
		w.report(`{phase: Failed}`)
		w.wait(time.Minute)
		w.pods(0)
		w.Experiment.Status, w.Experiment.Spec.Templates[0].Template.Spec.Containers[0].Image = v1alpha1.ExperimentStatus{}, image
		w.settle()
		w.requirePhase("Pending", "")
		w.pods(2)
		w.wait(time.Hour)
		w.requirePhase("Running", "to finish")
		w.requireObjects(want)
		if metav1.HasAnnotation(w.ReplicaSets[len(w.ReplicaSets)-1].ObjectMeta, v1alpha1.ScaleDownDeadlineAnnotation) {
			t.Error("the earlier attempt's deadline is still there")
		}
	}
}

func TestTakeover(t *testing.T) {
	w := newWorld(t, `templates: [{name: a, `+pod+`}], duration: 1m, analyses: [{name: errors, templateName: errors}]`)
	const owner = `ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Experiment, name: ex, uid: ex, controller: true}]`
	w.Experiment.Status = *parse[v1alpha1.ExperimentStatus](t, `{phase: Running, availableAt: "2029-12-31T23:59:30Z",
		templateStatuses: [{name: a, status: Running, availableReplicas: 1}], analysisRuns: [{name: errors, analysisRun: ex-errors, phase: Running}]}`)
	w.ReplicaSets = append(w.ReplicaSets, parse[appsv1.ReplicaSet](t,
		`{metadata: {name: ex-a, labels: {rollouts-pod-template-hash: theirs}, `+owner+`}, spec: {replicas: 1}, status: {replicas: 1, availableReplicas: 1}}`))
	w.Runs = append(w.Runs, parse[v1alpha1.AnalysisRun](t, `{metadata: {name: ex-errors, `+owner+`}, spec: {metrics: [{name: rate}]}}`))
	w.report(measured)
	w.requireObjects("rs/ex-a=1 run/ex-errors")
	w.wait(30 * time.Second)
	w.requirePhase("Successful", "")
}

func TestInvalidSpec(t *testing.T) {
	for templates, field := range map[string]string{
		`{name: a}`:               "templates[0].selector",
		`{name: a, selector: {}}`: "templates[0].selector",
		`{name: a, selector: {matchExpressions: [{key: k, operator: Maybe}]}}`: "Maybe",
		`{` + pod + `}`: "templates[0].name",
		`{name: a, ` + pod + `}, {name: a, ` + pod + `}`: "templates[1].name",
		`{name: a, minReadySeconds: 601, ` + pod + `}`:   "templates[0].minReadySeconds",
	} {
		w := newWorld(t, `templates: [`+templates+`]`)
		w.settle()
		w.wait(time.Hour)
		w.requirePhase("Pending", field)
		w.requireObjects("")
		if c := w.Experiment.Status.Conditions[0]; c.Type != v1alpha1.InvalidExperimentSpec {
			t.Errorf("%s: the condition is %+v", templates, c)
		}

		w.Experiment.Spec = newWorld(t, one).Experiment.Spec
		w.settle()
		w.pods(2)
		w.requirePhase("Running", "")
		if c := w.Experiment.Status.Conditions; len(c) != 1 || c[0].Type != v1alpha1.ExperimentProgressing {
			t.Errorf("%s: once mended, the conditions are %+v", templates, c)
		}
	}
}

func TestEverySetHasAHashOfItsOwn(t *testing.T) {
	revision := running(t, one).ReplicaSets[0].Labels[v1alpha1.HashLabel]
	copied := strings.ReplaceAll(pod, "app: web", "app: web, rollouts-pod-template-hash: '"+revision+"'")
	seen := []string{revision}
	for _, rs := range running(t, `templates: [{name: a, `+copied+`}, {name: b, `+copied+`}]`).ReplicaSets {
		hash := rs.Labels[v1alpha1.HashLabel]
		if slices.Contains(seen, hash) || rs.Spec.Selector.MatchLabels[v1alpha1.HashLabel] != hash || rs.Spec.Template.Labels[v1alpha1.HashLabel] != hash {
			t.Errorf("after %q comes %+v", seen, rs)
		}
		seen = append(seen, hash)
	}
	if len(seen) != 3 {
		t.Errorf("the hashes are %q", seen)
	}
}

func TestArguments(t *testing.T) {
	w := running(t, one+`, duration: 1m, analysisRunMetadata: {labels: {team: shop}}, analyses: [{name: x, templateName: errors, args: [{name: text,
		value: "{{ templates.a.podTemplateHash }} {{templates.a.replicaset.name}} {{experiment.availableAt}} {{experiment.finishedAt}} {{other}}"}]}]`)
	want := w.ReplicaSets[0].Labels[v1alpha1.HashLabel] + " ex-a 2030-01-01T00:00:00Z 2030-01-01T00:01:00Z {{other}}"
	if got := *w.run().Spec.Args[0].Value; got != want || w.run().Labels["team"] != "shop" {
		t.Errorf("got %q and %v, want %q", got, w.run().Labels, want)
	}
}

func TestServicePorts(t *testing.T) {
	w := running(t, strings.Replace(one, "{containerPort: 8080}", "{containerPort: 80, name: http}, {containerPort: 80}, {containerPort: 80, protocol: UDP}", 1))
	want := parse[[]corev1.ServicePort](t, `[{name: http, protocol: TCP, port: 80, targetPort: 80}, {name: port-80-udp, protocol: UDP, port: 80, targetPort: 80}]`)
	if diff := cmp.Diff(*want, w.Services[0].Spec.Ports) + cmp.Diff(w.ReplicaSets[0].Labels, w.Services[0].Spec.Selector); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	running(t, strings.Replace(one, "{containerPort: 8080}", "", 1)).requireObjects("rs/ex-a=2")
}
