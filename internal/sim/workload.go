package sim

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// The Deployment that a workloadRef names is played by its counts alone: its pods start and stop at once.

// ApplyWorkload creates that Deployment, or replaces its spec.
func (c *Cluster) ApplyWorkload(deployment *appsv1.Deployment) {
	next := &appsv1.Deployment{Spec: *deployment.Spec.DeepCopy()}
	next.Name, next.Namespace, next.Spec.Template = deployment.Name, corev1.NamespaceDefault, defaulted(next.Spec.Template)
	if before := c.stored.workload; before != nil {
		next.ObjectMeta, next.Status = before.ObjectMeta, before.Status
		if !equal.Semantic(&before.Spec, &next.Spec) {
			next.Generation++
		}
	}
	if last := c.lastWorkload; last != nil && !equal.Semantic(&last.Spec.Template, &next.Spec.Template) {
		c.checker.newRelease()
	}
	c.putWorkload(next)
}

// putWorkload takes nil to delete it.
func (c *Cluster) putWorkload(deployment *appsv1.Deployment) {
	if deployment != nil {
		c.version(deployment)
		c.lastWorkload = deployment
	}
	next := c.stored
	next.workload = deployment
	c.publish(next)
}

// template is the pod template that the user has asked for, in the Rollout or in its Deployment.
func (c *Cluster) template() *corev1.PodTemplateSpec {
	if c.stored.rollout.Spec.WorkloadRef != nil && c.lastWorkload != nil {
		return &c.lastWorkload.Spec.Template
	}
	return &c.stored.rollout.Spec.Template
}

// editTemplate changes that template where it is.
func (c *Cluster) editTemplate(change func(*corev1.PodTemplateSpec)) {
	if c.stored.rollout.Spec.WorkloadRef == nil || c.lastWorkload == nil {
		c.Edit(func(spec *v1alpha1.RolloutSpec) { change(&spec.Template) })
		return
	}
	next := c.lastWorkload.DeepCopy()
	change(&next.Spec.Template)
	c.ApplyWorkload(next)
}

// observed reports whether the stored status is about the latest spec of the Rollout and of its Deployment.
func (s *state) observed() bool {
	status := &s.rollout.Status
	return status.ObservedGeneration == strconv.FormatInt(s.rollout.Generation, 10) &&
		(s.rollout.Spec.WorkloadRef == nil || (s.workload != nil && status.WorkloadObservedGeneration == strconv.FormatInt(s.workload.Generation, 10)))
}

func (c *Cluster) scaleWorkload(scale *autoscalingv1.Scale) {
	next := c.stored.workload.DeepCopy()
	next.Spec.Replicas = &scale.Spec.Replicas
	c.ApplyWorkload(next)
}

// syncWorkload is the Deployment controller.
func (c *Cluster) syncWorkload() bool {
	d := c.stored.workload
	if d == nil {
		return false
	}
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: *d.Spec.Replicas, AvailableReplicas: *d.Spec.Replicas}
	if c.broken[d.Name] {
		status.AvailableReplicas = min(status.Replicas, 1)
	}
	if was := &d.Status; was.ObservedGeneration == status.ObservedGeneration && was.Replicas == status.Replicas && was.AvailableReplicas == status.AvailableReplicas {
		return false
	}
	next := *d
	next.Status = status
	c.putWorkload(&next)
	return true
}

func (s *state) addWorkload(snapshot *rollout.Snapshot) {
	var workload *rollout.Workload
	if ref := s.rollout.Spec.WorkloadRef; ref != nil && s.workload != nil && s.workload.Name == ref.Name {
		workload = rollout.WorkloadOf(s.workload)
	}
	snapshot.TakeWorkload(workload)
}

// checkWorkload holds a scale-down of the Deployment to G2, over its pods and the Rollout's together. It
// supposes the worst: that the available pods go first.
func (k *checker) checkWorkload(c *Cluster, before state, what string) {
	was, is := before.workload, c.stored.workload
	if was == nil || *is.Spec.Replicas >= *was.Spec.Replicas || was.Status.AvailableReplicas == 0 {
		return
	}
	left := len(c.keptPods()) + int(max(0, was.Status.AvailableReplicas-(was.Status.Replicas-*is.Spec.Replicas)))
	if left+k.ownLosses() < k.pass.floor {
		k.fail(c, "G2", fmt.Sprintf("%s may leave %d available pods, and the floor is %d", what, left, k.pass.floor))
	}
}
