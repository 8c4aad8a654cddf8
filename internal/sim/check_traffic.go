package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func hashOf(rs *appsv1.ReplicaSet) string { return rs.Labels[v1alpha1.HashLabel] }

func (s state) shares() map[string]int { return shares(&s.rollout.Spec, s.routes, s.services) }

func (s state) replicaSet(hash string) *appsv1.ReplicaSet {
	if i := slices.IndexFunc(s.replicaSets, func(rs *appsv1.ReplicaSet) bool { return hashOf(rs) == hash }); i >= 0 {
		return s.replicaSets[i]
	}
	return &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Replicas: new(int32)}}
}

// checkTraffic is G3 and G4. A pass that a revert from Git ran into is excused.
func (k *checker) checkTraffic(c *Cluster, action rollout.Action, before state, keptBefore []*pod, what string) {
	if k.pass.disturbed {
		return
	}
	kept := c.keptPods()
	// credit is a ReplicaSet's available pods as far as the controller could know.
	credit := func(rs *appsv1.ReplicaSet) int {
		n := podsOf(kept, rs)
		for _, l := range k.losses {
			n += int(one(l.pod.owner == rs.Name))
		}
		return n
	}
	floor := min(k.pass.minPods, k.pass.replicas)

	// Until their first orders, the router plugins send traffic as the routes' owner wrote it.
	if own := c.plugins.router.weights; own != nil {
		if _, ordered := named(before.routes, own.Name); !ordered {
			before.routes = append(slices.Clip(before.routes), own)
		}
	}
	was := before.shares()
	for hash, share := range c.stored.shares() {
		rs := c.stored.replicaSet(hash)
		if share <= was[hash] || k.pass.wasOpen {
			continue
		}
		if limit := k.pass.entitled(hash); share > limit {
			k.fail(c, "G3", fmt.Sprintf("%s gives %s weight %d, and it is allowed %d", what, rs.Name, share, limit))
		}
		if n := credit(rs); !k.pass.covered(hash, n, share) {
			k.fail(c, "G3", fmt.Sprintf("%s gives %s weight %d, with %d available pods", what, rs.Name, share, n))
		}
		if hash != k.pass.status.StableRS && share > 1 && int(*rs.Spec.Replicas) < floor {
			k.fail(c, "G4", fmt.Sprintf("%s gives traffic to %s, which has fewer than %d pods", what, rs.Name, floor))
		}
	}

	rs, ok := action.Object.(*appsv1.ReplicaSet)
	if !ok || ofExperiment(rs) || *rs.Spec.Replicas >= *before.replicaSet(hashOf(rs)).Spec.Replicas || strings.Contains(action.Why, "once it has exited") {
		return
	}
	share, size := c.sharesInFlight()[hashOf(rs)], int(*rs.Spec.Replicas)
	lost := podsOf(kept, rs) < podsOf(keptBefore, rs) && slices.ContainsFunc(keptBefore, func(p *pod) bool { return p.reportedAvailable && !slices.Contains(kept, p) })
	switch {
	case share == 0:
	case !lost && k.pass.capped && conditionOf(k.pass.status, v1alpha1.InvalidSpec).Type != "":
		// Under a ceiling that is too low, pods that were not serving make room.
	case !k.pass.covered(hashOf(rs), size, share), lost && !k.pass.covered(hashOf(rs), credit(rs), share):
		k.fail(c, "G3", fmt.Sprintf("%s leaves %d pods, %d of them available, for weight %d", what, size, credit(rs), share))
	case size < floor && was[hashOf(rs)] > 1:
		k.fail(c, "G4", fmt.Sprintf("%s leaves a serving side %d pods, and the floor is %d", what, size, floor))
	}
}

func podsOf(pods []*pod, rs *appsv1.ReplicaSet) int {
	n := 0
	for _, p := range pods {
		n += int(one(p.owner == rs.Name))
	}
	return n
}

// entitled is the most traffic that a revision may be given: unapproved code gets no extra.
func (p passStart) entitled(hash string) int {
	switch {
	case hash == p.status.StableRS:
		return p.maxWeight
	case hash != p.status.CurrentPodHash || p.status.Abort:
		return 0
	case p.spec.Strategy.BlueGreen != nil:
		return p.maxWeight * int(one(p.approved || ptr.Deref(p.spec.Strategy.BlueGreen.AutoPromotionEnabled, true)))
	}
	weight, _ := p.step(p.index())
	return max(weight, 1) // A header route counts as 1.
}

func (p passStart) index() int { return int(ptr.Deref(p.status.CurrentStepIndex, 0)) }

// step replays the steps up to an index for the weight and the fewest available pods that cover it.
func (p passStart) step(index int) (weight, pods int) {
	canary := p.spec.Strategy.Canary
	var scale v1alpha1.SetCanaryScale
	for _, step := range canary.Steps[:min(max(index+1, 0), len(canary.Steps))] {
		weight, scale = int(ptr.Deref(step.SetWeight, int32(weight))), ptr.Deref(step.SetCanaryScale, scale)
	}
	if index >= len(canary.Steps) {
		weight, scale = p.maxWeight, v1alpha1.SetCanaryScale{}
	}
	fraction := float64(ptr.Deref(scale.Weight, int32(weight))) / float64(p.maxWeight)
	pods = int(ptr.Deref(scale.Replicas, int32(math.Ceil(fraction*float64(p.replicas)-1e-9))))
	switch t := ptr.Deref(canary.ReplicaProgressThreshold, v1alpha1.ReplicaProgressThreshold{}); t.Type {
	case v1alpha1.ProgressTypePercentage:
		pods = int(math.Ceil(float64(pods)*float64(t.Value)/100 - 1e-9))
	case v1alpha1.ProgressTypePods:
		pods = min(pods, int(t.Value))
	}
	return weight, max(pods, 1)
}

// covered is the design's definition: n pods cover n/R; a canary at a step's size covers that step's
// weight; and a quorum covers everything at the end of an abort or a promotion.
func (p passStart) covered(hash string, n, share int) bool {
	s, canary := p.status, p.spec.Strategy.Canary
	if n*p.maxWeight >= share*p.replicas || (share == 1 && n > 0) {
		return true
	}
	ending := hash == s.StableRS && (s.Abort || s.StableRS == s.CurrentPodHash)
	if canary != nil && hash == s.CurrentPodHash {
		ending = ending || p.index() == len(canary.Steps)
		for _, index := range []int{p.index(), p.index() - 1} {
			if weight, pods := p.step(index); share <= weight && n >= pods {
				return true
			}
		}
	}
	return ending && n >= max(1, p.floor)
}

// load is the most traffic that a pod really gets, as a multiple of what it gets when the Rollout is
// settled. It is infinite if traffic goes to no pod.
func (c *Cluster) load() float64 {
	worst := 0.0
	for hash, share := range c.Shares() {
		l, n := limitsOf(&c.stored.rollout.Spec), 0
		for _, p := range c.livePods(c.stored.replicaSet(hash).Name) {
			n += int(one(c.available(p)))
		}
		if l.replicas > 0 {
			worst = max(worst, float64(share*l.replicas)/float64(l.maxWeight*n))
		}
	}
	return worst
}
