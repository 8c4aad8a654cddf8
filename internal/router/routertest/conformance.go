package routertest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// Subject is one way to set a router up.
type Subject struct {
	// Routing and Objects are as for New. The objects give stable everything, and all are needed but those that the Rollout owns.
	Routing, Objects string
	// Headers and Mirrors say which managed routes it can do. It must ignore the others.
	Headers, Mirrors bool
	// Experiments says that an object has a place for additional destinations. Any other must ignore them.
	Experiments bool
	// Percent says that its weights are always out of 100. It must refuse any other maxTrafficWeight.
	Percent bool
	Drifts  []Drift
}

// Drift is someone else's edit, and the highest shares out of 100 that it leaves.
type Drift struct {
	Name string
	// Old is replaced with New, once, in the Subject's objects.
	Old, New       string
	Stable, Canary int
}

var hashes = router.Subsets{Stable: "old", Canary: "new"}

// Conform checks the contract of router.Router.
func Conform(t *testing.T, s Subject) {
	t.Run("every weight", s.everyWeight)
	t.Run("absurd weights", s.absurdWeights)
	t.Run("subsets", s.subsets)
	t.Run("foreign fields", s.foreignFields)
	t.Run("managed routes", s.managedRoutes)
	t.Run("experiments", s.experiments)
	t.Run("inherited experiments", s.inheritedExperiments)
	t.Run("missing objects", s.missingObjects)
	if len(s.Drifts) == 0 {
		t.Error("there is no drift to test")
	}
	for _, drift := range s.Drifts {
		t.Run("drift/"+drift.Name, func(t *testing.T) { s.drift(t, drift) })
	}
}

func (s Subject) world(t *testing.T) *World {
	w := New(t, s.Routing, s.Objects)
	w.Rollout.Spec.Strategy.Canary.TrafficRouting.ManagedRoutes = []v1alpha1.ManagedRoute{{Name: "first"}, {Name: "second"}}
	return w
}

// RequireSplit expects this of every router that has weights.
func (w *World) RequireSplit(stable, canary int, extra bool) {
	w.t.Helper()
	checked := false
	for _, r := range w.Routers() {
		if state := r.State(); state.Split != nil {
			checked = true
			if got := *state.Split; got.Stable != stable || got.Canary != canary || got.Extra != extra {
				w.t.Fatalf("%s says %+v; want stable %d, canary %d, extra %t", state.Name, got, stable, canary, extra)
			}
		}
	}
	if !checked {
		w.t.Fatal("no router has weights")
	}
}

func (s Subject) everyWeight(t *testing.T) {
	for _, maxWeight := range []*int32{nil, new(int32(7)), new(int32(250))} {
		w := s.world(t)
		strategy := w.Rollout.Spec.Strategy.Canary
		strategy.TrafficRouting.MaxTrafficWeight = maxWeight
		if s.Percent && maxWeight != nil {
			w.RequireInvalid("maxTrafficWeight", "must be 100")
			continue
		}
		whole := router.MaxWeight(strategy)
		w.RequireSplit(whole, 0, false)
		for weight := whole; weight >= 0; weight-- {
			w.Steer(router.Want{Weight: weight, Subsets: hashes})
			w.RequireSplit(whole-weight, weight, false)
		}
	}
}

// absurdWeights gives every destination the largest weight, which must read as traffic and be repaired.
func (s Subject) absurdWeights(t *testing.T) {
	w := s.world(t)
	w.Steer(router.Want{Weight: 50, Subsets: hashes})
	for _, object := range w.Objects {
		walk(object.Object, func(node tree.Node) {
			if node.Int("weight", 0) == 50 {
				node["weight"] = int64(math.MaxInt64)
			}
		})
	}
	if most := w.highest(); most.Canary < 50 || most.Canary > 100 || most.Stable < 0 || most.Stable > 100 || most.Stable+most.Canary < 100 {
		t.Errorf("they read as %+v", most)
	}
	w.Steer(router.Want{Weight: 30, Subsets: hashes})
	w.RequireSplit(70, 30, false)
}

func (s Subject) subsets(t *testing.T) {
	w := s.world(t)
	for _, want := range []router.Subsets{{Stable: "old"}, hashes, {Stable: "new", Canary: "new"}, {}} {
		w.Steer(router.Want{Subsets: want})
		w.RequireSplit(100, 0, false)
		for _, r := range w.Routers() {
			if state := r.State(); state.Subsets != nil && *state.Subsets != want {
				t.Errorf("%s selects %+v, want %+v", state.Name, *state.Subsets, want)
			}
		}
	}
}

