package experiment_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/experiment"
)

func TestTheLargestNumbers(t *testing.T) {
	w := newWorld(t, `duration: 2562047h, scaleDownDelaySeconds: 2147483647, progressDeadlineSeconds: 2147483647,
		templates: [{name: a, replicas: 2147483647, minReadySeconds: 2147483647, `+pod+`}]`)
	requireWake := func(after time.Duration) {
		t.Helper()
		if want := w.now.Add(after); !w.plan.WakeAt.Equal(want) {
			t.Fatalf("it wakes at %s, want %s", w.plan.WakeAt, want)
		}
	}
	w.settle()
	requireWake(math.MaxInt32 * time.Second)
	w.pods(math.MaxInt32)
	requireWake(2562047 * time.Hour)
	w.wait(2562047 * time.Hour)
	w.requirePhase(v1alpha1.AnalysisPhaseSuccessful, "")
	requireWake(math.MaxInt32 * time.Second)
}

func TestAThousandEqualTemplatesHaveAThousandHashes(t *testing.T) {
	var templates strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&templates, "{name: t%d, %s},", i, pod)
	}
	w := newWorld(t, "templates: ["+templates.String()+"]")
	hashes := map[string]bool{}
	for _, action := range experiment.Decide(w.Snapshot, w.now).Actions {
		if hash := action.Object.GetLabels()[v1alpha1.HashLabel]; hash != "" {
			hashes[hash] = true
		}
	}
	if len(hashes) != 1000 {
		t.Errorf("there are %d hashes", len(hashes))
	}
}
