package demo

import (
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// The shares of the demo's time that a release may spend on each kind of waiting.
const (
	timeForPods     = 30 * time.Second
	timeForMinReady = 15 * time.Second
	timeForPauses   = 25 * time.Second
	timeForDrains   = 10 * time.Second
)

// longestScaleDownDelay is in seconds. It is waited out once, at the end.
const longestScaleDownDelay = 5

// pace is slow enough to follow for a small release, and quicker for a long one.
type pace struct {
	// pod is how long a pod takes to start, and again to exit.
	pod time.Duration
	// pause is the longest that a pause may last.
	pause                         time.Duration
	minReadySeconds, drainSeconds int32
}

func paceOf(subjects []*subject) pace {
	waves, pauses, drains := 1, 1, 1
	for _, s := range subjects {
		ro := s.after.rollout
		ownWaves, ownPauses := ceilDiv(rollout.BudgetOf(&ro.Spec).Replicas, podsAtOnce(ro)), 0
		for _, step := range stepsOf(ro) {
			if step.Pause != nil {
				ownPauses++
			} else {
				ownWaves++
			}
		}
		waves, pauses = max(waves, ownWaves), max(pauses, ownPauses)
		if isRouted(ro) && ro.Spec.Strategy.Canary.DynamicStableScale {
			drains = max(drains, ownWaves) // Stable shrinks in each wave, and waits before it does.
		}
	}
	return pace{
		pod:             min(2*time.Second, timeForPods/time.Duration(2*waves)),
		pause:           min(6*time.Second, timeForPauses/time.Duration(pauses)),
		minReadySeconds: int32(timeForMinReady / time.Duration(waves) / time.Second),
		drainSeconds:    int32(timeForDrains / time.Duration(drains) / time.Second),
	}
}

// podsAtOnce is about how many pods a release replaces at a time.
func podsAtOnce(ro *v1alpha1.Rollout) int {
	switch budget := rollout.BudgetOf(&ro.Spec); {
	case !hasCeiling(ro):
		return max(1, budget.Replicas)
	case isRouted(ro):
		// An old pod cannot go until a new one has its traffic, and rounding may cost a pod.
		return max(1, budget.MaxSurge-1)
	default:
		return max(1, budget.MaxSurge+budget.MaxUnavailable)
	}
}

func stepsOf(ro *v1alpha1.Rollout) []v1alpha1.CanaryStep {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return canary.Steps
	}
	return nil
}
