package sim

import (
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

type pod struct {
	meta  metav1.ObjectMeta
	owner string
	image string
	// experimental pods are outside G1 and G2.
	experimental bool

	// startsAt is when the pod turns ready, unless it is sick or its image is broken.
	startsAt time.Time
	sick     bool
	// readyAt is zero while the pod is not ready, and goneAt until it is deleted.
	readyAt, goneAt time.Time

	// unseen means that the ReplicaSet controller's own cache does not have the pod yet.
	unseen bool
	// reportedReady and reportedAvailable are how its ReplicaSet's status counts it.
	reportedReady, reportedAvailable bool
	// readyWhenSized is reportedReady as of the last change to its ReplicaSet's size.
	readyWhenSized bool
}

func (p *pod) terminating() bool { return !p.goneAt.IsZero() }

func (p *pod) ready() bool { return !p.readyAt.IsZero() && !p.terminating() }

// availableAt uses the whole second that the pod's condition stores, as Kubernetes does.
func (p *pod) availableAt(rs *appsv1.ReplicaSet) time.Time {
	return p.readyAt.Truncate(time.Second).Add(time.Duration(rs.Spec.MinReadySeconds) * time.Second)
}

func (c *Cluster) available(p *pod) bool {
	rs, ok := c.stored.setNamed(p.owner)
	return ok && c.availableIn(rs, p)
}

func (c *Cluster) availableIn(rs *appsv1.ReplicaSet, p *pod) bool {
	return p.ready() && (rs.Spec.MinReadySeconds == 0 || !c.now.Before(p.availableAt(rs)))
}

func imageOf(template *corev1.PodTemplateSpec) string {
	if len(template.Spec.Containers) == 0 {
		return ""
	}
	return template.Spec.Containers[0].Image
}

func (c *Cluster) createPod(rs *appsv1.ReplicaSet) {
	p := &pod{
		meta: metav1.ObjectMeta{
			Name:            fmt.Sprintf("%s-%d", rs.Name, c.podsCreated(rs.Name)),
			Namespace:       rs.Namespace,
			Labels:          maps.Clone(rs.Spec.Template.Labels),
			Annotations:     maps.Clone(rs.Spec.Template.Annotations),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rs, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))},
		},
		owner:        rs.Name,
		image:        imageOf(&rs.Spec.Template),
		startsAt:     c.now.Add(c.options.PodStart),
		unseen:       true,
		experimental: ofExperiment(rs),
	}
	c.version(&p.meta)
	c.pods = append(c.pods, p)
	c.checker.measure(c)
}

// podsCreated numbers a ReplicaSet's pods from 1.
func (c *Cluster) podsCreated(owner string) int {
	c.podNumbers[owner]++
	return c.podNumbers[owner]
}

func (c *Cluster) terminate(p *pod) {
	p.goneAt = c.now.Add(c.options.PodStop)
	p.meta.DeletionTimestamp = ptr.To(c.stamp())
	c.version(&p.meta)
	c.checker.measure(c)
}

func (c *Cluster) livePods(owner string) []*pod {
	return c.appendLivePods(nil, owner)
}

// appendLivePods lets a caller that runs at every turn keep the list on its stack.
func (c *Cluster) appendLivePods(live []*pod, owner string) []*pod {
	for _, p := range c.pods {
		if p.owner == owner && !p.terminating() {
			live = append(live, p)
		}
	}
	return live
}

func (c *Cluster) podNamed(name string) *pod {
	if i := slices.IndexFunc(c.pods, func(p *pod) bool { return p.meta.Name == name }); i >= 0 {
		return c.pods[i]
	}
	return nil
}

// runKubelet brings every pod up to date with the clock, and reports whether any changed.
func (c *Cluster) runKubelet() bool {
	before := c.serial
	c.pods = slices.DeleteFunc(c.pods, func(p *pod) bool {
		gone := p.terminating() && !c.now.Before(p.goneAt)
		if gone {
			c.version(&p.meta)
		}
		return gone
	})
	for _, p := range c.pods {
		if !p.terminating() && !p.ready() && c.willStart(p) && !c.now.Before(p.startsAt) {
			p.readyAt = c.now
			c.version(&p.meta)
		}
	}
	return c.serial != before
}

func (c *Cluster) willStart(p *pod) bool { return !p.sick && !c.broken[p.image] }

// nextPodEvent is when a pod next changes by itself, or zero.
func (c *Cluster) nextPodEvent() time.Time {
	var next time.Time
	for _, p := range c.pods {
		switch rs, owned := c.stored.setNamed(p.owner); {
		case p.terminating():
			next = earlier(next, p.goneAt)
		case !p.ready() && c.willStart(p):
			next = earlier(next, p.startsAt)
		case p.ready() && owned && !c.available(p):
			next = earlier(next, p.availableAt(rs))
		}
	}
	return next
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// listPods is what a client would read.
func (c *Cluster) listPods(depth rollout.PodDepth) []*corev1.Pod {
	pods := make([]*corev1.Pod, len(c.pods))
	for i, p := range c.pods {
		pods[i] = &corev1.Pod{ObjectMeta: p.meta}
		if depth == rollout.PodStatus && !p.readyAt.IsZero() {
			pods[i].Status.Conditions = []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(p.readyAt.Truncate(time.Second))},
			}
		}
	}
	return pods
}

// Pod is a pod as a person would see it listed.
type Pod struct {
	Name, Hash         string
	Ready, Terminating bool
}

// Pods lists the Rollout's pods, oldest first. Those of Experiments are left out.
func (c *Cluster) Pods() []Pod {
	var pods []Pod
	for _, p := range c.pods {
		if !p.experimental {
			pods = append(pods, Pod{Name: p.meta.Name, Hash: p.meta.Labels[v1alpha1.HashLabel], Ready: p.ready(), Terminating: p.terminating()})
		}
	}
	return pods
}
