package demo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// track is how far one Rollout has got.
type track struct {
	*subject
	applied *version
	seen    observation
	pause   pauseWatch

	// These are set once a release is under way, and measured once it is over.
	oldHash  string
	limits   *limits
	measured *extremes
	// drain is nil unless a node is to be drained during the release.
	drain *drain
	// failover is nil unless the active replica is to be killed during the release.
	failover *failover
	// rollback is nil unless analysis is to undo the release.
	rollback *rollback

	arrived bool
	failure error
}

func (t *track) update(seen observation) {
	t.seen, t.arrived = seen, false
	ro := seen.rollout
	if t.rollback != nil {
		t.rollback.note(seen.pods, t.oldHash)
	}
	switch {
	case seen.fault != nil:
		t.failure = seen.fault
	case !t.current():
	case t.rollback != nil && ro.Status.Abort:
		t.arrived = t.settledOn(t.oldHash)
	case objection(ro) != nil:
		t.failure = errorAt(t.applied.source, "", objection(ro))
	case ro.Status.Phase != v1alpha1.RolloutPhaseHealthy:
	case ro.Status.StableRS == t.oldHash:
		t.failure = errorAt(t.applied.source, "spec.template", errors.New("is the same as the first version's once defaults are filled in, so nothing was released"))
	default:
		t.arrived = t.settledOn(ro.Status.StableRS)
	}
}

// settledOn asks the pods, since the status alone is not believed.
func (t *track) settledOn(hash string) bool {
	return len(t.seen.pods) == rollout.BudgetOf(&t.seen.rollout.Spec).Replicas &&
		!slices.ContainsFunc(t.seen.pods, func(pod census.Pod) bool { return pod.State != census.Ready || pod.Hash != hash })
}

// current reports whether the status is about the spec as it now is.
func (t *track) current() bool {
	return t.seen.rollout.Status.ObservedGeneration == strconv.FormatInt(t.seen.rollout.Generation, 10)
}

// step is the index of the step under way.
func (t *track) step() int {
	status := &t.seen.rollout.Status
	if status.CurrentPodHash == t.oldHash {
		return 0 // Still the last release's index.
	}
	return int(ptr.Deref(status.CurrentStepIndex, 0))
}

// versionOf names a revision. Until the release begins there is only the old one.
func (t *track) versionOf(hash string) string {
	if t.limits == nil {
		return oldVersion
	}
	return versionOf(hash, t.oldHash)
}

// objection returns what the status says will keep the Rollout from finishing as written.
func objection(ro *v1alpha1.Rollout) error {
	for _, kind := range []v1alpha1.RolloutConditionType{v1alpha1.InvalidSpec, v1alpha1.RolloutUnsupported} {
		if message, ok := conditionMessage(ro, kind); ok {
			return fmt.Errorf("%s: %s", kind, message)
		}
	}
	if ro.Status.Phase == v1alpha1.RolloutPhaseDegraded {
		return errors.New(ro.Status.Message)
	}
	return nil
}

func conditionMessage(ro *v1alpha1.Rollout, kind v1alpha1.RolloutConditionType) (string, bool) {
	for _, condition := range ro.Status.Conditions {
		if condition.Type == kind && condition.Status == corev1.ConditionTrue {
			return condition.Message, true
		}
	}
	return "", false
}

// trouble is something that holds the Rollout up and may yet pass.
func (t *track) trouble() string {
	for _, kind := range []v1alpha1.RolloutConditionType{v1alpha1.RolloutReplicaFailure, v1alpha1.RolloutHeld} {
		if message, ok := conditionMessage(t.seen.rollout, kind); ok {
			return message
		}
	}
	for _, pod := range t.seen.pods {
		if pod.State == census.NotReady && pod.Reason != "" && pod.Reason != "ContainerCreating" {
			return fmt.Sprintf("pod %s: %s", pod.Name, pod.Reason)
		}
	}
	return ""
}

// activity says in a line what is going on.
func (t *track) activity() string {
	status := &t.seen.rollout.Status
	switch trouble := t.trouble(); {
	case !t.current():
		return "waiting for the controller"
	case t.rollback != nil && status.Abort && t.arrived:
		return "rolled back"
	case t.rollback != nil && status.Abort:
		return "aborted, and going back to " + oldVersion
	case trouble != "":
		return trouble
	case t.drain != nil && t.drain.begun && !t.drain.done:
		return fmt.Sprintf("%s, while %s is drained", status.Phase, t.drain.node)
	case status.Phase == v1alpha1.RolloutPhaseHealthy && slices.ContainsFunc(t.seen.pods, func(pod census.Pod) bool { return pod.Hash != status.StableRS }):
		return "promoted, and waiting for the old pods to go"
	case status.Phase == v1alpha1.RolloutPhaseHealthy && !t.arrived:
		return "waiting for the pods to settle"
	case status.Message == "", len(status.PauseConditions) > 0:
		return string(status.Phase)
	}
	return fmt.Sprintf("%s: %s", status.Phase, status.Message)
}

func (t *track) outcome() outcome {
	o := outcome{name: t.String(), failure: t.failure, drain: t.drain.String()}
	if t.measured != nil {
		o.findings, o.missed = t.limits.judge(*t.measured), t.measured.missed
		if t.failover != nil {
			o.findings = append(o.findings, t.failover.judge(t.seen.pods, t.arrived))
		}
		if t.rollback != nil {
			o.findings, o.aborted = append(o.findings, t.rollback.judge(t)), t.seen.rollout.Status.Abort
		}
	}
	return o
}
