package rollout

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
)

const viaNGINX = `stableService: stable, canaryService: canary, trafficRouting: {nginx: {stableIngress: web}, maxTrafficWeight: %d}, `

// vast is a release in which pods are only numbers, so that there can be billions, which the simulator cannot have.
type vast struct {
	mesh
	plan Plan
}

// newVast returns a Rollout that has been deployed and has just been given a new image.
func newVast(t *testing.T, spec string) *vast {
	t.Helper()
	routes := routertest.New(t, `{}`, `{kind: Ingress, metadata: {name: web}, spec: {rules: [{http: {paths: [{backend: {service: {name: stable}}}]}}]}}`)
	routes.Rollout.Spec = *specOf(t, `{selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a}]}}, `+spec+`}`)
	w := &vast{mesh: mesh{t: t, routes: routes, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		Snapshot: Snapshot{Rollout: routes.Rollout, Live: true, Admission: &Admission{}, PodDepth: PodMetadata}}}
	w.addServices()
	w.run(20)
	w.Rollout.Generation, w.Rollout.Spec.Template.Spec.Containers[0].Image = 1, "new"
	return w
}

// run decides until only a person could change anything, and reports whether that took fewer decisions than most.
func (w *vast) run(most int) bool {
	w.t.Helper()
	for range most {
		if w.decide(); len(w.plan.Actions) > 0 {
			continue
		}
		if w.plan.WakeAt.IsZero() {
			return true
		}
		if !w.plan.WakeAt.After(w.now) {
			w.t.Fatalf("at %s it wants to wake at %s", w.now, w.plan.WakeAt)
		}
		w.now = w.plan.WakeAt
	}
	return false
}

func (w *vast) decide() {
	w.t.Helper()
	if canary := w.Rollout.Spec.Strategy.Canary; canary != nil && canary.TrafficRouting != nil {
		w.Routers = w.routes.Routers()
	}
	if w.plan = Decide(w.Snapshot, w.now); w.plan.Need != nil {
		w.t.Fatalf("it needs %+v", w.plan.Need)
	}
	for _, action := range w.plan.Actions {
		route, isRoute := action.Object.(*unstructured.Unstructured)
		switch {
		case action.Before != nil && equality.Semantic.DeepEqual(action.Before, action.Object):
			w.t.Fatalf("a write changes nothing: %s", action.Why)
		case action.Verb == Delete:
			w.ReplicaSets = slices.DeleteFunc(w.ReplicaSets, func(rs *appsv1.ReplicaSet) bool { return Object(rs) == action.Object })
		case action.Verb == Create && isRoute:
			w.routes.Objects = append(w.routes.Objects, route)
		default:
			w.apply(action)
		}
	}
}

func (w *vast) sizes() (stable, canary int64) {
	for _, rs := range w.ReplicaSets {
		if rs.Spec.Template.Spec.Containers[0].Image == "new" {
			canary = int64(*rs.Spec.Replicas)
		} else {
			stable = int64(*rs.Spec.Replicas)
		}
	}
	return stable, canary
}

func (w *vast) requireRest(stable, canary int64) {
	w.t.Helper()
	rests := w.run(60)
	if s, c := w.sizes(); !rests || s != stable || c != canary {
		w.t.Fatalf("at rest: %t, with %d and %d pods, want %d and %d; it waits for %s", rests, s, c, stable, canary, w.plan.Waiting)
	}
}

// shareUp is part/whole of n, rounded up, in numbers that cannot overflow.
func shareUp(n, part, whole int64) int64 {
	product := new(big.Int).Mul(big.NewInt(n), big.NewInt(part))
	return product.Div(product.Add(product, big.NewInt(whole-1)), big.NewInt(whole)).Int64()
}

func TestAbsurdSizes(t *testing.T) {
	const most = math.MaxInt32
	nginx := func(whole int, rest string) string { return canaryOf(fmt.Sprintf(viaNGINX, whole) + rest) }
	for spec, want := range map[string][2]int64{
		"replicas: 2147483647, " + canaryOf(`maxSurge: 2147483647%, steps: [{setWeight: 50}, {pause: {}}]`):                 {1 << 30, 1 << 30},
		"replicas: 2147483647, " + nginx(most, `steps: [{setWeight: 2147483646}, {pause: {}}]`):                             {most, most - 1},
		"replicas: 2000000000, " + nginx(most, `dynamicStableScale: true, steps: [{setWeight: 1}, {pause: {}}]`):            {2e9, 1},
		"replicas: 2000000000, " + nginx(1, `steps: [{setCanaryScale: {weight: 2000000000}}, {pause: {}}]`):                 {2e9, most},
		"replicas: 4, " + nginx(100, `minPodsPerReplicaSet: 2147483647, steps: [{setWeight: 1}, {pause: {}}]`):              {4, 4},
		"replicas: 4, " + nginx(100, `steps: [{setCanaryScale: {weight: -2147483648}}, {setWeight: 50}, {pause: {}}]`):      {4, 0},
		"replicas: 4, strategy: {blueGreen: {activeService: stable, autoPromotionEnabled: false, previewReplicaCount: -9}}": {4, 0},
	} {
		t.Run(spec, func(t *testing.T) { newVast(t, spec).requireRest(want[0], want[1]) })
	}
}

