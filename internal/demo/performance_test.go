package demo

import (
	"context"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// misledStage has a controller that works from a different spec than the one that the demo judges by,
// so that its status and the simulator's own checks see nothing wrong.
type misledStage struct {
	stage
	name    string
	mislead func(*v1alpha1.RolloutSpec)
}

func (st misledStage) Apply(ctx context.Context, s *subject, v *version) error {
	changed := &version{rollout: v.rollout.DeepCopy(), source: v.source}
	if s.key.Name == st.name {
		st.mislead(&changed.rollout.Spec)
	}
	return st.stage.Apply(ctx, s, changed)
}

// boastingStage reports every release as finished as soon as the controller has seen it.
type boastingStage struct{ stage }

func (st boastingStage) Observe(ctx context.Context, s *subject) (observation, error) {
	seen, err := st.stage.Observe(ctx, s)
	seen.rollout = seen.rollout.DeepCopy()
	status := &seen.rollout.Status
	status.Phase, status.StableRS, status.PauseConditions = v1alpha1.RolloutPhaseHealthy, status.CurrentPodHash, nil
	return seen, err
}

func TestAFaultyControllerFailsTheDemo(t *testing.T) {
	t.Parallel()
	misled := func(name string, change func(*v1alpha1.RolloutSpec)) func(stage) stage {
		return func(st stage) stage { return misledStage{st, name, change} }
	}
	for name, test := range map[string]struct {
		spoil func(stage) stage
		want  string
	}{
		"surges": {
			misled("consumer", func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.MaxSurge = new(intstr.FromInt(1)) }),
			"a guarantee was broken: peak pod count: 4",
		},
		"does not wait for exits": {
			misled("consumer", func(spec *v1alpha1.RolloutSpec) { spec.PodReplacementPolicy = "" }),
			"a guarantee was broken: peak pod count: 4",
		},
		"takes too many pods down": {
			misled("consumer", func(spec *v1alpha1.RolloutSpec) {
				spec.Strategy.Canary.MaxUnavailable, spec.Strategy.Canary.Steps = new(intstr.FromInt(2)), nil
			}),
			"a guarantee was broken: lowest availability: 1",
		},
		"finds the spec invalid": {
			misled("consumer", func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.StableService = "gone" }),
			"InvalidSpec: The Rollout \"consumer\" is invalid: spec.strategy.canary.stableService",
		},
		"writes no disruption budget": {
			misled("shop", func(spec *v1alpha1.RolloutSpec) { spec.DisruptionBudget = nil }),
			"shop: a guarantee was broken: uncovered traffic: 10%",
		},
		"keeps no floor": {
			misled("shop", func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.MinPodsPerReplicaSet = nil }),
			"uncovered traffic: 10%, when v2 had 10% with 0 ready",
		},
		"raises the weight ahead of the pods": {
			misled("shop", func(spec *v1alpha1.RolloutSpec) {
				spec.Strategy.Canary.ReplicaProgressThreshold = &v1alpha1.ReplicaProgressThreshold{Type: v1alpha1.ProgressTypePods, Value: 2}
			}),
			"when v2 had 100% with 2 ready",
		},
		"routes nothing": {
			misled("shop", func(spec *v1alpha1.RolloutSpec) {
				spec.Strategy.Canary.TrafficRouting, spec.Strategy.Canary.ScaleDownDelaySeconds = nil, nil
			}),
			"uncovered traffic: unknown, since no traffic was seen",
		},
		"skips the analysis": {
			misled("api", func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.Steps = spec.Strategy.Canary.Steps[:1] }),
			"api: a guarantee was broken: rollback: no analysis failed the bad version",
		},
		"runs healthy pods, which the monitor must notice": {
			misled("api", func(spec *v1alpha1.RolloutSpec) { spec.Template.Annotations = nil }),
			"api: a guarantee was broken: rollback: no analysis failed the bad version",
		},
		"claims to have finished": {
			func(st stage) stage { return boastingStage{st} },
			"did not finish: out of time",
		},
		"blocks the drain": {
			func(st stage) stage { return stubbornStage{st} },
			"shop: the release did not finish: out of time after 1m30s (--timeout gives more): Paused, while node-",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := builtInInput()
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			p := newPerformance(test.spoil(newSimulator(in.pace, false)), &plainDisplay{out: &out}, in, DefaultTimeout)
			if err := p.play(t.Context()); err != nil {
				t.Fatal(err)
			}
			if err := p.verdict.err(); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q, after:\n%s", err, test.want, &out)
			}
		})
	}
}

// stubbornStage refuses every eviction.
type stubbornStage struct{ stage }

func (stubbornStage) Evict(context.Context, *subject, string) (bool, error) { return false, nil }

// stuckStage never shows the pods of one Rollout.
type stuckStage struct {
	stage
	stuck *subject
}

func (st stuckStage) Observe(ctx context.Context, s *subject) (observation, error) {
	seen, err := st.stage.Observe(ctx, s)
	if s == st.stuck {
		seen.pods = nil
	}
	return seen, err
}

func TestAStuckRolloutLeavesTimeForTheOthers(t *testing.T) {
	t.Parallel()
	in, err := readInput([]string{"../../examples"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	p := newPerformance(stuckStage{newSimulator(in.pace, false), in.subjects[0]}, &plainDisplay{out: &out}, in, DefaultTimeout)
	if err := p.play(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, o := range p.verdict.outcomes {
		if stuck := i == 0; (o.failure != nil) != stuck {
			t.Errorf("%s ended with %v, after:\n%s", o.name, o.failure, &out)
		}
	}
}
