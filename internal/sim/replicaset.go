package sim

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// syncReplicaSet is one pass of Kubernetes' ReplicaSet controller, with the habits that make its status
// misleading: it reports the pods that it saw before acting, it does not act until its cache has the
// pods it last created, and it acknowledges the new generation either way.
func (c *Cluster) syncReplicaSet(rs *appsv1.ReplicaSet) bool {
	before := c.serial
	live := c.appendLivePods(make([]*pod, 0, 16), rs.Name)
	status := appsv1.ReplicaSetStatus{ObservedGeneration: rs.Generation}
	waiting := false
	for _, p := range live {
		if p.unseen {
			waiting = true
			continue
		}
		p.reportedReady, p.reportedAvailable = p.ready(), c.availableIn(rs, p)
		status.Replicas++
		status.ReadyReplicas += one(p.reportedReady)
		status.AvailableReplicas += one(p.reportedAvailable)
	}
	c.checker.lossesReported(rs.Name)
	if ofExperiment(rs) {
		c.checker.noteExperimentPods(c, rs, status.AvailableReplicas)
	}

	if !waiting {
		for range int(*rs.Spec.Replicas) - len(live) {
			c.createPod(rs)
		}
		for _, p := range surplus(live, int(*rs.Spec.Replicas)) {
			c.terminate(p)
		}
	}
	if was := &rs.Status; was.ObservedGeneration != status.ObservedGeneration || was.Replicas != status.Replicas ||
		was.ReadyReplicas != status.ReadyReplicas || was.AvailableReplicas != status.AvailableReplicas {
		next := *rs
		next.Status = status
		c.putReplicaSet(&next)
	}
	return c.serial != before
}

// seePods lets the ReplicaSet controller's cache catch up.
func (c *Cluster) seePods() bool {
	caughtUp := false
	for _, p := range c.pods {
		caughtUp = caughtUp || p.unseen
		p.unseen = false
	}
	return caughtUp
}

// surplus picks the pods that go at a given size. Kubernetes ranks by readiness and deletion cost, and then
// by node crowding, which can mean any order. The worst is taken here: oldest first, since those are
// available, unless a restart is under way, when newest first would undo it.
func surplus(live []*pod, size int) []*pod {
	if len(live) <= size {
		return nil
	}
	restarting := slices.ContainsFunc(live, func(p *pod) bool { return deletionCost(p) != 0 })
	ranked := slices.Clone(live)
	if restarting {
		slices.Reverse(ranked)
	}
	slices.SortStableFunc(ranked, func(a, b *pod) int {
		return cmp.Or(
			cmp.Compare(one(a.ready()), one(b.ready())),
			// A pod that turns ready after the decision is a race that nobody can close.
			cmp.Compare(one(a.readyWhenSized), one(b.readyWhenSized)),
			cmp.Compare(deletionCost(a), deletionCost(b)),
		)
	})
	return ranked[:len(live)-size]
}

func deletionCost(p *pod) int {
	cost, _ := strconv.Atoi(p.meta.Annotations[corev1.PodDeletionCost])
	return cost
}

func one(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
