package rollout

import (
	"fmt"
	"math"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// aimRouted is the target of a canary whose traffic a router splits.
func (t *target) aimRouted(v *view, c course) {
	canary := v.current
	var size int
	t.weight, size = v.canaryAt(c.step)
	t.pods[canary] = size

	// reached is the weight that an earlier step has already given the canary.
	reached, skipped := 0, c.skipsSteps(v)
	if c.step > 0 && !skipped {
		weight, size := v.canaryAt(c.step - 1)
		reached = weight
		t.vouch(v, weight, size)
	}
	t.vouch(v, t.weight, size)
	has := 0
	if v.trial != nil && (v.trial.selects(canary) || v.trial.open()) {
		has = v.trial.weight
	}
	// Once all traffic has been on the canary, one lost pod must not undo or block its promotion.
	if t.finishing = c.step == len(v.steps) && max(has, reached) == v.maxWeight; t.finishing && canary.serving() >= v.Quorum() {
		t.vouched[canary] = v.maxWeight
	}

	// A new weight waits until the canary is whole, unless it has to be reached a little at a time.
	owed := t.weight
	t.rise = min(t.weight, t.covers(v, canary))
	if c.step == len(v.steps) || v.steps[c.step].SetWeight != nil {
		owed = min(t.weight, reached)
		if gradual := v.capped || (v.dynamic && skipped); !gradual && canary.serving() < v.enough(size) {
			t.rise = min(t.rise, max(reached, has))
		}
	}
	if !skipped && size > 0 {
		t.routes = v.routesAt(c.step)
	}
	t.withdrawn = v.trial != nil && (t.rise < owed || (len(t.routes) > 0 && canary.serving() == 0))

	t.pods[t.stable] = v.Replicas
	if v.dynamic && (v.trial == nil || v.trial.selects(canary) || v.trial.open()) {
		// Where setCanaryScale keeps the canary small, stable makes up the floor, or G2 would hold the step.
		t.pods[t.stable] = max(v.podsFor(max(v.maxWeight-t.rise, count(v.main != nil && v.main.extra))), v.Floor()-size)
	}
	t.why = fmt.Sprintf("weight %d of %d replicas: the canary needs %d and stable %d", t.weight, v.Replicas, size, t.pods[t.stable])
}

// vouch lets the canary cover a step's weight when it has the pods that the step asks for, however few.
func (t *target) vouch(v *view, weight, size int) {
	if v.current.serving() >= v.enough(size) {
		t.vouched[v.current] = max(t.vouched[v.current], weight)
	}
}

// podsFor is the pods that a side needs for a share. It rounds up, or 5% of 4 replicas would be a
// route to nothing, and it keeps the floor (G4).
func (s spec) podsFor(share int) int {
	return s.floored(ceilDiv(share*s.Replicas, s.maxWeight))
}

func (s spec) floored(pods int) int {
	if pods <= 0 {
		return 0
	}
	return max(pods, min(s.minPods, s.Replicas))
}

// canaryAt is the weight and the size of a routed canary at a step. With no pods it gets no weight.
func (s spec) canaryAt(step int) (weight, size int) {
	return s.canaryFor(s.weightAt(step), s.scaleAt(step))
}

func (s spec) canaryFor(asked int, scale v1alpha1.SetCanaryScale) (weight, size int) {
	switch weight = asked; {
	case scale.Replicas != nil && weight == 0 && !s.dynamic:
		size = max(0, int(*scale.Replicas))
	case scale.Replicas != nil:
		size = s.floored(int(*scale.Replicas))
	case scale.Weight != nil:
		// A size that no ReplicaSet can ask for would be written again and again.
		if size = min(s.podsFor(int(*scale.Weight)), math.MaxInt32); size > 0 {
			size = max(size, min(int(ptr.Deref(scale.MinReplicas, 0)), s.Replicas))
		}
	default:
		size = s.podsFor(weight)
	}
	if size == 0 {
		return 0, 0
	}
	return weight, size
}

// scaleAt is the setCanaryScale in force at a step. It lapses after the last.
func (s spec) scaleAt(step int) v1alpha1.SetCanaryScale {
	for ; step >= 0 && step < len(s.steps); step-- {
		if scale := s.steps[step].SetCanaryScale; scale != nil {
			if scale.MatchTrafficWeight {
				break
			}
			return *scale
		}
	}
	return v1alpha1.SetCanaryScale{}
}

// routesAt is the header and mirror routes in force at a step. A step with no match removes its route.
func (v *view) routesAt(step int) []router.Route {
	last := map[string]router.Route{}
	for i := range v.steps[:min(step+1, len(v.steps))] {
		if header := v.steps[i].SetHeaderRoute; header != nil {
			if delete(last, header.Name); len(header.Match) > 0 {
				last[header.Name] = router.Route{Header: header}
			}
		}
		if mirror := v.steps[i].SetMirrorRoute; mirror != nil {
			if delete(last, mirror.Name); len(mirror.Match) > 0 {
				last[mirror.Name] = router.Route{Mirror: mirror}
			}
		}
	}
	var routes []router.Route
	for _, managed := range v.ro.Spec.Strategy.Canary.TrafficRouting.ManagedRoutes {
		if route, set := last[managed.Name]; set {
			routes = append(routes, route)
			delete(last, managed.Name)
		}
	}
	return routes
}

// leastSurge is the smallest maxSurge with which a capped, routed canary can go all the way and back.
// To hand over one more unit of weight, the taker must have its pods while the giver still has its own.
func (s spec) leastSurge() int {
	stableFor := func(weight int) int {
		if s.dynamic {
			return s.podsFor(s.maxWeight - weight)
		}
		return s.Replicas
	}
	// Past this many weights, one more pod than the rounding can ask for stands in for the search.
	const search = 10_000
	peak := s.Replicas + stableFor(s.maxWeight-1)
	if s.maxWeight > search && s.Replicas > 0 {
		peak++
	}
	for weight := range min(s.maxWeight, search) {
		peak = max(peak, s.podsFor(weight+1)+stableFor(weight))
	}
	// A step of a fixed size has it while the weight is still the one before, and after.
	before, asked, scale := 0, int32(0), v1alpha1.SetCanaryScale{}
	for _, step := range s.steps {
		asked, scale = ptr.Deref(step.SetWeight, asked), ptr.Deref(step.SetCanaryScale, scale)
		if scale.MatchTrafficWeight {
			scale = v1alpha1.SetCanaryScale{}
		}
		weight, size := s.canaryFor(int(asked), scale)
		if size > s.podsFor(weight) {
			peak = max(peak, size+stableFor(weight))
		} else if weight > before && size < s.podsFor(weight) {
			peak = max(peak, size+stableFor(before))
		}
		before = weight
	}
	return peak - s.Replicas
}
