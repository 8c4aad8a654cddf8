package kubelet

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

var errAnnotatedLate = errors.New("this pod runs a real process, which the sandbox's annotations do not affect")

// Process returns the container that runs for a pod, or nil if the pod is simulated or on no node.
func (k *Kubelet) Process(namespace, name string) *container.Container {
	object, _, _ := k.pods.GetByKey(cache.NewObjectName(namespace, name).String()) // This store cannot fail.
	if pod, exists := object.(*corev1.Pod); exists {
		return k.records.processOf(pod.UID)
	}
	return nil
}

// startProcess returns nil for a pod that is simulated: it has no image of ours, or asks for that with an annotation.
func (k *Kubelet) startProcess(key podKey, pod *corev1.Pod) *container.Container {
	if k.options.Runtime == nil || annotated(pod) || ended(pod) {
		return nil
	}
	spec := k.options.Runtime.Find(pod)
	if spec == nil {
		return nil
	}
	return k.options.Runtime.Start(pod, spec, container.Observer{
		Changed: func() { k.queue.Add(key) },
		Event:   func(eventType, reason, message string) { k.recorder.Event(pod, eventType, reason, message) },
	})
}

func annotated(pod *corev1.Pod) bool {
	for key := range pod.Annotations {
		if strings.HasPrefix(key, annotationPrefix) {
			return true
		}
	}
	return false
}

// follow is advance for a pod that has a process. It signals the process of a deleted pod.
func (r *record) follow(pod *corev1.Pod, now time.Time) (next step) {
	if annotated(pod) {
		next.problem = errAnnotatedLate
	}
	if pod.DeletionTimestamp != nil {
		r.process.Terminate()
		r.stopAskedAt = cmp.Or(r.stopAskedAt, now)
		grace := *cmp.Or(pod.DeletionGracePeriodSeconds, new(int64(0)))
		if killAt := r.stopAskedAt.Add(time.Duration(grace) * time.Second); now.Before(killAt) {
			next.wakeAt = killAt
		} else {
			r.process.Close()
		}
	}

	own := r.process.Status()
	exit := own.State.Terminated
	if exit != nil && pod.DeletionTimestamp != nil && ended(pod) {
		return step{remove: true}
	}
	// The pod's other containers are simulated, and share this one's state.
	state := containerState{running: own.State.Running != nil, ready: own.Ready}
	if waiting := own.State.Waiting; waiting != nil {
		state.reason, state.message, state.exitCode = waiting.Reason, waiting.Message, 1
	} else if exit != nil {
		state.exited, state.exitCode, state.reason = true, exit.ExitCode, exit.Reason
	}
	next.status = podStatus(pod, state, r.ip, now)
	statuses := next.status.ContainerStatuses
	statuses[slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == own.Name })] = own
	return next
}
