package sim

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestWhatJSONWouldChangeGoesThroughIt(t *testing.T) {
	withState := func(text string) v1alpha1.RolloutStatus {
		return v1alpha1.RolloutStatus{Canary: v1alpha1.CanaryStatus{StepPluginStatuses: []v1alpha1.StepPluginStatus{{Status: json.RawMessage(text)}}}}
	}
	for name, status := range map[string]v1alpha1.RolloutStatus{
		"a part of a second": {Conditions: []v1alpha1.RolloutCondition{{LastUpdateTime: metav1.NewTime(time.Unix(1, 1))}}},
		"a zero time":        {AbortedAt: &metav1.Time{}},
		"an empty list":      {PauseConditions: []v1alpha1.PauseCondition{}},
		"broken text":        {Message: "\xff"},
		"spaces in JSON":     withState(`{ }`),
	} {
		if got := asStored(&status); reflect.DeepEqual(got, status) || !reflect.DeepEqual(got, throughJSON(&status)) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTheStoriesStatusesAreStoredAsJSONWould(t *testing.T) {
	t.Parallel()
	decide := func(s rollout.Snapshot, now time.Time) rollout.Plan {
		sameAsJSON(t, &s.Rollout.Status)
		for _, run := range s.Runs {
			sameAsJSON(t, &run.Status)
		}
		for _, ex := range s.Experiments {
			sameAsJSON(t, &ex.Status)
		}
		return rollout.Decide(s, now)
	}
	for seed := range kinds {
		_, err := playSeed(seed, Options{Decide: decide})
		check(t, err)
	}
}

func sameAsJSON[Status any](t *testing.T, stored *Status) {
	if want := throughJSON(stored); !equal.Semantic(stored, &want) {
		t.Errorf("got %+v, want %+v", *stored, want)
	}
}
