package rollout

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
)

// Plan is what to do about one Snapshot.
type Plan struct {
	// Need, when set, is all that the Plan holds: add it to the Snapshot and decide again.
	Need *Need
	// Actions run in order, stopping at the first failure. The state after each one is safe.
	Actions []Action
	// Calls are started whatever becomes of the Actions.
	Calls Calls
	// Checks are all that AWS has to confirm now. Make those that have not passed, until they do.
	Checks []alb.Check
	// Waiting says what keeps the Rollout from its next move. It is empty once it is settled.
	Waiting string
	// WaitingOn is who can end that wait. Decide sets it whenever it sets Waiting.
	WaitingOn Party
	// WakeAt is zero when only a watch event can change the answer.
	WakeAt time.Time
	// CountsHeldSince is when the status fell behind the pod counts, if their write is being put off.
	CountsHeldSince time.Time
}

// Need is something that is too costly to put in every Snapshot. One field is set, and a Plan never
// asks for what its Snapshot already has.
type Need struct {
	// Live asks for a new Snapshot from the API server. A cache is good enough to learn that there
	// is work to do, but not to move pods or to pass a step on.
	Live bool
	// Pods asks for Snapshot.Pods.
	Pods PodDepth
	// DryRun asks for Snapshot.Admission, from a dry run of creating this ReplicaSet.
	DryRun *appsv1.ReplicaSet
}

// Object is any Kubernetes object.
type Object = router.Object

// Action is one API write.
type Action struct {
	Verb Verb
	// Object is the object to act on; for the two updates, as it should become.
	Object Object
	// Before is what an update starts from. Only the difference is written, guarded by the
	// resourceVersion of Before, or by the one that an earlier Action of the Plan left on that object.
	Before Object
	// Why gives the reason, in numbers.
	Why string
	// Events are recorded on the Rollout once the write has succeeded.
	Events []Event
	// Failure is the reason of a warning if the write to a routing object fails.
	Failure string
}

// Verb is a kind of write.
type Verb string

const (
	// Create makes the object. If a ReplicaSet's name is taken, add the one that has it to the Snapshot
	// and decide again; if the server objects to one, do so with its objection as Snapshot.Admission.
	Create Verb = "create"
	// Update changes metadata or spec.
	Update Verb = "update"
	// UpdateStatus changes the Rollout's status.
	UpdateStatus Verb = "status"
	// Delete removes the object if its UID and resourceVersion still match.
	Delete Verb = "delete"
	// Evict removes a pod through the eviction API, guarded like Delete. When a disruption budget
	// refuses, the Plan ends there and is due again within EvictionRetry.
	Evict Verb = "evict"
	// TryEvict is a dry run of Evict: it asks the disruption budgets before a pod is scaled away.
	TryEvict Verb = "try-evict"
)

// EvictionRetry is the longest wait after a disruption budget has refused an eviction.
const EvictionRetry = 30 * time.Second

// Event is a Kubernetes Event on the Rollout. Reasons are API: notifications subscribe to them.
type Event struct {
	Warning bool
	Reason  string
	Message string
	// OnOwner has it recorded on the object's controller too.
	OnOwner bool
}

// earliest returns the first of the times that are set.
func earliest(times ...time.Time) time.Time {
	var first time.Time
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
