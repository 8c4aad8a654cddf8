package demo

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// side is a revision that gets traffic, at one moment.
type side struct {
	hash          string
	weight, ready int
}

// traffic follows the sides through a release.
type traffic struct {
	// now is the sides as they are, and seen every state that one has been in.
	now, seen []side
}

// note takes each revision's weight and ready pods, by hash.
func (t *traffic) note(weights, ready map[string]int) {
	t.now = nil
	for hash, weight := range weights {
		s := side{hash: hash, weight: weight, ready: ready[hash]}
		if t.now = append(t.now, s); !slices.Contains(t.seen, s) {
			t.seen = append(t.seen, s)
		}
	}
}

func isRouted(ro *v1alpha1.Rollout) bool {
	canary := ro.Spec.Strategy.Canary
	return canary != nil && canary.TrafficRouting != nil
}

// hasSides reports whether something other than the pod counts decides where traffic goes.
func hasSides(ro *v1alpha1.Rollout) bool {
	return ro.Spec.Strategy.BlueGreen != nil || len(registry.Queries(ro)) > 0
}

func hasCeiling(ro *v1alpha1.Rollout) bool {
	canary := ro.Spec.Strategy.Canary
	return canary != nil && (!isRouted(ro) || canary.EnforceMaxSurge)
}

// wholeWeight is the weight that stands for all of the traffic.
func wholeWeight(ro *v1alpha1.Rollout) int {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return router.MaxWeight(canary)
	}
	return 100
}

// cover says how much traffic ready pods can take: n of R take n/R. It is worked out here, from the
// spec alone, so that a fault in the controller's arithmetic cannot hide itself.
type cover struct {
	replicas, whole int
	oldHash         string
	// quorum is the new pods that may take everything, to end a promotion.
	quorum int
	// stepSizes are the pods with which the steps let the canary take a weight, which may be fewer than its share of R.
	stepSizes []stepSize
}

type stepSize struct{ weight, pods int }

func coverOf(s *subject, oldHash string) *cover {
	ro := s.after.rollout
	if !hasSides(ro) {
		return nil
	}
	budget := rollout.BudgetOf(&ro.Spec)
	// A release that also changes spec.replicas starts or ends with the smaller number serving everything.
	c := &cover{
		replicas: min(budget.Replicas, rollout.BudgetOf(&s.before.rollout.Spec).Replicas),
		whole:    wholeWeight(ro), oldHash: oldHash, quorum: budget.Quorum(),
	}
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		c.stepSizes = stepSizesOf(canary, budget.Replicas)
	}
	return c
}

func stepSizesOf(canary *v1alpha1.CanaryStrategy, replicas int) (sizes []stepSize) {
	whole := router.MaxWeight(canary)
	add := func(weight, pods int) {
		switch threshold := ptr.Deref(canary.ReplicaProgressThreshold, v1alpha1.ReplicaProgressThreshold{}); threshold.Type {
		case v1alpha1.ProgressTypePercentage:
			pods = ceilDiv(pods*int(threshold.Value), 100)
		case v1alpha1.ProgressTypePods:
			pods = min(pods, int(threshold.Value))
		}
		sizes = append(sizes, stepSize{weight, max(pods, 1)})
	}
	var weight int32
	var scale v1alpha1.SetCanaryScale
	for _, step := range canary.Steps {
		weight, scale = ptr.Deref(step.SetWeight, weight), ptr.Deref(step.SetCanaryScale, scale)
		switch {
		case step.SetHeaderRoute != nil, step.SetMirrorRoute != nil:
			add(headerRouteWeight, 1)
		case scale.MatchTrafficWeight, scale.Replicas == nil && scale.Weight == nil:
			add(int(weight), ceilDiv(int(weight)*replicas, whole))
		case scale.Replicas != nil:
			add(int(weight), int(*scale.Replicas))
		default:
			add(int(weight), ceilDiv(int(*scale.Weight)*replicas, whole))
		}
	}
	add(whole, replicas)
	return sizes
}

// headerRouteWeight stands for a header or mirror route, whose share nobody knows but which needs a pod.
const headerRouteWeight = 1

// of is the weight that a side's ready pods cover.
func (c *cover) of(s side) int {
	covered := min(s.ready, c.replicas) * c.whole / c.replicas
	if s.hash == c.oldHash {
		return covered
	}
	if s.weight == c.whole && s.ready >= c.quorum {
		return c.whole
	}
	for _, size := range c.stepSizes {
		if s.ready >= size.pods {
			covered = max(covered, size.weight)
		}
	}
	return covered
}

func (c *cover) percent(weight int) string {
	return fmt.Sprintf("%.4g%%", 100*float64(weight)/float64(c.whole))
}

func (c *cover) judge(seen []side) finding {
	f := finding{what: "uncovered traffic", observed: "0%", limit: "none, on either side", held: true}
	if len(seen) == 0 {
		f.observed, f.held = "unknown, since no traffic was seen", false
	}
	worst := 0
	for _, s := range seen {
		if excess := s.weight - c.of(s); excess > worst {
			worst, f.held = excess, false
			f.observed = fmt.Sprintf("%s, when %s had %s with %d ready", c.percent(excess), versionOf(s.hash, c.oldHash), c.percent(s.weight), s.ready)
		}
	}
	return f
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
