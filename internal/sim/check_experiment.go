package sim

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// beforeExperimentWrite is beforeWrite for an Experiment's controller.
func (k *checker) beforeExperimentWrite(c *Cluster, action rollout.Action) func() {
	before := c.stored
	return func() {
		what := describeWrite(action)
		k.noteWrite(c, action)
		k.checkExperimentsKept(c, before, what)
		if changesNothing(action) {
			k.fail(c, "G9", what+" changes nothing")
		}
	}
}

// behind is the ReplicaSet that an Experiment's Service leads to, or nil.
func (s state) behind(name string) *appsv1.ReplicaSet {
	if service, ok := named(s.experimentServices, name); ok {
		for _, rs := range s.experimentSets {
			if hashOf(rs) == service.Spec.Selector[v1alpha1.HashLabel] && metav1.GetControllerOfNoCopy(rs).UID == metav1.GetControllerOfNoCopy(service).UID {
				return rs
			}
		}
	}
	return nil
}

// experimentShares is the most traffic that any of the routes sends to each Experiment's Service.
func experimentShares(routes []*route) (out map[string]int) {
	for _, r := range routes {
		for _, d := range r.Additional {
			if out == nil {
				out = map[string]int{}
			}
			out[d.Service] = max(out[d.Service], d.Weight)
		}
	}
	return out
}

// checkExperimentsKept is G3 on the way down: nothing goes that a proxy may still send traffic to.
func (k *checker) checkExperimentsKept(c *Cluster, before state, what string) {
	if len(before.experimentServices) == 0 {
		return
	}
	routes, _ := c.proxy.inFlight()
	for name, share := range experimentShares(routes) {
		if was, is := before.behind(name), c.stored.behind(name); share > 0 && was != nil && (is == nil || *is.Spec.Replicas < *was.Spec.Replicas) {
			k.fail(c, "G3", fmt.Sprintf("%s takes away the Experiment's %s, which may still get weight %d", what, name, share))
		}
	}
}

// checkExperimentsCovered is G3 on the way up.
func (k *checker) checkExperimentsCovered(c *Cluster, before state, what string) {
	was := experimentShares(before.routes)
	for name, share := range experimentShares(c.stored.routes) {
		if share <= was[name] || k.pass.disturbed {
			continue
		}
		rs := c.stored.behind(name)
		if rs == nil {
			k.fail(c, "G3", fmt.Sprintf("%s gives weight %d to %s, which leads to no Experiment", what, share, name))
			continue
		}
		n := 0
		for _, p := range c.livePods(rs.Name) {
			n += int(one(c.available(p)))
		}
		for _, l := range k.losses {
			n += int(one(l.pod.owner == rs.Name))
		}
		size := int(*rs.Spec.Replicas)
		if n = min(n, size); (n == 0 || n < size) && n*k.pass.maxWeight < share*k.pass.replicas {
			k.fail(c, "G3", fmt.Sprintf("%s gives the Experiment's %s weight %d, with %d of %d pods available", what, name, share, n, size))
		}
		if limit := k.pass.experimentWeight(rs); share > limit {
			k.fail(c, "G3", fmt.Sprintf("%s gives the Experiment's %s weight %d, and it is allowed %d", what, name, share, limit))
		}
	}
}

// experimentWeight is what the current step allows one of its templates.
func (p passStart) experimentWeight(rs *appsv1.ReplicaSet) int {
	steps := p.spec.Strategy.Canary.Steps
	if p.status.Abort || p.index() >= len(steps) || steps[p.index()].Experiment == nil {
		return 0
	}
	templates := steps[p.index()].Experiment.Templates
	i := slices.IndexFunc(templates, func(t v1alpha1.RolloutExperimentTemplate) bool {
		return t.Name == rs.Annotations["experiment.argoproj.io/template-name"]
	})
	if i < 0 {
		return 0
	}
	return int(ptr.Deref(templates[i].Weight, 0))
}
