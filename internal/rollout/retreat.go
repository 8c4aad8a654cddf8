package rollout

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// retreat carries an abort on past an obstacle that the way back does not need: a workload or a Service that
// is missing (G5). The release is taken as the status has it, and a new template waits. It returns false if
// the Rollout has to halt after all.
func retreat(s Snapshot, now time.Time, why *condition) (Plan, bool) {
	status := &s.Rollout.Status
	current := ownReplicaSet(s, status.CurrentPodHash)
	if s.Undecodable != nil || status.CurrentPodHash == status.StableRS || current == nil || ownReplicaSet(s, status.StableRS) == nil {
		return Plan{}, false
	}
	if workloadFault(s) != nil {
		ro := *s.Rollout
		ro.Spec.Template = *identity.Authored(current)
		s.Rollout = &ro
	}
	if !wayBackIsOpen(s) {
		return Plan{}, false
	}
	v, need := observe(s, now, why)
	if need != nil {
		return Plan{Need: need}, true
	}
	// An analysis that fails meanwhile aborts too.
	c := steer(v)
	if !c.status.Abort {
		return Plan{}, false
	}
	return pursue(v, c), true
}

// wayBackIsOpen reports whether all is well with what an abort writes to, and with what is to take the traffic.
func wayBackIsOpen(s Snapshot) bool {
	ro := s.Rollout
	if len(validateFields(&ro.Spec)) > 0 || len(validateTemplateSelected(&ro.Spec)) > 0 || len(claim(s)) > 0 ||
		s.RouterError != nil || (s.Admission != nil && s.Admission.Invalid != "") {
		return false
	}
	faults := ValidateServices(ro, func(name string, _ *field.Path) *corev1.Service { return findService(s.Services, name) })
	return len(faults) == 0 && !slices.ContainsFunc(mainServices(ro), func(name string) bool { return name != "" && findService(s.Services, name) == nil })
}

// mainServices names the Services of the lane that an abort gives all traffic to.
func mainServices(ro *v1alpha1.Rollout) []string {
	canary := ro.Spec.Strategy.Canary
	switch {
	case canary == nil:
		return []string{ro.Spec.Strategy.BlueGreen.ActiveService}
	case canary.TrafficRouting == nil:
		return nil
	}
	stable, _ := router.Services(ro)
	if router.HasFixedPair(canary) {
		paired, _ := router.Pair(ro)
		return []string{stable, paired}
	}
	return []string{stable}
}

func ownReplicaSet(s Snapshot, hash string) *appsv1.ReplicaSet {
	for _, rs := range s.ReplicaSets {
		if rs.Labels[v1alpha1.HashLabel] == hash && controlledBy(rs, s.Rollout) && rs.DeletionTimestamp == nil {
			return rs
		}
	}
	return nil
}

// abortIsHeld reports whether a halted Rollout has an abort that has yet to take effect.
func abortIsHeld(s Snapshot) bool {
	status := &s.Rollout.Status
	unfinished := slices.ContainsFunc(s.ReplicaSets, func(rs *appsv1.ReplicaSet) bool {
		return controlledBy(rs, s.Rollout) && rs.Labels[v1alpha1.HashLabel] != status.StableRS && ptr.Deref(rs.Spec.Replicas, 1) > 0
	})
	// A full promotion that comes after the abort has been seen overrules it.
	return status.Abort && status.CurrentPodHash != status.StableRS && (status.AbortedAt == nil || (unfinished && !status.PromoteFull))
}
