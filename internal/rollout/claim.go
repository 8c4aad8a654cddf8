package rollout

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// claim returns the writes that must come before anything is counted: the default replica count, which
// the scale subresource reads, and the adoption or release of ReplicaSets.
func claim(s Snapshot) []Action {
	ro := s.Rollout
	if ro.Spec.Replicas == nil {
		after := ro.DeepCopy()
		after.Spec.Replicas = ptr.To[int32](1)
		return []Action{{Verb: Update, Before: ro, Object: after, Why: "replicas defaults to 1"}}
	}
	var actions []Action
	selector := selectorOf(ro)
	for _, rs := range s.ReplicaSets {
		owner := metav1.GetControllerOfNoCopy(rs)
		selected := rs.Labels[v1alpha1.HashLabel] != "" && selector.Matches(labels.Set(rs.Labels))
		switch {
		case rs.DeletionTimestamp != nil:
		case owner == nil && selected:
			after := withoutOwner(rs, ro.UID)
			after.OwnerReferences = append(after.OwnerReferences, ownerReference(ro))
			actions = append(actions, Action{Verb: Update, Before: rs, Object: after, Why: "adopt: it has no controller and the selector matches"})
		case owner != nil && owner.UID == ro.UID && !selected:
			actions = append(actions, Action{Verb: Update, Before: rs, Object: withoutOwner(rs, ro.UID), Why: "release: the selector no longer matches"})
		}
	}
	return actions
}

func withoutOwner(rs *appsv1.ReplicaSet, owner types.UID) *appsv1.ReplicaSet {
	after := rs.DeepCopy()
	after.OwnerReferences = slices.DeleteFunc(after.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner })
	return after
}

func ownerReference(ro *v1alpha1.Rollout) metav1.OwnerReference {
	return *metav1.NewControllerRef(ro, v1alpha1.GroupVersion.WithKind("Rollout"))
}

// selectorOf converts the selector of a valid Rollout.
func selectorOf(ro *v1alpha1.Rollout) labels.Selector {
	if s := ro.Spec.Selector; s != nil && len(s.MatchExpressions) == 0 {
		return labels.ValidatedSetSelector(s.MatchLabels)
	}
	selector, err := metav1.LabelSelectorAsSelector(ro.Spec.Selector)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// countCollision changes the hash, and with it the name, of a template whose name is taken.
func countCollision(ro *v1alpha1.Rollout, name string) Action {
	after := *ro
	after.Status.CollisionCount = ptr.To(ptr.Deref(ro.Status.CollisionCount, 0) + 1)
	return Action{Verb: UpdateStatus, Before: ro, Object: &after, Why: fmt.Sprintf("another ReplicaSet is named %s", name)}
}