func TestAnyNumbersGiveExactSizesAndAnEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	upTo := func(most int64) int64 {
		return min(most, []int64{1, 2, 7, 100, random.Int64N(most) + 1, max(1, most-1), most}[random.IntN(7)])
	}
	positive := func() int64 { return upTo(math.MaxInt32) }
	signed := func() int64 { return []int64{0, -1, math.MinInt32, positive(), positive()}[random.IntN(5)] }
	for range 150 {
		replicas, whole, surge := positive(), positive(), max(25, positive())
		weight, dynamic := upTo(whole), random.IntN(2) == 0
		strategy := fmt.Sprintf(`maxSurge: %d%%, maxUnavailable: %d, replicaProgressThreshold: {type: Percent, value: %d}, `, surge, signed(), signed())
		routed, delays := false, fmt.Sprintf(`abortScaleDownDelaySeconds: %d, scaleDownDelayRevisionLimit: %d, `, -positive(), min(0, signed()))
		switch kind := random.IntN(4); kind {
		case 0:
			strategy = fmt.Sprintf(`strategy: {blueGreen: {activeService: stable, %s scaleDownDelaySeconds: %d, autoPromotionSeconds: %d, previewReplicaCount: %d}}`,
				delays, signed(), signed(), signed())
		case 1:
			strategy = canaryOf(strategy + fmt.Sprintf(`steps: [{setWeight: %d}, {pause: {duration: %d}}, {pause: {}}]`, upTo(100), positive()))
		default:
			routed = true
			strategy = canaryOf(strategy + delays + fmt.Sprintf(viaNGINX+`dynamicStableScale: %t, drainSeconds: %d, steps: [{setWeight: %d}, {pause: {duration: %d}}, {pause: {}}]`,
				whole, dynamic, positive(), weight, positive()))
		}
		spec := fmt.Sprintf(`replicas: %d, revisionHistoryLimit: %d, progressDeadlineSeconds: %d, rollbackWindow: {revisions: %d}, %s`, replicas, positive()-1, positive(), signed(), strategy)
		abort := random.IntN(2) == 0

		t.Run(spec, func(t *testing.T) {
			w := newVast(t, spec)
			if w.Rollout.Spec.Strategy.BlueGreen != nil {
				w.requireRest(0, replicas)
				return
			}
			w.check = func(Action) {
				if stable, canary := w.sizes(); !routed && stable+canary > replicas+shareUp(replicas, surge, 100) {
					t.Fatalf("%d and %d pods are over the ceiling", stable, canary)
				}
			}
			if routed {
				stable := replicas
				if dynamic {
					stable = shareUp(replicas, whole-weight, whole)
				}
				w.requireRest(stable, shareUp(replicas, weight, whole))
				w.routes.RequireSplit(int(whole-weight), int(weight), false)
			} else if !w.run(60) {
				t.Fatalf("it never comes to its pause, and waits for %s", w.plan.Waiting)
			}
			stable, canary := w.sizes()
			if got, want := int64(w.Rollout.Status.Replicas), min(stable+canary, math.MaxInt32); got != want {
				t.Errorf("status.replicas is %d, want %d", got, want)
			}
			if w.Rollout.Status.PauseConditions, w.Rollout.Status.Abort = nil, abort; abort {
				w.requireRest(replicas, 0)
			} else {
				w.requireRest(0, replicas)
			}
		})
	}
}

func TestThousandsOfStepsArePassedAHundredAtATime(t *testing.T) {
	w := newVast(t, "replicas: 4, "+canaryOf(fmt.Sprintf(viaNGINX, 100)+"steps: ["+strings.Repeat("{setWeight: 0},", 2000)+"]"))
	passed := 0
	w.check = func(action Action) {
		if len(action.Events) > maxStepsPassed+5 {
			t.Fatalf("one write has %d events", len(action.Events))
		}
		for _, event := range action.Events {
			passed += count(event.Reason == "RolloutStepCompleted")
		}
	}
	if w.requireRest(0, 4); passed != 2000 {
		t.Errorf("%d steps were passed", passed)
	}
}

