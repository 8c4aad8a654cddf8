package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// The reasons of the Reconciled condition. The first five are those of Argo Rollouts' operator.
const (
	reasonSuccess           = "Success"
	reasonError             = "ErrorOccurred"
	reasonScope             = "InvalidRolloutManagerScope"
	reasonNamespace         = "InvalidRolloutManagerNamespace"
	reasonSecondInCluster   = "MultipleClusterScopedRolloutManager"
	reasonSecondInNamespace = "MultipleNamespaceScopedRolloutManager"
	reasonInvalidSpec       = "InvalidSpec"
	reasonPinned            = "UpstreamReleasePinned"
	reasonConflict          = "ObjectConflict"
)

// longestMessage is well within the CRD's limit, past which the whole status would be refused.
const longestMessage = 4096

// finding is the reason and message of a condition.
type finding struct{ reason, message string }

func found(reason, format string, args ...any) *finding {
	message := fmt.Sprintf(format, args...)
	return &finding{reason, strings.ToValidUTF8(message[:min(len(message), longestMessage)], "")}
}

// Outcome is the decision for one RolloutManager.
type Outcome struct {
	Manager *v1alpha1.RolloutManager
	// Changes are made in order, stopping at a failure: rights and configuration come before the pods that need them.
	Changes []Change

	rival   string
	refusal *finding

	deployed, settled bool
	ready             int32

	unschedulable, notSpread, unsupported, leftAlone *finding
}

// Status returns the RolloutManager's status, given the error of the change that failed, if one did.
func (o Outcome) Status(failure error, now time.Time) v1alpha1.RolloutManagerStatus {
	status := *o.Manager.Status.DeepCopy()
	set := func(kind string, value metav1.ConditionStatus, f *finding) {
		if f == nil {
			meta.RemoveStatusCondition(&status.Conditions, kind)
			return
		}
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: kind, Status: value, Reason: f.reason, Message: f.message,
			ObservedGeneration: o.Manager.Generation, LastTransitionTime: metav1.NewTime(now),
		})
	}
	if o.rival != "" {
		// The rest of the status is the other operator's, which would write it back.
		set(v1alpha1.ManagerWaiting, metav1.ConditionTrue, found("ArgoRolloutsOperatorRunning", "Outrigger's operator waits until Argo Rollouts' operator stops: %s", o.rival))
		return status
	}
	set(v1alpha1.ManagerWaiting, metav1.ConditionTrue, nil)

	problem := o.refusal
	if failure != nil {
		problem = found(reasonError, "%v", failure)
	}
	if problem == nil {
		set(v1alpha1.ManagerReconciled, metav1.ConditionTrue, &finding{reason: reasonSuccess})
	} else {
		set(v1alpha1.ManagerReconciled, metav1.ConditionFalse, problem)
	}
	set(v1alpha1.ManagerUnschedulable, metav1.ConditionTrue, o.unschedulable)
	set(v1alpha1.ManagerNotSpread, metav1.ConditionTrue, o.notSpread)
	set(v1alpha1.ManagerUnsupported, metav1.ConditionTrue, o.unsupported)
	set(v1alpha1.ManagerObjectsLeftAlone, metav1.ConditionTrue, o.leftAlone)

	switch {
	case o.refusal != nil, failure != nil && !o.deployed:
		status.Phase = v1alpha1.ManagerFailure
	case o.settled && failure == nil:
		status.Phase = v1alpha1.ManagerAvailable
	default:
		status.Phase = v1alpha1.ManagerPending
	}
	status.RolloutController, status.ObservedGeneration, status.ReadyReplicas = status.Phase, o.Manager.Generation, o.ready
	status.Message = cmp.Or(problem, o.unschedulable, o.notSpread, o.unsupported, o.leftAlone, &finding{}).message
	slices.SortStableFunc(status.Conditions, func(a, b metav1.Condition) int { return rank(a) - rank(b) })
	return status
}

// rank keeps Reconciled first, where scripts written for Argo Rollouts' operator look for it.
func rank(condition metav1.Condition) int {
	if condition.Type == v1alpha1.ManagerReconciled {
		return 0
	}
	return 1
}

// IsRetrying reports whether the status says that a write failed.
func (m Manager) IsRetrying() bool {
	reconciled := meta.FindStatusCondition(m.Status.Conditions, v1alpha1.ManagerReconciled)
	return reconciled != nil && reconciled.Reason == reasonError
}
