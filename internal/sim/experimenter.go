package sim

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// stepExperimenter is the shell around experiment.Decide, for one cached Experiment.
func (c *Cluster) stepExperimenter(ex *v1alpha1.Experiment) bool {
	w := c.controller.experimenters[ex.UID]
	if w == nil {
		w = &worker{due: true}
		c.controller.experimenters[ex.UID] = w
	}
	switch {
	case len(w.actions) > 0:
		c.nextWrite(w, c.checker.beforeExperimentWrite)
	case w.ready(c.now):
		w.take(c.decideExperiment(ex))
	default:
		return false
	}
	return true
}

func (c *Cluster) decideExperiment(ex *v1alpha1.Experiment) rollout.Plan {
	plan := c.options.DecideExperiment(c.controller.cache.experimentSnapshot(ex), c.now)
	if plan.Need == nil {
		return plan
	}
	stored, ok := named(c.stored.experiments, ex.Name)
	if !ok || stored.UID != ex.UID {
		return rollout.Plan{}
	}
	c.checker.beginExperimentPass(c, stored)
	s := c.stored.experimentSnapshot(stored)
	s.Live = true
	if plan = c.options.DecideExperiment(s, c.now); plan.Need != nil {
		c.checker.fail(c, "Decide", fmt.Sprintf("an Experiment asks for what it cannot have: %+v", *plan.Need))
	}
	return plan
}

func (s state) experimentSnapshot(ex *v1alpha1.Experiment) experiment.Snapshot {
	return experiment.Snapshot{
		Experiment: ex, ReplicaSets: controlled(s.experimentSets, ex), Services: controlled(s.experimentServices, ex),
		Runs: controlled(s.runs, ex), Templates: s.gather(experiment.TemplateRefs(ex)), RolloutExists: true,
	}
}

func (c *Cluster) nextExperimenterEvent() (next time.Time) {
	for _, ex := range c.controller.cache.experiments {
		if w := c.controller.experimenters[ex.UID]; w != nil {
			next = earlier(next, w.wakeAt)
		}
	}
	return next
}

func controlled[T metav1.Object](objects []T, owner metav1.Object) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(o T) bool { return !metav1.IsControlledBy(o, owner) })
}

func ofExperiment(object metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && owner.Kind == "Experiment"
}
