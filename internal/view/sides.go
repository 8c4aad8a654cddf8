package view

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

func rolesOf(ro *v1alpha1.Rollout, hash string) (roles []Role) {
	s, canary := &ro.Status, ro.Spec.Strategy.Canary
	if hash == "" {
		return nil
	}
	stable := hash == s.StableRS
	if stable {
		roles = append(roles, RoleStable)
	}
	switch {
	case canary == nil && hash == s.BlueGreen.ActiveSelector:
		roles = append(roles, RoleActive)
	case canary == nil && (hash == s.BlueGreen.PreviewSelector || hash == s.CurrentPodHash):
		roles = append(roles, RolePreview)
	case canary != nil && !stable && hash == s.CurrentPodHash:
		roles = append(roles, RoleCanary)
	}
	if len(roles) == 0 || canary == nil || !router.UsesPingPong(canary) {
		return roles
	}
	if stable == (s.Canary.StablePingPong == v1alpha1.PPPing) {
		return append(roles, RolePing)
	}
	return append(roles, RolePong)
}

// sidesOf lists the ReplicaSets that have pods or traffic. An experiment's are there only while they get traffic.
func sidesOf(ro *v1alpha1.Rollout, revisions []Revision) (sides []Side) {
	weights, total := map[string]int64{ro.Status.BlueGreen.ActiveSelector: 1}, int64(1)
	if canary := ro.Spec.Strategy.Canary; routed(ro) {
		weights, total = routedWeights(ro), int64(router.MaxWeight(canary))
	} else if canary != nil {
		weights, total = map[string]int64{}, 0
		for _, revision := range revisions {
			for _, rs := range revision.ReplicaSets {
				weights[rs.PodHash], total = int64(rs.Available), total+int64(rs.Available)
			}
		}
	}
	add := func(role Role, number int64, rs ReplicaSet) {
		sides = append(sides, Side{
			Role: role, ReplicaSet: rs.Name, Revision: number, Desired: rs.Desired, Available: rs.Available,
			TrafficPercent:  percent(weights[rs.PodHash], total),
			CapacityPercent: percent(int64(rs.Available), int64(ptr.Deref(ro.Spec.Replicas, 1))),
		})
	}
	for _, revision := range revisions {
		for _, rs := range revision.ReplicaSets {
			role := RolePrevious
			for _, candidate := range []Role{RoleStable, RoleCanary, RolePreview, RoleActive} { // The last has precedence.
				if slices.Contains(rs.Roles, candidate) {
					role = candidate
				}
			}
			if role != RolePrevious || rs.Desired > 0 || rs.Current > 0 || weights[rs.PodHash] > 0 {
				add(role, revision.Number, rs)
			}
		}
		for _, ex := range revision.Experiments {
			for _, rs := range ex.ReplicaSets {
				if ex.Name == ro.Status.Canary.CurrentExperiment && weighted(ro, rs.PodHash) {
					add(RoleExperiment, revision.Number, rs)
				}
			}
		}
	}
	return sides
}

func weighted(ro *v1alpha1.Rollout, hash string) bool {
	split := ro.Status.Canary.Weights
	return split != nil && slices.ContainsFunc(split.Additional, func(d v1alpha1.WeightDestination) bool { return d.PodTemplateHash == hash })
}
