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
	mislead func(*v1alpha1.RolloutSpec)
}

func (st misledStage) Apply(ctx context.Context, s *subject, v *version) error {
	changed := &version{rollout: v.rollout.DeepCopy(), source: v.source}
	st.mislead(&changed.rollout.Spec)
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
	misled := func(change func(*v1alpha1.RolloutSpec)) func(stage) stage {
		return func(st stage) stage { return misledStage{st, change} }
	}
	for name, test := range map[string]struct {
		spoil func(stage) stage
		want  string
	}{
		"surges": {
			misled(func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.MaxSurge = new(intstr.FromInt(1)) }),
			"a guarantee was broken: peak pod count: 4",
		},
		"does not wait for exits": {
			misled(func(spec *v1alpha1.RolloutSpec) { spec.PodReplacementPolicy = "" }),
			"a guarantee was broken: peak pod count: 4",
		},
		"takes too many pods down": {
			misled(func(spec *v1alpha1.RolloutSpec) {
				spec.Strategy.Canary.MaxUnavailable, spec.Strategy.Canary.Steps = new(intstr.FromInt(2)), nil
			}),
			"a guarantee was broken: lowest availability: 1",
		},
		"finds the spec invalid": {
			misled(func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.StableService = "gone" }),
			"InvalidSpec: The Rollout \"consumer\" is invalid: spec.strategy.canary.stableService",
		},
		"claims to have finished": {
			func(st stage) stage { return boastingStage{st} },
			"did not finish: out of time",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := builtInInput()
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			p := newPerformance(test.spoil(newSimulator(in.pace, false)), &plainDisplay{out: &out}, in, DefaultTimeout)
			if err := p.play(t.Context(), acts); err != nil {
				t.Fatal(err)
			}
			if err := p.verdict.err(); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q, after:\n%s", err, test.want, &out)
			}
		})
	}
}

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
	in, err := readInput([]string{"../../examples"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	p := newPerformance(stuckStage{newSimulator(in.pace, false), in.subjects[0]}, &plainDisplay{out: &out}, in, DefaultTimeout)
	if err := p.play(t.Context(), acts); err != nil {
		t.Fatal(err)
	}
	for i, o := range p.verdict.outcomes {
		if stuck := i == 0; (o.failure != nil) != stuck {
			t.Errorf("%s ended with %v, after:\n%s", o.name, o.failure, &out)
		}
	}
}
