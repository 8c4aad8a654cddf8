package rollout

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// Budget is how far a release may stray from the pod count that was asked for.
type Budget struct {
	Replicas, MaxSurge, MaxUnavailable int
}

// BudgetOf resolves a Rollout's percentages and defaults.
func BudgetOf(spec *v1alpha1.RolloutSpec) Budget {
	var surge, unavailable *intstr.IntOrString
	if canary := spec.Strategy.Canary; canary != nil {
		surge, unavailable = canary.MaxSurge, canary.MaxUnavailable
	} else if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		unavailable = blueGreen.MaxUnavailable
	}
	b := Budget{Replicas: int(ptr.Deref(spec.Replicas, 1))}
	// An unreadable value counts as 0, the careful choice, and gets a warning.
	up, _ := parseAmount(surge)
	down, _ := parseAmount(unavailable)
	b.MaxSurge, b.MaxUnavailable = up.roundedUp(b.Replicas), down.roundedDown(b.Replicas)
	if b.MaxSurge == 0 && b.MaxUnavailable == 0 {
		b.MaxUnavailable = 1
	}
	b.MaxUnavailable = min(b.MaxUnavailable, b.Replicas)
	return b
}

// Ceiling is the most pods that a capped release may have (G1).
func (b Budget) Ceiling() int { return b.Replicas + b.MaxSurge }

// Floor is the fewest available pods that a scale-down may leave (G2).
func (b Budget) Floor() int { return b.Replicas - b.MaxUnavailable }

// RestartFloor is the same for a restart, which may always take one pod.
func (b Budget) RestartFloor() int { return max(0, min(b.Floor(), b.Replicas-1)) }

// Quorum is the fewest available pods with which one revision can serve everything.
func (b Budget) Quorum() int { return min(b.Replicas, max(1, b.Floor())) }

// amount is a number of pods, or a percentage of them.
type amount struct {
	value   int
	percent bool
}

// parseAmount reads maxSurge or maxUnavailable. A string is a percentage, with or without the sign.
func parseAmount(v *intstr.IntOrString) (amount, error) {
	if v == nil {
		return amount{value: 25, percent: true}, nil
	}
	a := amount{value: int(v.IntVal)}
	if v.Type == intstr.String {
		n, err := strconv.ParseInt(strings.TrimSuffix(v.StrVal, "%"), 10, 32)
		if err != nil {
			return amount{}, fmt.Errorf("%q is neither a number nor a percentage", v.StrVal)
		}
		a = amount{value: int(n), percent: true}
	}
	if a.value < 0 {
		return amount{}, fmt.Errorf("%s is negative", v)
	}
	return a, nil
}

func (a amount) roundedUp(total int) int {
	if a.percent {
		return ceilDiv(a.value*total, 100)
	}
	return a.value
}

