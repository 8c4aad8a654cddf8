package smi_test

import (
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
)

const (
	routing  = `smi: {}`
	backends = `{service: canary, weight: 0}, {service: stable, weight: 100}`
	owners   = `ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: web-uid, controller: true, blockOwnerDeletion: true}]`
	split    = `{kind: TrafficSplit, metadata: {name: web, ` + owners + `}, spec: {service: stable, backends: [` + backends + `]}}`
)

func TestConformance(t *testing.T) {
	routertest.Conform(t, routertest.Subject{Routing: routing, Objects: split, Experiments: true, Drifts: []routertest.Drift{
		{Name: "quantities", Old: backends, New: `{service: canary, weight: 250m}, {service: stable, weight: "1"}`, Stable: 80, Canary: 20},
		{Name: "fractions", Old: backends, New: `{service: canary, weight: 0.5}, {service: stable, weight: 1.5}`, Stable: 75, Canary: 25},
		{Name: "beyond 64 bits", Old: backends, New: `{service: canary, weight: "9e30"}, {service: stable, weight: "-9e30"}`, Canary: 100},
		{Name: "an absurd exponent", Old: backends, New: `{service: canary, weight: "1e-2000000000"}, {service: stable, weight: 1}`, Stable: 100},
		{Name: "no canary", Old: `{service: canary, weight: 0}, `, Stable: 100},
		{Name: "no backends", Old: backends},
		{Name: "a stranger", Old: `weight: 0}`, New: `weight: 0}, {service: legacy, weight: 100}`, Stable: 50},
	}})
}

func TestItIsCreatedWithTheCanaryFirstAndStableLast(t *testing.T) {
	w := routertest.New(t, `smi: {rootService: root, trafficSplitName: split}`, "")
	w.RequireSplit(100, 0, false)
	changes := w.Steer(router.Want{Weight: 5, Additional: []router.Destination{routertest.Experiment("trial", 15)}})
	w.RequireEqual(w.Object("split"), `{apiVersion: "", kind: TrafficSplit, metadata: {name: split, namespace: shop, `+owners+`},
  spec: {service: root, backends: [{service: canary, weight: 5}, {service: trial, weight: 15}, {service: stable, weight: 80}]}}`)
	if got := changes[0]; got.Reason != "TrafficSplitCreated" || got.Failure != "TrafficSplitNotCreated" {
		t.Errorf("the events are %q and %q", got.Reason, got.Failure)
	}
}

func TestArgoRolloutsQuantitiesAreNotRewritten(t *testing.T) {
	w := routertest.New(t, routing, strings.Replace(split, backends, `{service: canary, weight: "5"}, {service: stable, weight: "95"}`, 1))
	if changes := w.Steer(router.Want{Weight: 5}); len(changes) > 0 {
		t.Errorf("wrote %v", changes[0].After)
	}
	w.Steer(router.Want{Weight: 10})
	w.RequireEqual(w.Object("web").Child("spec"), `{service: stable, backends: [{service: canary, weight: 10}, {service: stable, weight: 90}]}`)
}

func TestAnothersTrafficSplitIsRefused(t *testing.T) {
	for _, others := range []string{"labels: {}", strings.Replace(owners, "web-uid", "other-uid", 1)} {
		routertest.New(t, routing, strings.Replace(split, owners, others, 1)).RequireInvalid("smi.trafficSplitName", "TrafficSplit web", "does not belong")
	}
}
