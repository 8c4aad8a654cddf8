package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
)

// takeStock fills in what the status only restates. The counts are plain sums of what the ReplicaSets
// report; blue-green counts its active one alone, which is what an autoscaler should see.
func takeStock(v *view, status *v1alpha1.RolloutStatus) {
	counted := v.revisions
	status.Selector = selectorOf(v.ro).String()
	status.Canary.Weights = weights(v)
	v.aws.restate(status)
	if v.blueGreen == nil {
		status.BlueGreen = v1alpha1.BlueGreenStatus{}
	} else {
		observeSelectors(v, &status.BlueGreen)
		if active := v.byHash(v.main.hashes[0]); active != nil {
			counted, status.Selector = []*revision{active}, metav1.FormatLabelSelector(active.rs.Spec.Selector)
		}
	}

	var all, replicas, ready, available int
	for _, r := range v.revisions {
		all += int(r.rs.Status.Replicas)
	}
	for _, r := range counted {
		replicas += int(r.rs.Status.Replicas)
		ready += int(r.rs.Status.ReadyReplicas)
		available += int(r.rs.Status.AvailableReplicas)
	}
	status.Replicas, status.UpdatedReplicas = narrow(all), v.current.rs.Status.Replicas
	status.HPAReplicas, status.ReadyReplicas, status.AvailableReplicas = narrow(replicas), narrow(ready), narrow(available)
}

// statement is the finished status, with the events that its changes call for.
type statement struct {
	status v1alpha1.RolloutStatus
	events []Event
	wakeAt time.Time
}

func report(v *view, c course, m moves) statement {
	r := statement{status: c.status}
	s := &r.status
	for _, next := range []struct {
		kind v1alpha1.RolloutConditionType
		want *condition
	}{
		{v1alpha1.InvalidSpec, v.invalid},
		{v1alpha1.RolloutHealthy, healthyCondition(v, c)},
		{v1alpha1.RolloutPaused, pausedCondition(v, c)},
		{v1alpha1.RolloutCompleted, &condition{v1alpha1.RolloutCompleted, statusOf(c.promoted(v)), "RolloutCompleted", "RolloutCompleted"}},
		{v1alpha1.RolloutProgressing, progressingCondition(v, c)},
		{v1alpha1.RolloutAvailable, availableCondition(v, c, m)},
		{v1alpha1.RolloutReplicaFailure, replicaFailure(v)},
		{v1alpha1.RolloutHeld, m.held},
		{v1alpha1.RolloutUnprotected, m.unprotected},
		{v1alpha1.RolloutUnsupported, unsupportedCondition(v)},
		{v1alpha1.RolloutSpecWarning, listing(v1alpha1.RolloutSpecWarning, "DoubtfulValue", append(Warnings(&v.ro.Spec), unretired(v)...))},
		{v1alpha1.RolloutReverted, revertedCondition(v.reverts)},
	} {
		if next.want == nil {
			s.Conditions = withoutCondition(s.Conditions, next.kind)
		} else {
			s.Conditions = withCondition(s.Conditions, *next.want, v.now)
		}
	}

	progress := findCondition(s.Conditions, v1alpha1.RolloutProgressing)
	if (c.progressed(v) && progress.Reason == reasonUpdated) || (m.released && progress.Status == corev1.ConditionTrue && !c.healthy(v)) {
		progress.LastUpdateTime = v.stamp()
	}
	if !c.timedOut && !c.deadlineSuspended(v) {
		r.wakeAt = c.deadline(v, progress)
	}
	s.Duration = duration(v, c)
	s.Phase, s.Message = phase(v, c, progress)
	r.events = slices.Concat(c.events, transitions(v, c, s), revertEvents(v.ro.Status.Conditions, s.Conditions))
	return r
}

