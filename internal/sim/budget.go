package sim

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ApplyBudget creates or replaces a PodDisruptionBudget.
func (c *Cluster) ApplyBudget(budget *policyv1.PodDisruptionBudget) {
	budget = budget.DeepCopy()
	c.version(budget)
	next := c.stored
	next.budgets = replaced(next.budgets, budget)
	c.publish(next)
}

func (c *Cluster) deleteBudget(name string) {
	next := c.stored
	next.budgets = without(next.budgets, name)
	c.publish(next)
}

// mayEvict is the eviction API's verdict. Two budgets refuse everything.
func (c *Cluster) mayEvict(p *pod) bool {
	matches, allowed := 0, true
	for _, budget := range c.stored.budgets {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil || !selector.Matches(labels.Set(p.meta.Labels)) {
			continue
		}
		matches++
		expected, healthy, owners := 0, 0, map[string]bool{}
		for _, other := range c.pods {
			if rs, ok := c.stored.setNamed(other.owner); ok && selector.Matches(labels.Set(other.meta.Labels)) {
				expected += int(*rs.Spec.Replicas * one(!owners[rs.Name]))
				healthy += int(one(other.ready()))
				owners[rs.Name] = true
			}
		}
		keep, _ := intstr.GetScaledValueFromIntOrPercent(budget.Spec.MinAvailable, expected, true)
		if lose, err := intstr.GetScaledValueFromIntOrPercent(budget.Spec.MaxUnavailable, expected, true); err == nil {
			keep = expected - lose
		}
		allowed = !p.ready() || healthy > keep
	}
	return matches < 2 && allowed
}

// Evict removes a pod as a node drain does, and reports whether the disruption budgets allowed it.
func (c *Cluster) Evict(name string) bool {
	p := c.podNamed(name)
	if p == nil || p.terminating() {
		return true
	}
	if !c.mayEvict(p) {
		return false
	}
	c.kill(p)
	return true
}
