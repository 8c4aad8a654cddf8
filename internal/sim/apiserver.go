package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

var (
	errConflict        = errors.New("the object has changed or is gone")
	errCreationRefused = errors.New("the API server objects to the new ReplicaSet")
	errEvictionRefused = errors.New("a disruption budget refuses the eviction")
)

// current returns the stored object that an action is about, or nil.
func (c *Cluster) current(object rollout.Object) metav1.Object {
	switch object.(type) {
	case *v1alpha1.Rollout:
		return c.stored.rollout
	case *autoscalingv1.Scale:
		if c.stored.workload != nil {
			return c.stored.workload
		}
	case *appsv1.ReplicaSet:
		if rs, ok := c.stored.setNamed(object.GetName()); ok {
			return rs
		}
	case *corev1.Service:
		if service, ok := named(c.stored.services, object.GetName()); ok {
			return service
		}
		if service, ok := named(c.stored.experimentServices, object.GetName()); ok {
			return service
		}
	case *v1alpha1.AnalysisRun:
		if run, ok := named(c.stored.runs, object.GetName()); ok {
			return run
		}
	case *v1alpha1.Experiment:
		if ex, ok := named(c.stored.experiments, object.GetName()); ok {
			return ex
		}
	case *route:
		if r, ok := named(c.stored.routes, object.GetName()); ok {
			return r
		}
	case *policyv1.PodDisruptionBudget:
		if budget, ok := named(c.stored.budgets, object.GetName()); ok {
			return budget
		}
	case *corev1.Pod:
		if p := c.podNamed(object.GetName()); p != nil {
			return &p.meta
		}
	}
	return nil
}

// write carries out an action if the object is still at the version that the writer knows.
func (c *Cluster) write(action rollout.Action, version string) error {
	stored := c.current(action.Object)
	if (stored == nil) != (action.Verb == rollout.Create) || (stored != nil && stored.GetResourceVersion() != version) {
		return errConflict
	}
	// Nothing changes a plan's objects, so storing one takes a copy of its top level alone.
	switch object := action.Object.(type) {
	case *v1alpha1.Rollout:
		c.writeRollout(action, object)
	case *v1alpha1.AnalysisRun:
		if action.Verb == rollout.Delete {
			c.DeleteRun(object.Name)
		} else {
			c.putRun(new(*object))
		}
	case *v1alpha1.Experiment:
		c.writeExperiment(action, new(*object))
	case *appsv1.ReplicaSet:
		if action.Verb == rollout.Create && c.admission != nil && !ofExperiment(object) {
			return errCreationRefused
		}
		c.writeReplicaSet(action.Verb, new(*object))
	case *corev1.Service:
		if action.Verb == rollout.Delete {
			c.deleteExperimentService(object.Name)
		} else {
			c.putService(new(*object))
		}
	case *autoscalingv1.Scale:
		c.scaleWorkload(object)
	case *route:
		c.putRoute(new(*object))
	case *policyv1.PodDisruptionBudget:
		if action.Verb == rollout.Delete {
			c.deleteBudget(object.Name)
		} else {
			c.ApplyBudget(object)
		}
	case *corev1.Pod:
		return c.writePod(action.Verb, object)
	default:
		return fmt.Errorf("the simulator has no %T", object)
	}
	return nil
}

func (c *Cluster) writeRollout(action rollout.Action, object *v1alpha1.Rollout) {
	next := *c.stored.rollout
	if action.Verb == rollout.UpdateStatus {
		next.Status = asStored(&object.Status)
		c.putRollout(&next)
		return
	}
	next.Generation += int64(one(!ptr.Equal(next.Spec.Replicas, object.Spec.Replicas)))
	next.Annotations, next.Spec.Replicas = patched(next.Annotations, action.Before.GetAnnotations(), object.Annotations), object.Spec.Replicas
	c.putRollout(&next)
	c.storeOrders()
}

// patched makes in stored the changes that lead from before to after, since a plan may write one object twice.
func patched(stored, before, after map[string]string) map[string]string {
	out := maps.Clone(after)
	for key, value := range stored {
		if before[key] == after[key] {
			if out == nil {
				out = map[string]string{}
			}
			out[key] = value
		}
	}
	return out
}

func (c *Cluster) updateRollout(change func(*v1alpha1.Rollout)) {
	before := c.stored.rollout
	after := before.DeepCopy()
	change(after)
	if !equal.Semantic(&before.Spec, &after.Spec) {
		after.Generation++
	}
	c.putRollout(after)
}

func (c *Cluster) writeReplicaSet(verb rollout.Verb, rs *appsv1.ReplicaSet) {
	if verb == rollout.Delete {
		c.deleteReplicaSet(rs.Name)
		return
	}
	rs.Spec.Template = defaulted(rs.Spec.Template)
	if before, ok := c.stored.setNamed(rs.Name); ok {
		rs.Status, rs.Generation = before.Status, before.Generation
		if *before.Spec.Replicas != *rs.Spec.Replicas || !equal.Semantic(&before.Spec, &rs.Spec) {
			rs.Generation++
		}
		if *before.Spec.Replicas != *rs.Spec.Replicas {
			for _, p := range c.livePods(rs.Name) {
				p.readyWhenSized = p.reportedReady
			}
		}
	}
	c.putReplicaSet(rs)
}

func (c *Cluster) writePod(verb rollout.Verb, object *corev1.Pod) error {
	p := c.podNamed(object.Name)
	switch {
	case verb == rollout.Update:
		p.meta.Labels, p.meta.Annotations = object.Labels, object.Annotations
		c.version(&p.meta)
	case c.evictionsRefused && p.ready(), !c.mayEvict(p):
		return errEvictionRefused
	case verb == rollout.Evict:
		c.terminate(p)
	}
	return nil
}

// defaulted sets a few of the API server's defaults: enough that a stored template differs from a written one.
func defaulted(t corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	t.Spec.RestartPolicy = cmp.Or(t.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	t.Spec.DNSPolicy = cmp.Or(t.Spec.DNSPolicy, corev1.DNSClusterFirst)
	return t
}

func (c *Cluster) dryRun(rs *appsv1.ReplicaSet) *rollout.Admission {
	if c.admission != nil {
		return c.admission
	}
	return &rollout.Admission{Template: new(defaulted(rs.Spec.Template))}
}