// foreignFields puts a field that no router knows into every part of every object.
func (s Subject) foreignFields(t *testing.T) {
	w := s.world(t)
	marks := 0
	for _, object := range w.Objects {
		walk(object.Object, func(node tree.Node) {
			marks++
			node["example.com/foreign"] = fmt.Sprint("mark-", marks, ".")
		})
	}
	w.Steer(router.Want{Subsets: hashes})
	atRest := w.copyObjects()

	w.Steer(router.Want{Weight: 40, Routes: []router.Route{Header("first"), Mirror("second")}, Subsets: router.Subsets{Stable: "a", Canary: "b"},
		Additional: []router.Destination{Experiment("exp-a", 10)}})
	text := fmt.Sprint(w.contents())
	for mark := 1; mark <= marks; mark++ {
		if !strings.Contains(text, fmt.Sprint("mark-", mark, ".")) {
			t.Errorf("foreign field %d of %d is lost from %s", mark, marks, text)
		}
	}
	w.Steer(router.Want{Subsets: hashes})
	w.requireAsBefore(atRest)
}

func (w *World) requireAsBefore(atRest []*unstructured.Unstructured) {
	w.t.Helper()
	for _, object := range slices.Concat(atRest, w.Objects) {
		// The API server does not store an empty map of labels.
		if len(object.GetLabels()) == 0 {
			object.SetLabels(nil)
		}
	}
	if diff := cmp.Diff(atRest, w.Objects); diff != "" {
		w.t.Errorf("a release leaves a trace (-before +after):\n%s", diff)
	}
}

func (s Subject) managedRoutes(t *testing.T) {
	w := s.world(t)
	for _, routes := range [][]router.Route{
		{Header("second")},
		{Header("first"), Header("second")},
		{Header("second"), Header("first")},
		{Mirror("first"), Header("second")},
		{Mirror("first")},
		nil,
	} {
		var want []string
		for _, route := range routes {
			if route.Header != nil && s.Headers {
				want = append(want, route.Header.Name)
			} else if route.Mirror != nil && s.Mirrors {
				want = append(want, route.Mirror.Name)
			}
		}
		for _, weight := range []int{0, 30} {
			w.Steer(router.Want{Weight: weight, Routes: routes, Subsets: hashes})
			w.RequireSplit(100-weight, weight, len(want) > 0)
		}
		var got []string
		note := func(name string) {
			if name == "first" || name == "second" {
				got = append(got, name)
			}
		}
		walk(w.Objects[0].Object, func(node tree.Node) { note(node.Text("name")) })
		// Where each is an object of its own, the higher priority wins.
		priority := func(object *unstructured.Unstructured) (highest int64) {
			walk(object.Object, func(node tree.Node) { highest = max(highest, node.Int("priority", 0)) })
			return highest
		}
		for _, object := range slices.SortedFunc(slices.Values(w.Objects), func(a, b *unstructured.Unstructured) int { return int(priority(b) - priority(a)) }) {
			note(object.GetName())
		}
		if !slices.Equal(got, want) {
			t.Errorf("the managed routes are %q, want %q", got, want)
		}
	}
}

func (s Subject) missingObjects(t *testing.T) {
	for i, object := range s.world(t).Objects {
		w := s.world(t)
		w.Objects = slices.Delete(w.Objects, i, i+1)
		if metav1.GetControllerOfNoCopy(object) == nil {
			w.RequireInvalid("spec.strategy.canary.trafficRouting.", object.GetKind(), object.GetName())
		}
	}
	_, err := registry.Open(s.world(t).Rollout, func(router.Query) ([]*unstructured.Unstructured, error) { return nil, errors.New("no CRD") })
	if text := fmt.Sprint(err); !strings.HasPrefix(text, "spec.strategy.canary.trafficRouting.") || !strings.HasSuffix(text, "no CRD") {
		t.Errorf("a kind that cannot be read gives: %v", err)
	}
}

func (s Subject) drift(t *testing.T, drift Drift) {
	if !strings.Contains(s.Objects, drift.Old) {
		t.Fatalf("%q is not in the objects", drift.Old)
	}
	s.Objects = strings.Replace(s.Objects, drift.Old, drift.New, 1)
	if most := s.world(t).highest(); most.Stable != drift.Stable || most.Canary != drift.Canary {
		t.Errorf("stable has %d and the canary %d; want %d and %d", most.Stable, most.Canary, drift.Stable, drift.Canary)
	}
	for _, weight := range []int{0, drift.Canary} {
		w := s.world(t)
		w.Steer(router.Want{Weight: weight, Subsets: hashes})
		w.RequireSplit(100-weight, weight, false)
	}
}

func (w *World) contents() (all []tree.Object) {
	for _, object := range w.Objects {
		all = append(all, object.Object)
	}
	return all
}

// walk visits every object under a node, and the items of each list in order.
func walk(node tree.Node, visit func(tree.Node)) {
	for key := range node {
		if child := node.Child(key); child != nil {
			walk(child, visit)
		}
		for _, item := range node.List(key) {
			walk(item, visit)
		}
	}
	visit(node)
}