func (a amount) roundedDown(total int) int {
	if a.percent {
		return a.value * total / 100
	}
	return a.value
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// narrow converts a count for the API, where a sum of several ReplicaSets may not fit.
func narrow(n int) int32 { return int32(min(max(n, 0), math.MaxInt32)) }

// spec is a valid Rollout's spec with its defaults applied.
type spec struct {
	Budget
	// capped means that G1 applies, and waitForExit that terminating pods count toward it.
	capped, waitForExit bool

	steps     []v1alpha1.CanaryStep
	threshold *v1alpha1.ReplicaProgressThreshold
	// blueGreen is nil for a canary.
	blueGreen *v1alpha1.BlueGreenStrategy

	routed, dynamic, pingPong bool
	maxWeight, minPods        int
	drain, scaleDownDelay     time.Duration
	// abortDelay is nil if an aborted revision is not kept at all.
	abortDelay  *time.Duration
	retainLimit int

	antiAffinity                   *v1alpha1.AntiAffinity
	stableMetadata, updateMetadata *v1alpha1.PodTemplateMetadata
	stableService, updateService   string

	progressDeadline time.Duration
	historyLimit     int
	// restartAt has whole seconds, as the status that it is compared with does.
	restartAt *metav1.Time
}

const (
	defaultDrainSeconds = 5
	defaultDelaySeconds = 30
)

func resolve(in *v1alpha1.RolloutSpec) spec {
	s := spec{
		Budget:           BudgetOf(in),
		maxWeight:        100,
		drain:            seconds(defaultDrainSeconds),
		progressDeadline: progressDeadline(in),
		historyLimit:     int(ptr.Deref(in.RevisionHistoryLimit, 10)),
	}
	if in.RestartAt != nil {
		s.restartAt = new(stamp(in.RestartAt.Time))
	}
	if blueGreen := in.Strategy.BlueGreen; blueGreen != nil {
		s.blueGreen, s.antiAffinity = blueGreen, blueGreen.AntiAffinity
		s.stableMetadata, s.updateMetadata = blueGreen.ActiveMetadata, blueGreen.PreviewMetadata
		s.stableService, s.updateService = blueGreen.ActiveService, blueGreen.PreviewService
		s.resolveDelays(blueGreen.ScaleDownDelaySeconds, blueGreen.AbortScaleDownDelaySeconds, blueGreen.ScaleDownDelayRevisionLimit)
		return s
	}

	canary := in.Strategy.Canary
	s.steps, s.threshold, s.antiAffinity = canary.Steps, canary.ReplicaProgressThreshold, canary.AntiAffinity
	s.stableMetadata, s.updateMetadata = canary.StableMetadata, canary.CanaryMetadata
	s.stableService, s.updateService = canary.StableService, canary.CanaryService
	s.routed = canary.TrafficRouting != nil
	s.capped = !s.routed || canary.EnforceMaxSurge
	s.waitForExit = s.capped && in.PodReplacementPolicy == v1alpha1.TerminationComplete
	if s.routed {
		s.dynamic, s.pingPong = canary.DynamicStableScale, router.UsesPingPong(canary)
		s.maxWeight, s.minPods = router.MaxWeight(canary), int(ptr.Deref(canary.MinPodsPerReplicaSet, 0))
		s.drain = seconds(ptr.Deref(canary.DrainSeconds, defaultDrainSeconds))
		s.resolveDelays(canary.ScaleDownDelaySeconds, canary.AbortScaleDownDelaySeconds, canary.ScaleDownDelayRevisionLimit)
	}
	return s
}

// resolveDelays gives dynamicStableScale none that it has not asked for: its purpose is to have fewer pods.
func (s *spec) resolveDelays(scaleDown, abort, limit *int32) {
	s.retainLimit = int(ptr.Deref(limit, math.MaxInt32))
	if !s.dynamic {
		s.scaleDownDelay = seconds(ptr.Deref(scaleDown, defaultDelaySeconds))
	}
	if !s.dynamic || abort != nil {
		s.abortDelay = new(seconds(ptr.Deref(abort, defaultDelaySeconds)))
	}
}

func progressDeadline(in *v1alpha1.RolloutSpec) time.Duration {
	return seconds(ptr.Deref(in.ProgressDeadlineSeconds, 600))
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// weightAt is the latest setWeight at or before a step; past the last one it is everything.
func (s spec) weightAt(step int) int {
	if step >= len(s.steps) {
		return s.maxWeight
	}
	for ; step >= 0; step-- {
		if weight := s.steps[step].SetWeight; weight != nil {
			return int(*weight)
		}
	}
	return 0
}

// enough is how many of a canary's pods must be available for it to count as up.
func (s spec) enough(pods int) int {
	need := pods
	if t := s.threshold; t != nil {
		switch t.Type {
		case v1alpha1.ProgressTypePercentage:
			need = ceilDiv(int(t.Value)*pods, 100)
		case v1alpha1.ProgressTypePods:
			need = int(t.Value)
		}
	}
	return min(pods, max(need, 1))
}

// pauseDuration reads a timed pause: a bare number is seconds, anything else a Go duration.
func pauseDuration(v *intstr.IntOrString) (time.Duration, error) {
	if v.Type == intstr.Int {
		return seconds(v.IntVal), nil
	}
	if n, err := strconv.ParseInt(v.StrVal, 10, 32); err == nil {
		return seconds(int32(n)), nil
	}
	return time.ParseDuration(v.StrVal)
}
