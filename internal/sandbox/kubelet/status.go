package kubelet

import (
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

const (
	reasonImagePull         = "ImagePullBackOff"
	reasonCrashLoop         = container.ReasonCrashLoop
	reasonInvalidAnnotation = "InvalidSandboxAnnotation"
)

// containerState is shared by all of a pod's containers. They are running, or have exited for good, or are waiting.
type containerState struct {
	running, ready  bool
	exited          bool // For good.
	exitCode        int32
	exits           int32 // The least restart count: a container that exits at once is never seen to run.
	reason, message string
}

// podStatus returns the status of a pod whose containers are in the given state.
// Timestamps move only on a transition: minReadySeconds counts from them.
func podStatus(pod *corev1.Pod, state containerState, ip netip.Addr, at time.Time) *corev1.PodStatus {
	now := metav1.NewTime(at).Rfc3339Copy()
	status := pod.Status.DeepCopy()
	status.PodIP, status.PodIPs = ip.String(), []corev1.PodIP{{IP: ip.String()}}
	if status.StartTime == nil {
		status.StartTime = &now
	}
	switch {
	case state.exited && state.exitCode == 0:
		status.Phase = corev1.PodSucceeded
	case state.exited:
		status.Phase = corev1.PodFailed
	case state.running, state.reason == reasonCrashLoop:
		status.Phase = corev1.PodRunning
	}

	status.InitContainerStatuses = nil
	for _, container := range pod.Spec.InitContainers {
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			status.InitContainerStatuses = append(status.InitContainerStatuses, containerStatus(container, pod.Status.InitContainerStatuses, state, now))
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, completed(container, *status.StartTime))
		}
	}
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, containerStatus(container, pod.Status.ContainerStatuses, state, now))
	}

	containersReady := corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue}
	if !state.ready {
		containersReady.Status, containersReady.Reason, containersReady.Message = corev1.ConditionFalse, "ContainersNotReady", state.message
	}
	ready := containersReady
	ready.Type = corev1.PodReady
	if state.ready && !gatesOpen(pod) {
		ready.Status, ready.Reason = corev1.ConditionFalse, "ReadinessGatesNotReady"
	}
	setCondition(status, corev1.PodCondition{Type: corev1.PodInitialized, Status: corev1.ConditionTrue}, now)
	setCondition(status, containersReady, now)
	setCondition(status, ready, now)
	return status
}

func containerStatus(container corev1.Container, before []corev1.ContainerStatus, state containerState, now metav1.Time) corev1.ContainerStatus {
	var status corev1.ContainerStatus
	if i := slices.IndexFunc(before, func(s corev1.ContainerStatus) bool { return s.Name == container.Name }); i >= 0 {
		status = before[i]
	}
	status.Name, status.Image = container.Name, container.Image
	status.Ready, status.Started = state.ready, &state.running

	switch {
	case state.running:
		if status.State.Running == nil {
			status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
		}
	case state.exited:
		if status.State.Terminated == nil {
			status.State = exited(state.exitCode, state.reason, now)
		}
	default:
		if waiting := status.State.Waiting; state.reason == reasonCrashLoop && (waiting == nil || waiting.Reason != reasonCrashLoop || status.RestartCount < state.exits) {
			status.RestartCount = max(status.RestartCount+1, state.exits)
			status.LastTerminationState = exited(state.exitCode, exitReason(state.exitCode), now)
		}
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: state.reason, Message: state.message}}
	}
	return status
}

func completed(container corev1.Container, at metav1.Time) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: true, State: exited(0, "Completed", at)}
}

func exited(code int32, reason string, at metav1.Time) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: at}}
}

func exitReason(code int32) string {
	if code == 0 {
		return "Completed"
	}
	return "Error"
}

func gatesOpen(pod *corev1.Pod) bool {
	for _, gate := range pod.Spec.ReadinessGates {
		if i := conditionIndex(&pod.Status, gate.ConditionType); i < 0 || pod.Status.Conditions[i].Status != corev1.ConditionTrue {
			return false
		}
	}
	return true
}

func setCondition(status *corev1.PodStatus, condition corev1.PodCondition, now metav1.Time) {
	condition.LastTransitionTime = now
	i := conditionIndex(status, condition.Type)
	if i < 0 {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if before := status.Conditions[i]; before.Status == condition.Status {
		condition.LastTransitionTime = before.LastTransitionTime
	}
	status.Conditions[i] = condition
}

func conditionIndex(status *corev1.PodStatus, kind corev1.PodConditionType) int {
	return slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
}
