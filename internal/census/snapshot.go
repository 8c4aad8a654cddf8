package census

import (
	corev1 "k8s.io/api/core/v1"
)

// HashLabel tells a Rollout's revisions apart.
const HashLabel = "rollouts-pod-template-hash"

// State is where a pod is in its life.
type State string

// Every pod is in exactly one of these states.
const (
	NotReady    State = "NotReady" // Pending, starting or unhealthy.
	Ready       State = "Ready"
	Terminating State = "Terminating" // Deleted, and its containers have yet to exit.
	Finished    State = "Finished"    // Succeeded or Failed, whether deleted or not.
)

// Pod is what a census keeps of a pod.
type Pod struct {
	Name  string
	Hash  string // The value of HashLabel.
	Node  string
	State State
	// Reason is why a container is waiting, such as CrashLoopBackOff, if one is.
	Reason string
}

// Counts is a number of pods by state.
type Counts struct {
	Live        int // Neither terminating nor finished.
	Terminating int
	Ready       int // Ready and not terminating.
}

// Snapshot is a census at one moment. It shares no memory with the census.
type Snapshot struct {
	Counts
	// ByHash has no entry for a hash without live or terminating pods.
	ByHash map[string]Counts
	Pods   []Pod // By name.

	// The extremes since the census started or was last reset.
	PeakLive            int
	PeakWithTerminating int
	LowestReady         int
	// Missed means that events were lost in that time, so the extremes prove nothing. The counts are right.
	Missed bool
}

func (c *Counts) add(state State, n int) {
	switch state {
	case Ready:
		c.Live += n
		c.Ready += n
	case NotReady:
		c.Live += n
	case Terminating:
		c.Terminating += n
	case Finished:
	}
}

func summarize(pod *corev1.Pod) Pod {
	summary := Pod{Name: pod.Name, Hash: pod.Labels[HashLabel], Node: pod.Spec.NodeName, State: stateOf(pod)}
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			summary.Reason = waiting.Reason
			break
		}
	}
	return summary
}

func stateOf(pod *corev1.Pod) State {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded, pod.Status.Phase == corev1.PodFailed:
		return Finished
	case pod.DeletionTimestamp != nil:
		return Terminating
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return Ready
		}
	}
	return NotReady
}
