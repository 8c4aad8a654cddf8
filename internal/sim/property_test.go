package sim

import (
	"errors"
	"flag"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// TestMain makes the property tests repeatable. -rapid.seed and -rapid.checks still override this.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	// Little stays alive, so the default would collect all the time.
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

var strategies = []struct {
	name  string
	specs *rapid.Generator[v1alpha1.RolloutSpec]
}{{"canary", basicCanaries}, {"routed", routedCanaries}, {"blue-green", blueGreens}}

func TestGuaranteesHoldInAnyOrder(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, k.property)
		})
	}
}

// experimentStories are spent on a step that the others seldom reach.
func experimentStories(routed *rapid.Generator[v1alpha1.RolloutSpec]) *rapid.Generator[story] {
	specs := rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
		spec := routed.Draw(t, "spec")
		canary := spec.Strategy.Canary
		step := v1alpha1.CanaryStep{Experiment: drawExperiment(t, canary.TrafficRouting.Nginx == nil)}
		canary.Steps = slices.Insert(canary.Steps, min(len(canary.Steps), rapid.IntRange(0, 1).Draw(t, "at")), step)
		return spec
	})
	return gatedStories(specs, "wait", "sicken-newest", "scale", "sicken", "abort", "retry", "image", "mend", "promote", "full", "terminate", "revert", "crash")
}

// misled decides on a changed copy of the Rollout.
func misled(change func(*v1alpha1.Rollout)) decider {
	return func(s rollout.Snapshot, now time.Time) rollout.Plan {
		s.Rollout = s.Rollout.DeepCopy()
		change(s.Rollout)
		return rollout.Decide(s, now)
	}
}

// silent hides whether a router has confirmed.
type silent struct{ router.Router }

func (s silent) State() router.State {
	state := s.Router.State()
	if state.Split != nil {
		state.Split.Confirmation = router.Unreported
	}
	return state
}

// TestChecksCatchFaultyDecisions takes one protection away at a time. A check that cannot fail proves nothing.
func TestChecksCatchFaultyDecisions(t *testing.T) {
	// A fault that needs a rare order of events is found ten times sooner by stories that keep to these beats.
	focus := map[string][]string{"a ReplicaSet's status is always believed": {"image", "undo"}}
	for name, c := range map[string]struct {
		guarantee string
		specs     *rapid.Generator[v1alpha1.RolloutSpec]
		decide    decider
	}{
		"one pod too many": {"G1", basicCanaries, misled(func(ro *v1alpha1.Rollout) {
			ro.Spec.Strategy.Canary.MaxSurge = ptr.To(intstr.FromInt(rollout.BudgetOf(&ro.Spec).MaxSurge + 1))
		})},
		"terminating pods are not counted": {"G1", basicCanaries, misled(func(ro *v1alpha1.Rollout) { ro.Spec.PodReplacementPolicy = "" })},
		"a ReplicaSet's status is always believed": {"G1", basicCanaries, func(s rollout.Snapshot, now time.Time) rollout.Plan {
			plan := rollout.Decide(s, now)
			for _, action := range plan.Actions {
				if rs, ok := action.Object.(*appsv1.ReplicaSet); ok && action.Verb == rollout.Update {
					delete(rs.Annotations, v1alpha1.RecountAnnotation)
				}
			}
			plan.Actions = slices.DeleteFunc(plan.Actions, func(a rollout.Action) bool { return a.Why == "count its pods directly" })
			return plan
		}},
		"one pod too few": {"G2", basicCanaries, misled(func(ro *v1alpha1.Rollout) {
			ro.Spec.Strategy.Canary.MaxUnavailable = ptr.To(intstr.FromInt(rollout.BudgetOf(&ro.Spec).MaxUnavailable + 1))
		})},
		"a stale cache is trusted": {"G2", basicCanaries, func(s rollout.Snapshot, now time.Time) rollout.Plan {
			wasLive := s.Live
			s.Live = true
			plan := rollout.Decide(s, now)
			if plan.Need != nil && !wasLive {
				plan.Need = &rollout.Need{Live: true}
			}
			return plan
		}},
		"the drain is skipped": {"G3", routedCanaries, misled(func(ro *v1alpha1.Rollout) { ro.Spec.Strategy.Canary.DrainSeconds = new(int32) })},
		"the router's confirmation is not awaited": {"G3", routedCanaries, func(s rollout.Snapshot, now time.Time) rollout.Plan {
			s.Routers = slices.Clone(s.Routers)
			for i, r := range s.Routers {
				s.Routers[i] = silent{r}
			}
			return rollout.Decide(s, now)
		}},
		"pods count before they are available": {"G3", blueGreens, func(s rollout.Snapshot, now time.Time) rollout.Plan {
			s.ReplicaSets = slices.Clone(s.ReplicaSets)
			for i, rs := range s.ReplicaSets {
				s.ReplicaSets[i] = rs.DeepCopy()
				s.ReplicaSets[i].Status.AvailableReplicas, s.ReplicaSets[i].Status.ReadyReplicas = rs.Status.Replicas, rs.Status.Replicas
			}
			return rollout.Decide(s, now)
		}},
		"the pod floor is ignored": {"G4", routedCanaries, misled(func(ro *v1alpha1.Rollout) { ro.Spec.Strategy.Canary.MinPodsPerReplicaSet = nil })},
		"a full promotion beats an abort": {"G5", basicCanaries, misled(func(ro *v1alpha1.Rollout) {
			ro.Status.Abort = ro.Status.Abort && !ro.Status.PromoteFull
		})},
		"the status is always written": {"G9", basicCanaries, func(s rollout.Snapshot, now time.Time) rollout.Plan {
			plan := rollout.Decide(s, now)
			if plan.Need == nil && len(plan.Actions) == 0 {
				plan.Actions = []rollout.Action{{Verb: rollout.UpdateStatus, Before: s.Rollout, Object: s.Rollout}}
			}
			return plan
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kinds := allBeats
			if few, rare := focus[name]; rare {
				kinds = few
			}
			mustBreak(t, stories(c.specs, kinds), Options{Decide: c.decide}, c.guarantee, "")
		})
	}
}

// mustBreak plays stories until one breaks the guarantee, with a detail that contains the text.
func mustBreak(t *testing.T, generator *rapid.Generator[story], faulty Options, guarantee, text string) {
	const tries = 5000
	for seed := range tries {
		var violation *Violation
		if errors.As(play(generator.Example(seed), faulty), &violation) && violation.Guarantee == guarantee && strings.Contains(violation.Detail, text) {
			t.Logf("story %d: %v", seed, violation)
			return
		}
	}
	t.Errorf("none of %d stories broke %s", tries, guarantee)
}
