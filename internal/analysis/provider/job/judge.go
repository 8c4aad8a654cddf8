package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const (
	// startDeadline leaves time for a new node, or for a Secret that is on its way.
	startDeadline = 10 * time.Minute

	minPoll = time.Second
	maxPoll = 15 * time.Second
)

// Reasons for which a container waits.
var (
	noImage     = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}
	noContainer = []string{"CreateContainerConfigError", "CreateContainerError"}
)

// verdict is the Job controller's, if it has reached one.
func verdict(job *batchv1.Job) (provider.Reading, bool) {
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobFailed || condition.Type == batchv1.JobFailureTarget:
			return ended(v1alpha1.AnalysisPhaseFailed, job, "failed: "+because(condition.Reason, condition.Message)), true
		case condition.Type == batchv1.JobComplete && job.Status.Succeeded == 0:
			return ended(v1alpha1.AnalysisPhaseInconclusive, job, "is complete, but ran no pod"), true
		case condition.Type == batchv1.JobComplete:
			return provider.Reading{Phase: v1alpha1.AnalysisPhaseSuccessful}, true
		}
	}
	return provider.Reading{}, false
}

// judge says what a Job and its pods show. A Job that cannot start shows nothing about the release, so it is
// Inconclusive: neither a pass nor a reason to roll back.
func judge(job *batchv1.Job, pods []corev1.Pod, now time.Time) provider.Reading {
	if reading, ok := verdict(job); ok {
		return reading
	}
	if job.DeletionTimestamp != nil {
		return ended(v1alpha1.AnalysisPhaseError, job, deleted)
	}
	running := provider.Reading{
		Phase:       v1alpha1.AnalysisPhaseRunning,
		ResumeAfter: min(max(now.Sub(job.CreationTimestamp.Time)/4, minPoll), maxPoll),
	}
	wait := waitOf(job, pods)
	switch {
	case wait.reason == "":
	case wait.hopeless:
		return ended(v1alpha1.AnalysisPhaseInconclusive, job, "cannot start: "+wait.reason)
	case !wait.since.IsZero() && now.Sub(wait.since) >= startDeadline:
		return ended(v1alpha1.AnalysisPhaseInconclusive, job, fmt.Sprintf("did not start within %s: %s", startDeadline, wait.reason))
	default:
		running.Message = fmt.Sprintf("Job %s is waiting: %s", job.Name, wait.reason)
	}
	return running
}

const deleted = "was deleted before its result was read"

func ended(phase v1alpha1.AnalysisPhase, job *batchv1.Job, what string) provider.Reading {
	return provider.Reading{Phase: phase, Message: "Job " + job.Name + " " + what}
}

// wait is why a Job does no work. The zero value is a Job at work.
type wait struct {
	reason string
	// since is zero for a wait that has no deadline.
	since    time.Time
	hopeless bool
}

func waitOf(job *batchv1.Job, pods []corev1.Pod) wait {
	if ptr.Deref(job.Spec.Suspend, false) {
		return wait{reason: "it is suspended"}
	}
	var first wait
	hadPod, working := false, false
	for i := range pods {
		pod := &pods[i]
		if !metav1.IsControlledBy(pod, job) {
			continue
		}
		hadPod = true
		if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed {
			continue
		}
		switch w := podWait(pod); {
		case w.hopeless:
			return w
		case w.reason == "":
			working = working || pod.Status.Phase != corev1.PodSucceeded
		case first.reason == "":
			first = w
		}
	}
	status := job.Status
	switch {
	case working:
		return wait{}
	case first.reason != "":
		return first
	case hadPod || status.Active+status.Succeeded+status.Failed > 0:
		return wait{reason: "none of its pods is running"}
	}
	// The start time is reset when a queue admits the Job.
	return wait{reason: "it has no pod; its events may say why", since: cmp.Or(status.StartTime, &job.CreationTimestamp).Time}
}

func podWait(pod *corev1.Pod) wait {
	waiting := func(what string) wait {
		return wait{reason: "pod " + pod.Name + " " + what, since: pod.CreationTimestamp.Time}
	}
	started := pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodSucceeded
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := container.State.Waiting
		if state == nil {
			started = started || container.State.Running != nil || container.State.Terminated != nil
			continue
		}
		if hopeless := slices.Contains(noImage, state.Reason); hopeless || slices.Contains(noContainer, state.Reason) {
			w := waiting("cannot run container " + container.Name + ": " + because(state.Reason, state.Message))
			w.hopeless = hopeless
			return w
		}
	}
	if started {
		return wait{}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return waiting("is not scheduled: " + because(condition.Reason, condition.Message))
		}
	}
	return waiting("has not started")
}

func because(reason, message string) string {
	return strings.Trim(reason+": "+message, ": ")
}
