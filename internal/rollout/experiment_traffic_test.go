package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
)

// mesh is a Rollout of 10 pods on real Istio objects, at an experiment step that follows weight 20.
type mesh struct {
	t      *testing.T
	routes *routertest.World
	Snapshot
	now time.Time
	// check, if set, sees each action before it is applied.
	check func(Action)
}

func newMesh(t *testing.T, weight int) *mesh {
	routes := routertest.New(t, `istio: {virtualService: {name: web}, destinationRule: {name: rule, stableSubsetName: a, canarySubsetName: b}}`,
		`{kind: VirtualService, metadata: {name: web}, spec: {http: [{route: [{destination: {host: web, subset: a}, weight: 100}, {destination: {host: web, subset: b}, weight: 0}]}]}}`+
			"\n---\n{kind: DestinationRule, metadata: {name: rule}, spec: {host: web}}")
	ro, routing := routes.Rollout, routes.Rollout.Spec.Strategy.Canary.TrafficRouting
	ro.Spec = v1alpha1.RolloutSpec{}
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, `{replicas: 10, selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: old, ports: [{containerPort: 80}]}]}},
		strategy: {canary: {steps: [{setWeight: 20}, {experiment: {templates: [{name: x, specRef: canary, replicas: 2, weight: %d}]}}, {pause: {}}]}}}`, weight), &ro.Spec); err != nil {
		t.Fatal(err)
	}
	ro.Spec.Strategy.Canary.TrafficRouting = routing
	m := &mesh{t: t, routes: routes, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Snapshot: Snapshot{Rollout: ro, Live: true, Admission: &Admission{}, PodDepth: NoPods}}
	m.wait(time.Minute)
	m.Rollout.Generation, m.Rollout.Spec.Template.Spec.Containers[0].Image = 1, "new"
	m.wait(time.Minute)
	m.require("80/20 none, 0 subsets, unexposed, step 1")
	return m
}

// wait applies each Plan, a second at a time. Pods are available as soon as they are asked for.
func (m *mesh) wait(d time.Duration) {
	m.t.Helper()
	for end, writes := m.now.Add(d), 0; !m.now.After(end); {
		m.routes.Rollout = m.Rollout
		m.Routers = m.routes.Routers()
		plan := Decide(m.Snapshot, m.now)
		if writes += len(plan.Actions); plan.Need != nil || writes > 200 {
			m.t.Fatalf("it does not settle: %+v %+v", plan.Need, plan.Actions)
		}
		for _, action := range plan.Actions {
			m.apply(action)
		}
		if len(plan.Actions) == 0 {
			m.now = m.now.Add(time.Second)
		}
	}
}

func (m *mesh) apply(action Action) {
	if m.check != nil {
		m.check(action)
	}
	switch object := action.Object.(type) {
	case *v1alpha1.Rollout:
		if action.Verb == UpdateStatus {
			m.Rollout.Status = object.Status
		} else {
			m.Rollout.Annotations = object.Annotations
		}
	case *v1alpha1.Experiment:
		if action.Verb == Create {
			m.Experiments = append(m.Experiments, object)
		} else if e := m.Experiments[0]; object.Spec.Terminate != action.Before.(*v1alpha1.Experiment).Spec.Terminate {
			e.Spec.Terminate = true
		} else {
			e.Annotations = object.Annotations
		}
	case *appsv1.ReplicaSet:
		delete(object.Annotations, v1alpha1.RecountAnnotation)
		if size := *object.Spec.Replicas; size != object.Status.Replicas {
			object.Status = appsv1.ReplicaSetStatus{Replicas: size, ReadyReplicas: size, AvailableReplicas: size}
		}
		if old, exists := byName(m.ReplicaSets, object.Name); exists {
			*old = *object
		} else {
			m.ReplicaSets = append(m.ReplicaSets, object)
		}
	case *corev1.Service:
		old, _ := byName(m.Services, object.Name)
		*old = *object
	case *unstructured.Unstructured:
		action.Before.(*unstructured.Unstructured).Object = object.Object
	}
}

