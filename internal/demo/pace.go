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
)

// pace is slow enough to follow for a small release, and quicker for a long one.
type pace struct {
	// pod is how long a pod takes to start, and again to exit.
	pod time.Duration
	// pause is the longest that a pause may last.
	pause           time.Duration
	minReadySeconds int32
}

func paceOf(subjects []*subject) pace {
	waves, pauses := 1, 1
	for _, s := range subjects {
		budget := rollout.BudgetOf(&s.after.rollout.Spec)
		atOnce := max(1, budget.MaxSurge+budget.MaxUnavailable)
		ownWaves, ownPauses := (budget.Replicas+atOnce-1)/atOnce, 0
		for _, step := range stepsOf(s.after.rollout) {
			if step.Pause != nil {
				ownPauses++
			} else {
				ownWaves++
			}
		}
		waves, pauses = max(waves, ownWaves), max(pauses, ownPauses)
	}
	return pace{
		pod:             min(2500*time.Millisecond, timeForPods/time.Duration(2*waves)),
		pause:           min(6*time.Second, timeForPauses/time.Duration(pauses)),
		minReadySeconds: int32(timeForMinReady / time.Duration(waves) / time.Second),
	}
}

func stepsOf(ro *v1alpha1.Rollout) []v1alpha1.CanaryStep {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return canary.Steps
	}
	return nil
}
