package sim

import (
	"maps"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// ApplyTemplate creates or replaces an AnalysisTemplate or a ClusterAnalysisTemplate. A nil spec deletes it.
func (c *Cluster) ApplyTemplate(ref analysis.Ref, spec *v1alpha1.AnalysisTemplateSpec) {
	next := c.stored
	next.templates = analysis.Templates{ref: spec.DeepCopy()}
	for other, spec := range c.stored.templates {
		if other != ref {
			next.templates[other] = spec
		}
	}
	c.publish(next)
}

func (s state) gather(refs []analysis.Ref) analysis.Templates {
	if len(refs) == 0 {
		return nil
	}
	// Only the getter can fail.
	found, _, _ := analysis.Gather(refs, func(ref analysis.Ref) (*v1alpha1.AnalysisTemplateSpec, error) { return s.templates[ref], nil })
	return found
}

// Runs are the stored AnalysisRuns, oldest first. They must not be changed.
func (c *Cluster) Runs() []*v1alpha1.AnalysisRun { return c.stored.runs }

// Experiments are the stored Experiments, oldest first. They must not be changed.
func (c *Cluster) Experiments() []*v1alpha1.Experiment { return c.stored.experiments }

func (c *Cluster) putRun(run *v1alpha1.AnalysisRun) {
	c.version(run)
	next := c.stored
	next.runs = replaced(next.runs, run)
	c.publish(next)
}

func (c *Cluster) putExperiment(ex *v1alpha1.Experiment) {
	c.version(ex)
	next := c.stored
	next.experiments = replaced(next.experiments, ex)
	c.publish(next)
}

// DeleteRun deletes an AnalysisRun.
func (c *Cluster) DeleteRun(name string) {
	next := c.stored
	next.runs = without(next.runs, name)
	c.publish(next)
}

// deleteExperiment also does the garbage collector's work, at once.
func (c *Cluster) deleteExperiment(ex *v1alpha1.Experiment) {
	next := c.stored
	next.experiments = without(next.experiments, ex.Name)
	c.publish(next)
	for _, rs := range controlled(next.experimentSets, ex) {
		c.deleteReplicaSet(rs.Name)
	}
	for _, service := range controlled(next.experimentServices, ex) {
		c.deleteExperimentService(service.Name)
	}
	for _, run := range controlled(next.runs, ex) {
		c.DeleteRun(run.Name)
	}
}

func (c *Cluster) deleteExperimentService(name string) {
	next := c.stored
	next.experimentServices = without(next.experimentServices, name)
	c.publish(next)
}

// writeExperiment writes only what differs from the action's Before, as a patch does.
func (c *Cluster) writeExperiment(action rollout.Action, object *v1alpha1.Experiment) {
	stored, _ := named(c.stored.experiments, object.Name)
	before, _ := action.Before.(*v1alpha1.Experiment)
	switch {
	case action.Verb == rollout.Delete:
		c.deleteExperiment(stored)
		return
	case before != nil && before.ResourceVersion != stored.ResourceVersion:
		annotations := map[string]string{}
		maps.Copy(annotations, stored.Annotations)
		for key := range before.Annotations {
			if _, kept := object.Annotations[key]; !kept {
				delete(annotations, key)
			}
		}
		for key, value := range object.Annotations {
			if was, had := before.Annotations[key]; !had || was != value {
				annotations[key] = value
			}
		}
		object.Annotations = annotations
		if object.Spec.Terminate == before.Spec.Terminate {
			object.Spec.Terminate = stored.Spec.Terminate
		}
	}
	object.Status = asStored(&object.Status)
	c.putExperiment(object)
}
