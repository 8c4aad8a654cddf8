package rollout

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
)

// protect keeps one PodDisruptionBudget for each serving revision, so that a node drain cannot empty a
// side. The condition says where it cannot.
func protect(v *view, t target, sizes map[*revision]int, exposures map[*revision]exposure) ([]Action, *condition) {
	var actions []Action
	var overlaps, singles, keep []string
	for _, r := range v.revisions {
		// Without lanes every pod is behind the same Service. A canary is protected before its traffic comes.
		serves := v.main == nil || exposures[r].share(v) > 0 || r == t.main || (r == t.trial && t.weight > 0)
		if v.ro.Spec.DisruptionBudget == nil || !serves || sizes[r] == 0 || r.leaving() {
			continue
		}
		if other := v.otherBudget(r); other != nil {
			overlaps = append(overlaps, other.Name)
			continue
		}
		if sizes[r] == 1 {
			singles = append(singles, r.name())
		}
		keep = append(keep, r.name())
		actions = append(actions, v.writeBudget(r, sizes[r])...)
	}
	for _, budget := range v.budgets {
		if controlledBy(budget, v.ro) && budget.DeletionTimestamp == nil && !slices.Contains(keep, budget.Name) {
			actions = append(actions, Action{Verb: Delete, Object: budget, Why: "its pods no longer serve, or another budget has them"})
		}
	}

	unprotected := func(reason, format string, names []string) *condition {
		slices.Sort(names)
		return &condition{v1alpha1.RolloutUnprotected, corev1.ConditionTrue, reason, fmt.Sprintf(format, strings.Join(slices.Compact(names), ", "))}
	}
	switch {
	case len(overlaps) > 0:
		return actions, unprotected("OtherBudget", "PodDisruptionBudget %s is in the way, and a pod with two budgets can never be evicted, "+
			"so there is none of ours for its pods. Delete that budget or narrow its selector, or remove spec.disruptionBudget.", overlaps)
	case len(singles) > 0:
		return actions, unprotected("SinglePod", "ReplicaSet %s has one pod, which a node drain is allowed to evict. "+
			"Give each side two: raise replicas or the weight, or with a router set minPodsPerReplicaSet: 2.", singles)
	}
	return actions, nil
}

// otherBudget returns a budget that is not ours and that selects the revision's pods or has its name.
func (v *view) otherBudget(r *revision) *policyv1.PodDisruptionBudget {
	for _, budget := range v.budgets {
		if controlledBy(budget, v.ro) {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if budget.Name == r.name() || (err == nil && selector.Matches(labels.Set(r.rs.Spec.Template.Labels))) {
			return budget
		}
	}
	return nil
}

// evictable is how many of a side's pods may be gone at once: it keeps from 1 to size - 1, and a
// single pod may go. Percentages round up, as in a PodDisruptionBudget.
func evictable(budget *v1alpha1.DisruptionBudget, size int) int {
	var n int
	if budget.MinAvailable != nil {
		keep, _ := parseAmount(budget.MinAvailable)
		n = size - keep.roundedUp(size)
	} else {
		lose, _ := parseAmount(budget.MaxUnavailable)
		n = lose.roundedUp(size)
	}
	return max(1, min(n, size-1))
}

// writeBudget always states maxUnavailable. Unlike minAvailable, that cannot come to block every drain
// if the ReplicaSet shrinks while no controller is there to follow.
func (v *view) writeBudget(r *revision, size int) []Action {
	n := evictable(v.ro.Spec.DisruptionBudget, size)
	why := fmt.Sprintf("%d of %s may be evicted", n, podCount(size))
	spec := policyv1.PodDisruptionBudgetSpec{
		Selector:                   r.rs.Spec.Selector.DeepCopy(),
		MaxUnavailable:             new(intstr.FromInt32(narrow(n))),
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}
	i := slices.IndexFunc(v.budgets, func(b *policyv1.PodDisruptionBudget) bool { return b.Name == r.name() })
	if i < 0 {
		return []Action{{Verb: Create, Why: why, Object: &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{
				Name: r.name(), Namespace: v.ro.Namespace,
				Labels:          map[string]string{v1alpha1.HashLabel: r.hash},
				OwnerReferences: []metav1.OwnerReference{ownerReference(v.ro)},
			},
			Spec: spec,
		}}}
	}
	if equal.Semantic(&v.budgets[i].Spec, &spec) {
		return nil
	}
	after := v.budgets[i].DeepCopy()
	after.Spec = spec
	return []Action{{Verb: Update, Before: v.budgets[i], Object: after, Why: why}}
}
