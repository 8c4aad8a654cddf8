package kubelet

import (
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

// restartDelay is the back-off after an exit. A real kubelet's starts at 10 s and doubles.
const restartDelay = time.Second

const simulated = "simulated by the sandbox"

// record is what a node knows of a pod beyond its object, whose timestamps count only whole seconds.
type record struct {
	ip           netip.Addr
	runningSince time.Time // Zero while the containers are down.
	started      bool      // The start time has passed; raising it afterwards changes nothing.
	exits        int32     // Those that led to a restart.
	restartAt    time.Time // The end of the back-off after an exit.
	stopAskedAt  time.Time
	servers      servers
	requests     *requests            // Nil while the ports are closed.
	seen         bool                 // It has been decided whether the pod is simulated.
	process      *container.Container // Nil for a simulated pod.
}

// step is what to do for a pod now.
type step struct {
	status       *corev1.PodStatus // Nil leaves the status as it is.
	remove       bool
	answers      bool // The containers have started, and have neither exited nor failed.
	errorPercent int
	wakeAt       time.Time // Zero when only a change to the pod can change the answer.
	problem      error     // A malformed annotation.
}

// advance moves the record on to now and returns the pod's next step. It does no I/O.
func (r *record) advance(pod *corev1.Pod, defaults Behavior, now time.Time) step {
	behavior, problem := defaults.withAnnotations(pod.Annotations)
	terminating := pod.DeletionTimestamp != nil
	if ended(pod) {
		return step{remove: terminating}
	}
	if terminating {
		return r.stop(pod, behavior, problem, now)
	}
	state, wakeAt := r.run(pod, behavior, problem, now)
	return step{status: podStatus(pod, state, r.ip, now), answers: state.ready, errorPercent: behavior.errorPercent, wakeAt: wakeAt, problem: problem}
}

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func (r *record) run(pod *corev1.Pod, behavior Behavior, problem error, now time.Time) (_ containerState, wakeAt time.Time) {
	if state, down := outage(pod, behavior, problem); down {
		r.runningSince, r.started = time.Time{}, false
		return state, time.Time{}
	}
	if behavior.exit != nil && now.Before(r.restartAt) {
		return r.backOff(behavior.exit.code), r.restartAt
	}
	if r.runningSince.IsZero() {
		r.runningSince = now
	}
	if behavior.exit != nil {
		if wakeAt = r.runningSince.Add(behavior.exit.after); !now.Before(wakeAt) {
			return r.exit(pod.Spec.RestartPolicy, behavior.exit.code, now)
		}
	}
	if readyAt := r.runningSince.Add(behavior.Start); !r.started && now.Before(readyAt) {
		if wakeAt.IsZero() || readyAt.Before(wakeAt) {
			wakeAt = readyAt
		}
		return containerState{running: true}, wakeAt
	}
	r.started = true
	return containerState{running: true, ready: behavior.Fail != FailUnready}, wakeAt
}

// exit leaves the record alone if the exit is final, so that a status write that fails is tried again.
func (r *record) exit(policy corev1.RestartPolicy, code int32, now time.Time) (_ containerState, wakeAt time.Time) {
	if policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && code == 0 {
		return containerState{reason: exitReason(code), exited: true, exitCode: code}, time.Time{}
	}
	r.runningSince, r.started, r.restartAt = time.Time{}, false, now.Add(restartDelay)
	r.exits++
	return r.backOff(code), r.restartAt
}

func (r *record) backOff(code int32) containerState {
	return containerState{reason: reasonCrashLoop, message: simulated, exitCode: code, exits: r.exits}
}

// outage returns the state of containers that cannot run.
func outage(pod *corev1.Pod, behavior Behavior, problem error) (containerState, bool) {
	switch {
	case problem != nil:
		return containerState{reason: reasonInvalidAnnotation, message: problem.Error()}, true
	case behavior.Fail == FailImagePull:
		return containerState{reason: reasonImagePull, message: simulated}, true
	case behavior.Fail == FailCrash && pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return containerState{reason: "Error", message: simulated, exited: true, exitCode: 1}, true
	case behavior.Fail == FailCrash:
		return containerState{reason: reasonCrashLoop, message: simulated, exitCode: 1}, true
	}
	return containerState{}, false
}

func (r *record) stop(pod *corev1.Pod, behavior Behavior, problem error, now time.Time) step {
	if r.stopAskedAt.IsZero() {
		r.stopAskedAt = now
	}
	exitAfter := behavior.Stop
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		exitAfter = min(exitAfter, time.Duration(*grace)*time.Second)
	}
	// A pod deleted before the node saw it lingers too, or the outcome would hang on a race.
	_, down := outage(pod, behavior, nil)
	if exitAt := r.stopAskedAt.Add(exitAfter); !down && now.Before(exitAt) {
		state := containerState{running: true, ready: r.started && behavior.Fail != FailUnready}
		return step{status: podStatus(pod, state, r.ip, now), answers: state.ready, errorPercent: behavior.errorPercent, wakeAt: exitAt, problem: problem}
	}
	if len(pod.Finalizers) > 0 {
		// The object will outlast its containers, and a Job keeps its finalizer until it sees them end.
		const exitOnSIGTERM = 143
		return step{status: podStatus(pod, containerState{reason: "Error", exited: true, exitCode: exitOnSIGTERM}, r.ip, now)}
	}
	return step{remove: true}
}