func TestAMistakenDrainEndsOnceItIsCorrected(t *testing.T) {
	w := newVast(t, "replicas: 4, "+canaryOf(fmt.Sprintf(viaNGINX, 100)+"drainSeconds: 2000000000, dynamicStableScale: true, steps: [{setWeight: 50}, {pause: {}}]"))
	for range 10 {
		w.decide()
	}
	if stable, canary := w.sizes(); stable != 4 || canary != 2 {
		t.Fatalf("during the drain there are %d and %d pods", stable, canary)
	}
	corrected := w.now
	w.Rollout.Generation, w.Rollout.Spec.Strategy.Canary.DrainSeconds = 2, new(int32(5))
	if w.requireRest(2, 2); w.now.Sub(corrected) != 5*time.Second {
		t.Errorf("stable shrank after %s", w.now.Sub(corrected))
	}
}

func TestAbsurdStoredValues(t *testing.T) {
	w := newVast(t, "replicas: 4, "+canaryOf("steps: [{setWeight: 50}, {pause: {}}]"))
	w.ReplicaSets[0].Annotations[v1alpha1.RevisionAnnotation] = "99999999999999999999"
	w.requireRest(2, 2)
	if got := w.Rollout.Annotations[v1alpha1.RevisionAnnotation]; got != "1" {
		t.Errorf("the next revision is %s", got)
	}

	status := &w.Rollout.Status
	status.CurrentStepIndex, status.Duration.TotalManualPauseDurationSeconds = new(int32(math.MaxInt32)), new(int64(math.MaxInt64))
	w.now = w.now.Add(time.Hour)
	if w.requireRest(0, 4); *status.CurrentStepIndex != 2 || *status.Duration.TotalManualPauseDurationSeconds != math.MaxInt64 {
		t.Errorf("it ends at step %d, after %d seconds of pauses", *status.CurrentStepIndex, *status.Duration.TotalManualPauseDurationSeconds)
	}

	var runs []*metav1.ObjectMeta
	for _, name := range []string{"a.2147483647", "a.2147483648", "a.9223372036854775807"} {
		runs = append(runs, &metav1.ObjectMeta{Name: name})
	}
	if got := freeName(runs, "a", "."); got != "a.2147483649" {
		t.Errorf("the next run is %s", got)
	}
}

func TestNegativeNumbersGetAWarning(t *testing.T) {
	spec := specOf(t, canaryOf(fmt.Sprintf(viaNGINX, 100)+"abortScaleDownDelaySeconds: -1, steps: [{setCanaryScale: {replicas: -2}}]"))
	want := []string{
		"spec.strategy.canary.abortScaleDownDelaySeconds: -1 is negative, so an aborted revision is not kept",
		"spec.strategy.canary.steps[0].setCanaryScale.replicas: -2 is negative, so it counts as 0",
	}
	if got := Warnings(spec); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// Whatever the record says, pods that have traffic stay, and the release goes on to its end.
func FuzzExposure(f *testing.F) {
	for _, text := range []string{
		`{"lanes":{"stable":100},"next":{"stable":50},"at":"2030-01-01T00:00:05Z"}`, `null`, `{"lanes":{}}`, `{"lanes":{"gone":-100}}`,
		`{"lanes":{"a":9223372036854775807,"b":9223372036854775807}}`, `{"lanes":{"canary":100},"at":"9999-12-31T23:59:59Z"}`,
	} {
		f.Add(text, int64(0), int64(0), int32(0))
	}
	// Damaged text is seldom JSON, so the numbers are also varied by themselves.
	f.Add(`{"lanes":{"stable":$1,"canary":$2},"next":{"stable":$2},"at":"$T"}`, int64(100), int64(50), int32(5))
	f.Add(`{"lanes":{"stable":$1,"gone":$2}}`, int64(math.MaxInt32), int64(1), int32(0))
	f.Fuzz(func(t *testing.T, text string, first, second int64, after int32) {
		w := newVast(t, "replicas: 4, "+canaryOf(fmt.Sprintf(viaNGINX, 100)+"dynamicStableScale: true, steps: [{setWeight: 50}]"))
		w.ReplicaSets[0].Annotations[v1alpha1.ExposureAnnotation] = strings.NewReplacer(
			"$1", fmt.Sprint(first), "$2", fmt.Sprint(second), "$T", w.now.Add(seconds(after)).Format(time.RFC3339)).Replace(text)
		began := w.now
		w.check = func(Action) {
			split := w.routes.Routers()[0].State().Split
			if stable, _ := w.sizes(); w.Rollout.Status.StableRS != w.Rollout.Status.CurrentPodHash && stable < shareUp(4, int64(split.Stable), 100) {
				t.Fatalf("stable has %d pods for weight %d", stable, split.Stable)
			}
		}
		if w.requireRest(0, 4); w.now.Sub(began) > 2*time.Hour {
			t.Errorf("the release took %s", w.now.Sub(began))
		}
	})
}
