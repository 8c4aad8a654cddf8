package plan_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/plan"
)

func FuzzPlan(f *testing.F) {
	for _, text := range slotted {
		f.Add(slot.ReplaceAllString(text, "$1"))
	}
	f.Add(canary(2, "steps: [{setWeight: 50}]") + object("autoscaling/v2", "HorizontalPodAutoscaler", "web", "spec: {scaleTargetRef: {kind: Rollout, name: web}, maxReplicas: 3}") +
		object("policy/v1", "PodDisruptionBudget", "web", "spec: {selector: {}, minAvailable: 50%}"))
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := manifest.Read([]string{"-"}, strings.NewReader(text))
		if err != nil {
			return
		}
		// A large release may take seconds, which the fuzzer has better uses for.
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		r, err := plan.Make(ctx, documents, plan.Options{})
		if err != nil {
			return
		}
		for _, message := range r.Errors {
			if !strings.HasPrefix(message, "<stdin>:") || strings.Contains(message, "simulator failed") {
				t.Errorf("plan says %q", message)
			}
		}
		if _, err := json.Marshal(r); err != nil || (r.Text() == "") != (len(r.Rollouts) == 0) {
			t.Errorf("the plan cannot be shown: %v", err)
		}
	})
}