func progressingCondition(v *view, c course) *condition {
	is := func(status corev1.ConditionStatus, reason, format string, args ...any) *condition {
		return &condition{v1alpha1.RolloutProgressing, status, reason, fmt.Sprintf(format, args...)}
	}
	last, name := findCondition(v.ro.Status.Conditions, v1alpha1.RolloutProgressing), v.current.name()
	was := func(reason string) bool { return last != nil && last.Reason == reason }

	switch {
	case c.abortCause != "":
		return is(corev1.ConditionFalse, reasonAborted, "Rollout aborted update to revision %d: %s", v.currentNumber(), c.abortCause)
	case c.status.Abort && !was(reasonAborted):
		return is(corev1.ConditionFalse, reasonAborted, "Rollout aborted update to revision %d", v.currentNumber())
	case c.status.Abort: // The message may have a cause.
	case c.timedOut:
		return is(corev1.ConditionFalse, reasonTimedOut, "%s", timeoutMessage(v))
	case c.paused(v) && was(reasonAvailable) && !c.fresh && v.current.serving() >= v.Replicas: // There is no release to pause.
	case c.paused(v):
		return is(corev1.ConditionUnknown, reasonPaused, "Rollout is paused")
	case c.healthy(v):
		return is(corev1.ConditionTrue, reasonAvailable, "ReplicaSet %q has successfully progressed.", name)
	case v.refused != "":
		return new(refusal(v))
	case v.current.planned:
		return is(corev1.ConditionTrue, reasonCreated, "Created new replica set %q", name)
	case last == nil, was(reasonCreateError):
		return is(corev1.ConditionTrue, reasonFound, "Found new replica set %q", name)
	case c.retried:
		return is(corev1.ConditionUnknown, reasonRetry, "Retrying Rollout after abort")
	case was(reasonAvailable) && !c.fresh:
		return is(corev1.ConditionTrue, reasonNotAvailable, "Rollout does not have minimum availability")
	case c.progressed(v), was(reasonAborted):
		return is(corev1.ConditionTrue, reasonUpdated, "ReplicaSet %q is progressing.", name)
	case was(reasonPaused):
		return is(corev1.ConditionUnknown, reasonResumed, "Rollout is resumed")
	}
	return storedCondition(v.ro.Status.Conditions, v1alpha1.RolloutProgressing)
}

// availableCondition leaves out a canary's pods that are being scaled away. Otherwise it would turn true for
// an instant between any two steps, in the very plan that takes the next pod.
func availableCondition(v *view, c course, m moves) *condition {
	have := int(c.status.AvailableReplicas)
	if (v.blueGreen == nil && have-m.givenUp >= v.Replicas) || (v.blueGreen != nil && have == v.Replicas && !v.main.open()) {
		return &condition{v1alpha1.RolloutAvailable, corev1.ConditionTrue, "AvailableReason", "Rollout has minimum availability"}
	}
	return &condition{v1alpha1.RolloutAvailable, corev1.ConditionFalse, "AvailableReason", "Rollout does not have minimum availability"}
}

// healthyCondition is absent until the Rollout has been healthy once.
func healthyCondition(v *view, c course) *condition {
	switch {
	case c.healthy(v):
		return &condition{v1alpha1.RolloutHealthy, corev1.ConditionTrue, "RolloutHealthy", "Rollout is healthy"}
	case findCondition(v.ro.Status.Conditions, v1alpha1.RolloutHealthy) != nil:
		return &condition{v1alpha1.RolloutHealthy, corev1.ConditionFalse, "RolloutHealthy", "Rollout is not healthy"}
	}
	return nil
}

// pausedCondition is absent until the first pause.
func pausedCondition(v *view, c course) *condition {
	if !c.paused(v) && findCondition(v.ro.Status.Conditions, v1alpha1.RolloutPaused) == nil {
		return nil
	}
	return &condition{v1alpha1.RolloutPaused, statusOf(c.paused(v)), reasonPaused, "Rollout is paused"}
}

// unsupportedCondition is absent in a retreat, as in a halt: it is judged from the objects that may be missing.
func unsupportedCondition(v *view) *condition {
	if v.retreating {
		return nil
	}
	return listing(v1alpha1.RolloutUnsupported, reasonFieldsIgnored, slices.Concat(unroutable(v), unweighable(v), alb.Caveats(v.routers), Dropped(v.ro)))
}

func replicaFailure(v *view) *condition {
	for _, r := range append([]*revision{v.current}, v.revisions...) {
		for _, c := range r.rs.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				return &condition{v1alpha1.RolloutReplicaFailure, c.Status, c.Reason, c.Message}
			}
		}
	}
	return nil
}

// listing makes one condition of several findings.
func listing(kind v1alpha1.RolloutConditionType, reason string, findings []string) *condition {
	const most = 10
	if len(findings) == 0 {
		return nil
	}
	if len(findings) > most {
		findings = append(findings[:most:most], fmt.Sprintf("and %d more", len(findings)-most))
	}
	return &condition{kind, corev1.ConditionTrue, reason, strings.Join(findings, "; ")}
}

