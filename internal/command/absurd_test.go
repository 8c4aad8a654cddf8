package command

import (
	"fmt"
	"math"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func TestAPromoteStaysWithinTheSteps(t *testing.T) {
	for index, want := range map[int32]int32{math.MinInt32: 1, 0: 1, 1: 2, math.MaxInt32: 2} {
		ro := parse[v1alpha1.Rollout](t, fmt.Sprintf(`{spec: {strategy: {canary: {steps: [{pause: {}}, {pause: {}}]}}}, status: {currentStepIndex: %d}}`, index))
		if p, err := planPromotion(&ro, Next); err != nil || p.status["currentStepIndex"] != want {
			t.Errorf("from step %d it writes %v, with the error %v", index, p.status, err)
		}
	}
}
