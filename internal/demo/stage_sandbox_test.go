//go:build linux

package demo

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func TestADrainWithNoBudgetFailsOnTheSandbox(t *testing.T) {
	t.Parallel()
	in, err := readInput([]string{"../../examples/routed-canary.yaml"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	in.acts = []act{plainActs[0], builtIn[1].act}
	in.pace.pod, in.pace.pause = 300*time.Millisecond, 300*time.Millisecond
	st, err := startSandbox(t.Context(), in.pace, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := st.Close(); err != nil {
			t.Error(err)
		}
	})
	unprotected := misledStage{st, "shop", func(spec *v1alpha1.RolloutSpec) { spec.DisruptionBudget = nil }}

	var out strings.Builder
	p := newPerformance(unprotected, &plainDisplay{out: &out}, in, DefaultTimeout)
	if err := p.play(t.Context()); err != nil {
		t.Fatal(err)
	}
	shop := p.tracks[0]
	if shop.measured == nil {
		t.Fatalf("the release never began: %v", shop.failure)
	}
	emptied := side{hash: shop.seen.rollout.Status.StableRS, weight: 10, ready: 0}
	if !slices.Contains(shop.measured.traffic.seen, emptied) {
		t.Errorf("the watches missed %+v in %+v", emptied, shop.measured.traffic.seen)
	}
	if err := p.verdict.err(); shop.failure != nil || err == nil || !strings.Contains(err.Error(), "a guarantee was broken: uncovered traffic") {
		t.Errorf("got %v, after:\n%s", err, &out)
	}
}