func (m *mesh) report(phase v1alpha1.AnalysisPhase, available int32) {
	m.t.Helper()
	m.Experiments[0].Status = v1alpha1.ExperimentStatus{Phase: phase, TemplateStatuses: []v1alpha1.TemplateStatus{
		{Name: "x", ServiceName: "x", PodTemplateHash: "hash", AvailableReplicas: available}}}
	m.wait(0)
}

func (m *mesh) stableHas(available int32) {
	m.ReplicaSets[0].Status.ReadyReplicas, m.ReplicaSets[0].Status.AvailableReplicas = available, available
}

func (m *mesh) require(want string) {
	m.t.Helper()
	split, exposure := m.Routers[0].State().Split, "unexposed"
	if len(m.Experiments) > 0 && m.Experiments[0].Annotations[v1alpha1.ExposureAnnotation] != "" {
		exposure = "exposed"
	}
	got := fmt.Sprintf("%d/%d %s, %d subsets, %s, step %d", split.Stable, split.Canary, describeShares(split.Additional),
		len(m.routes.Object("rule").Child("spec").List("subsets"))-2, exposure, *m.Rollout.Status.CurrentStepIndex)
	if got != want {
		m.t.Fatalf("got %q, want %q", got, want)
	}
	if w := m.Rollout.Status.Canary.Weights; int(w.Stable.Weight) != split.Stable || len(w.Additional) != len(split.Additional) {
		m.t.Fatalf("at %q the status says %+v", got, *w)
	}
}

func TestExperimentTrafficFollowsItsPods(t *testing.T) {
	m := newMesh(t, 30)
	m.report("Pending", 1)
	m.require("80/20 none, 0 subsets, unexposed, step 1")
	m.report("Running", 2)
	m.require("80/20 none, 1 subsets, exposed, step 1")
	m.wait(5 * time.Second)
	m.require("50/20 x=30, 1 subsets, exposed, step 1")
	m.report("Running", 1)
	m.require("70/20 x=10, 1 subsets, exposed, step 1")
	m.report("Running", 0)
	m.require("80/20 none, 1 subsets, exposed, step 1")
	m.report("Running", 2)
	m.require("50/20 x=30, 1 subsets, exposed, step 1")

	m.stableHas(6)
	m.report("Successful", 2)
	m.wait(time.Minute)
	m.require("60/20 x=20, 1 subsets, exposed, step 1")
	if got := m.Rollout.Status.Message; !strings.Contains(got, "stable to take back") {
		t.Errorf("the status says %q", got)
	}
	m.stableHas(10)
	m.wait(3 * time.Second)
	m.require("80/20 none, 1 subsets, exposed, step 2")
	m.wait(2 * time.Second)
	m.require("80/20 none, 0 subsets, unexposed, step 2")
}

func TestAWeightedExperimentStartsWithItsTraffic(t *testing.T) {
	for service, test := range map[string]struct {
		after, delay time.Duration
		want         string
	}{
		"x": {5 * time.Second, 5 * time.Second, "50/20 x=30, 1 subsets, exposed, step 1"},
		// Without a Service there is no traffic to wait for.
		"": {0, 0, "80/20 none, 0 subsets, unexposed, step 1"},
	} {
		m := newMesh(t, 30)
		e, want := m.Experiments[0], m.now.Add(test.after+test.delay).Format(time.RFC3339)
		if got := e.Annotations[v1alpha1.StartAnnotation]; got != v1alpha1.StartAwaitsTraffic {
			t.Fatalf("it is created with the start %q", got)
		}
		e.Status = v1alpha1.ExperimentStatus{Phase: "Pending", TemplateStatuses: []v1alpha1.TemplateStatus{
			{Name: "x", Status: "Running", ServiceName: service, PodTemplateHash: "hash", AvailableReplicas: 2}}}
		m.wait(time.Minute)
		m.require(test.want)
		if got := e.Annotations[v1alpha1.StartAnnotation]; got != want {
			t.Errorf("with the Service %q it may start at %s, want %s", service, got, want)
		}
	}
}

