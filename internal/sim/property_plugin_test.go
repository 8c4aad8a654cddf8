package sim

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

const stepPluginName = "example/step"

// pluggedCanaries have a router plugin in place of the other routers, or beside them, and may have plugin steps.
var pluggedCanaries = rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
	spec := routedCanaries.Draw(t, "spec")
	canary := spec.Strategy.Canary
	routing := canary.TrafficRouting
	if rapid.IntRange(0, 3).Draw(t, "alone") > 0 {
		routing.Istio, routing.Nginx, routing.Plugins = nil, nil, nil
	}
	if routing.Plugins == nil {
		routing.Plugins = map[string]json.RawMessage{}
	}
	routing.Plugins[rapid.SampledFrom([]string{"example/router", "example/silent"}).Draw(t, "plugin")] = json.RawMessage("{}")
	for range rapid.IntRange(0, 2).Draw(t, "pluginSteps") {
		step := v1alpha1.CanaryStep{Plugin: &v1alpha1.PluginStep{Name: stepPluginName}}
		canary.Steps = slices.Insert(canary.Steps, rapid.IntRange(0, len(canary.Steps)).Draw(t, "at"), step)
	}
	return spec
})

func usesPlugins(ro *v1alpha1.Rollout) bool { return len(plugged.Names(ro)) > 0 }

func (b beat) setMood(c *Cluster) {
	if b.N < 8 {
		c.SetMood(plugged.Names(c.Rollout())[0], []Mood{Refusing, Missing, Hanging, Stalling, ""}[b.N%5])
	} else {
		c.SetMood(stepPluginName, []Mood{Refusing, Missing, Hanging, Stalling, Failing}[b.N%5])
	}
}

var pluginBeats = slices.Concat([]string{"mood", "mood", "mood", "mend"}, allBeats)

func TestTakingAPluginsErrorForSuccessIsCaught(t *testing.T) {
	t.Parallel()
	credulous := func(s rollout.Snapshot, now time.Time) rollout.Plan {
		if a := s.Answers.Router; a != nil {
			s.Answers.Router = &rollout.RouterAnswer{Call: a.Call, At: a.At, Confirmation: router.Unreported}
		}
		return rollout.Decide(s, now)
	}
	mustBreak(t, stories(pluggedCanaries, []string{"mood", "abort", "wait"}), Options{Decide: credulous}, "G3", "leaves")
}

// The routes' owner has put all traffic on the Services already, so first orders that say the same raise no share.
func TestFirstOrdersThatMoveNoTrafficNeedNoPods(t *testing.T) {
	t.Parallel()
	c, ro := New(Options{PodStart: time.Minute}), newRollout()
	patch(t, &ro.Spec, `{replicas: 0, strategy: {canary: {pingPong: {pingService: ping, pongService: pong}, trafficRouting: {plugins: {example/router: {}}}}}}`)
	setUp(c, ro)
	c.Apply(ro)
	for slices.ContainsFunc(c.stored.services, func(s *corev1.Service) bool { return s.Spec.Selector[v1alpha1.HashLabel] == "" }) {
		if !c.step() {
			t.Fatal("the Services were not pointed")
		}
	}
	if c.proxy.ordered != nil {
		t.Fatal("the orders came before the Services")
	}
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = new(int32(6)) })
	check(t, c.Settle(2*time.Minute, time.Hour))
	check(t, checkOutcome(c))
}