// phase sums the status up. Argo CD shows both words as they are, so no new phase may be invented.
func phase(v *view, c course, progress *v1alpha1.RolloutCondition) (v1alpha1.RolloutPhase, string) {
	s := &c.status
	progressing := func(message string) (v1alpha1.RolloutPhase, string) { return v1alpha1.RolloutPhaseProgressing, message }
	switch {
	case v.retreating:
		return v1alpha1.RolloutPhaseDegraded, v.invalid.reason + ": " + v.invalid.message + ". The release is aborted all the same"
	case v.invalid != nil:
		return v1alpha1.RolloutPhaseDegraded, v.invalid.reason + ": " + v.invalid.message
	case progress.Reason == reasonAborted, progress.Reason == reasonTimedOut:
		return v1alpha1.RolloutPhaseDegraded, progress.Reason + ": " + progress.Message
	case v.ro.Spec.Paused:
		return v1alpha1.RolloutPhasePaused, "manually paused"
	case len(s.PauseConditions) > 0:
		return v1alpha1.RolloutPhasePaused, string(s.PauseConditions[0].Reason)
	case progress.Reason == reasonCreateError:
		return progressing(progress.Reason + ": " + progress.Message)
	case c.atGate:
		return progressing(waitingFor + c.waiting.text)
	case v.restartAt != nil && !v.restartAt.Equal(s.RestartedAt):
		return progressing("rollout is restarting")
	case int(s.UpdatedReplicas) < v.Replicas:
		return progressing(messageUpdating)
	case s.AvailableReplicas < s.UpdatedReplicas:
		return progressing(messageStarting)
	case v.blueGreen != nil && !v.main.selects(v.current):
		return progressing("active service cutover pending")
	case v.blueGreen != nil && c.measuring(v):
		return progressing("waiting for analysis to complete")
	case v.blueGreen != nil && !c.promoted(v):
		return progressing("waiting for post-promotion verification to complete")
	case v.blueGreen == nil && !v.routed && s.Replicas > s.UpdatedReplicas:
		return progressing(messageTerminating)
	case !c.promoted(v):
		return progressing("waiting for all steps to complete")
	case int(v.current.rs.Status.AvailableReplicas) < v.Replicas:
		// The sum above takes in the pods that are only being kept.
		return progressing(messageStarting)
	case !v.trafficIsHome() || (c.promotion != "" && v.trial != nil):
		return progressing(waitingFor + forTrafficHome)
	}
	return v1alpha1.RolloutPhaseHealthy, ""
}

// transitions returns the events for conditions that have changed.
func transitions(v *view, c course, s *v1alpha1.RolloutStatus) []Event {
	var events []Event
	before, after := v.ro.Status.Conditions, s.Conditions
	if isTrue(before, v1alpha1.RolloutCompleted) && !c.promoted(v) {
		events = append(events, Event{Reason: "RolloutNotCompleted",
			Message: fmt.Sprintf("Rollout not completed, started update to revision %d (%s)", v.currentNumber(), v.current.hash)})
	}
	// These two fire notifications, so they tell only of what the controller did: not of spec.paused, nor of a promote.
	// One pause step can follow another with no decision in between.
	another := !ptr.Equal(v.ro.Status.CurrentStepIndex, s.CurrentStepIndex)
	switch wasPaused, paused := len(v.ro.Status.PauseConditions) > 0, len(s.PauseConditions) > 0; {
	case paused && (!wasPaused || another):
		events = append(events, Event{Reason: reasonPaused, Message: fmt.Sprintf("Rollout is paused (%s)", s.PauseConditions[0].Reason)})
	case !paused && wasPaused && !s.Abort:
		events = append(events, Event{Reason: reasonResumed, Message: "Rollout is resumed"})
	}
	if now := findCondition(after, v1alpha1.RolloutProgressing); now.Reason == reasonCreateError && !hasReason(before, now.Type, now.Reason) {
		events = append(events, Event{Warning: true, Reason: now.Reason, Message: now.Message})
	}
	if s.Abort && !hasReason(before, v1alpha1.RolloutProgressing, reasonAborted) {
		events = append(events, Event{Warning: true, Reason: reasonAborted, Message: findCondition(after, v1alpha1.RolloutProgressing).Message})
	}
	return events
}
