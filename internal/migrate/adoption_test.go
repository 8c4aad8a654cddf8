package migrate

import (
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestUnknownStepHashInAReleaseIsUnsafe(t *testing.T) {
	for hash, unsafe := range map[string]bool{"6b9b86fbd5": false, "unknown": true} {
		ro := &v1alpha1.Rollout{Status: v1alpha1.RolloutStatus{CurrentPodHash: "new", StableRS: "old", CurrentStepHash: hash}}
		ro.Spec.Strategy.Canary = &v1alpha1.CanaryStrategy{Steps: []v1alpha1.CanaryStep{{Pause: &v1alpha1.RolloutPause{}}}}
		if findings := judgeAdoption(controller.Preview{Snapshot: rollout.Snapshot{Rollout: ro}}); findings.Has(Unsafe) != unsafe {
			t.Errorf("%s: got %+v", hash, findings)
		}
	}
}

func TestNotingTheWorkloadsUIDIsBookkeeping(t *testing.T) {
	for revision, want := range map[string]bool{"1": true, "2": false} {
		var before, after v1alpha1.Rollout
		before.Annotations = map[string]string{v1alpha1.RevisionAnnotation: "1"}
		after.Annotations = map[string]string{v1alpha1.RevisionAnnotation: revision, v1alpha1.WorkloadUIDAnnotation: "uid"}
		if got := isBookkeeping(rollout.Action{Verb: rollout.Update, Before: &before, Object: &after}); got != want {
			t.Errorf("with revision %s it is %v, want %v", revision, got, want)
		}
	}
}