func TestAnInvalidExperimentIsExplained(t *testing.T) {
	m := newMesh(t, 30)
	m.Experiments[0].Status.Conditions = []v1alpha1.ExperimentCondition{{Type: v1alpha1.InvalidExperimentSpec, Message: "a name is repeated"}}
	m.wait(0)
	if got := m.Rollout.Status.Message; !strings.Contains(got, "a name is repeated") {
		t.Errorf("the status says %q", got)
	}
}

func TestNamesOfOtherOwnersAreTriedOnce(t *testing.T) {
	// A Snapshot shows one at a time.
	name := "app-2"
	for _, want := range []string{"app-2.1", "app-2.2", "app-2.3"} {
		holder := &v1alpha1.AnalysisRun{}
		holder.Name = name
		if name = freeName([]*v1alpha1.AnalysisRun{holder}, "app-2", runSeparator); name != want {
			t.Fatalf("after %s comes %s, want %s", holder.Name, name, want)
		}
	}
}

func TestExperimentTrafficEnds(t *testing.T) {
	for name, test := range map[string]struct {
		event func(*mesh)
		want  string
	}{
		"failed":  {func(m *mesh) { m.report("Failed", 2) }, "100/0 none, 0 subsets, unexposed, step 0"},
		"aborted": {func(m *mesh) { m.Rollout.Status.Abort = true }, "100/0 none, 0 subsets, unexposed, step 0"},
		"deleted": {func(m *mesh) { m.Experiments = nil }, "80/20 none, 0 subsets, unexposed, step 1"},
		"skipped": {func(m *mesh) { *m.Rollout.Status.CurrentStepIndex = 2 }, "80/20 none, 0 subsets, unexposed, step 2"},
		"aborted onto a weak stable": {func(m *mesh) {
			m.stableHas(5)
			m.Rollout.Status.Abort = true
		}, "50/20 x=30, 1 subsets, exposed, step 0"},
		"taken over": {func(m *mesh) {
			delete(m.Experiments[0].Annotations, v1alpha1.ExposureAnnotation)
			for _, object := range m.routes.Objects {
				unstructured.RemoveNestedField(object.Object, "metadata", "annotations", router.RosterAnnotation)
			}
		}, "50/20 x=30, 1 subsets, exposed, step 1"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMesh(t, 30)
			m.report("Running", 2)
			m.wait(5 * time.Second)
			test.event(m)
			m.wait(10 * time.Second)
			m.require(test.want)
		})
	}
}

func TestAnExperimentTakesOnlyFromStable(t *testing.T) {
	m := newMesh(t, 90)
	m.report("Running", 2)
	m.wait(5 * time.Second)
	m.require("0/20 x=80, 1 subsets, exposed, step 1")

	v, _ := observe(m.Snapshot, m.now, nil)
	for _, want := range []string{"templates[0].weight: is cut to 80", "has no effect on VirtualService web"} {
		if got := strings.Join(unweighable(v), ";"); !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
		v.states[0].Split.TakesAdditional = false
	}
}

func TestExperimentPortsFollowTheCanaryService(t *testing.T) {
	var service corev1.Service
	var spec v1alpha1.TemplateSpec
	for text, into := range map[string]any{
		`spec: {ports: [{port: 80, targetPort: http}, {port: 443, targetPort: 8443}]}`:                                                 &service,
		`template: {spec: {containers: [{ports: [{containerPort: 9090}, {name: http, containerPort: 8080}, {containerPort: 8443}]}]}}`: &spec,
	} {
		if err := yaml.UnmarshalStrict([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	v := &view{ro: &v1alpha1.Rollout{}, traffic: traffic{trial: &lane{service: &service}}}
	if d := v.destination(&spec, &v1alpha1.TemplateStatus{}); d.Port(80) != 8080 || d.Port(443) != 8443 || d.Port(0) != 0 {
		t.Errorf("the ports are %v", d.Ports)
	}
}
