package routertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// Experiment is a destination whose Service has port 8080 where the canary's has 80.
func Experiment(service string, weight int) router.Destination {
	return router.Destination{Service: service, Weight: weight, Hash: "hash-" + service, Ports: map[int64]int64{80: 8080}}
}

// requireAdditional expects the destinations of each router that has a place for them, and of no other.
func (w *World) requireAdditional(canary int, want ...router.Destination) (takers int) {
	w.t.Helper()
	shares := func(destinations []router.Destination) (all []string) {
		for _, d := range destinations {
			all = append(all, fmt.Sprint(d.Service, "=", d.Weight))
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, r := range w.Routers() {
		state := r.State()
		if state.Split == nil {
			continue
		}
		var listed []router.Destination
		if state.Split.TakesAdditional {
			takers, listed = takers+1, router.Want{Additional: want}.Weighted()
		}
		if got := state.Split; got.Canary != canary || got.Stable != 100-canary-router.Total(listed) || !slices.Equal(shares(got.Additional), shares(listed)) {
			w.t.Fatalf("%s says %+v; want canary %d and %q out of stable's share", state.Name, *got, canary, shares(listed))
		}
	}
	return takers
}

func (s Subject) experiments(t *testing.T) {
	w := s.world(t)
	w.Steer(router.Want{Subsets: hashes})
	atRest := w.copyObjects()
	for _, additional := range [][]router.Destination{
		{Experiment("exp-a", 10), Experiment("exp-b", 0)},
		{Experiment("exp-b", 5), Experiment("exp-a", 75)},
		{Experiment("exp-b", 5)},
		nil,
	} {
		for _, routes := range [][]router.Route{nil, {Header("first"), Mirror("second")}} {
			w.Steer(router.Want{Weight: 20, Routes: routes, Subsets: hashes, Additional: additional})
			if takers := w.requireAdditional(20, additional...); (takers > 0) != s.Experiments {
				t.Fatalf("%d objects take experiments", takers)
			}
		}
	}
	w.Steer(router.Want{Subsets: hashes})
	w.requireAsBefore(atRest)
}

// inheritedExperiments are known only from the Rollout's status, as Argo Rollouts leaves them.
func (s Subject) inheritedExperiments(t *testing.T) {
	w := s.world(t)
	d := Experiment("exp-a", 10)
	w.Steer(router.Want{Subsets: hashes, Additional: []router.Destination{d}})
	for _, object := range w.Objects {
		annotations := object.GetAnnotations()
		delete(annotations, router.RosterAnnotation)
		object.SetAnnotations(annotations)
	}
	w.Rollout.Status.Canary.Weights = &v1alpha1.TrafficWeights{Additional: []v1alpha1.WeightDestination{{ServiceName: d.Service, PodTemplateHash: d.Hash, Weight: 10}}}
	w.requireAdditional(0, d)

	w.Steer(router.Want{Subsets: hashes})
	w.requireAdditional(0)
	if text := fmt.Sprint(w.contents()); strings.Contains(text, d.Service) {
		t.Errorf("%s is still in %s", d.Service, text)
	}
}
