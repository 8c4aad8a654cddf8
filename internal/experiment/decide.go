// Package experiment decides what to do about an Experiment. It is pure: it has no client, clock or log.
//
// A decision looks at the sets of pods (pods.go, service.go) and the analyses (runs.go), reaches a verdict
// (verdict.go), and lets go of what is no longer needed (retire.go).
package experiment

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// refusalRetry is the wait before asking again for what the API server has refused.
const refusalRetry = 10 * time.Second

// Decide returns the next writes for one Experiment. Its status is written with rollout.Update, and its
// events belong on the Experiment. The only thing that a Plan can need is a live Snapshot.
func Decide(s Snapshot, now time.Time) rollout.Plan {
	if s.Experiment.DeletionTimestamp != nil {
		return rollout.Plan{}
	}
	plan := decide(view{Snapshot: s, ex: s.Experiment, now: now, invalid: validate(&s.Experiment.Spec)})
	if len(plan.Actions) > 0 && !s.Live {
		return rollout.Plan{Need: &rollout.Need{Live: true}}
	}
	return plan
}

// view is a Snapshot at one time.
type view struct {
	Snapshot
	ex  *v1alpha1.Experiment
	now time.Time
	// invalid is the first fault of the spec, or nil.
	invalid error
}

func decide(v view) rollout.Plan {
	if v.Undecodable != nil {
		return v.halt()
	}
	sets := v.observeSets()
	availableAt := v.ex.Status.AvailableAt
	if availableAt == nil && v.active() && unready(sets) == nil && v.awaitedTraffic().message == "" {
		availableAt = new(v.stamp())
	} else if availableAt != nil && v.active() {
		availableAt = new(metav1.NewTime(availableAt.Add(v.outage(sets))))
	}
	checks := v.observeChecks(sets, availableAt)
	r := v.judge(sets, checks, availableAt)
	ended := analysis.Finished(r.phase)

	plan := rollout.Plan{WakeAt: r.wakeAt}
	if !ended {
		plan.Waiting = r.message
		// Building comes before the status, so that a refusal is known by the time that is written.
		for _, s := range sets {
			plan.Actions = append(plan.Actions, s.actions...)
			plan.WakeAt = earliest(plan.WakeAt, s.wakeAt)
		}
		for _, c := range checks {
			plan.Actions = append(plan.Actions, c.actions...)
		}
		if len(v.Rejections) > 0 || v.TemplateError != nil {
			plan.WakeAt = earliest(plan.WakeAt, v.now.Add(refusalRetry))
		}
	}

	// Retiring comes after it. The verdict is then stored before a run is cancelled, and the write's
	// resourceVersion stops the rest if a Rollout has just begun to send traffic.
	plan.Actions = append(plan.Actions, v.writeStatus(v.report(r, sets, checks, availableAt))...)
	if ended || v.invalid == nil {
		actions, wakeAt := v.retire(sets, checks, ended)
		plan.Actions, plan.WakeAt = append(plan.Actions, actions...), earliest(plan.WakeAt, wakeAt)
	}
	return plan
}

// halt only says why nothing can be done about a spec that cannot be read.
func (v view) halt() rollout.Plan {
	status := v.ex.Status
	if v.invalid = v.Undecodable; !analysis.Finished(status.Phase) {
		status.Message, status.Conditions = "The spec is invalid: "+v.invalid.Error(), v.conditions(status.Phase, nil)
	}
	return rollout.Plan{Actions: v.writeStatus(status), Waiting: "a spec that can be read"}
}

// active reports whether the Experiment is meant to be running, so that what it lacks is made.
func (v view) active() bool {
	return v.invalid == nil && !analysis.Finished(v.ex.Status.Phase) && !v.ex.Spec.Terminate && !analysis.Cancelled(v.ex)
}

// exposed reports whether a Rollout's traffic may be reaching the pods (G3).
func (v view) exposed() bool {
	return v.RolloutExists && metav1.HasAnnotation(v.ex.ObjectMeta, v1alpha1.ExposureAnnotation)
}

func (v view) owns(object metav1.Object) bool { return metav1.IsControlledBy(object, v.ex) }

// child is the metadata that everything made for the Experiment starts from.
func (v view) child(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: v.ex.Namespace, Name: name,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(v.ex, v1alpha1.GroupVersion.WithKind("Experiment"))},
	}
}

// objection says why the API server would not create an object, if it has said so.
func (v view) objection(kind, name string) (message string, invalid bool) {
	i := slices.IndexFunc(v.Rejections, func(r Rejection) bool { return r.Kind == kind && r.Name == name })
	if i < 0 {
		return "", false
	}
	return fmt.Sprintf("%s %q cannot be created: %s", kind, name, v.Rejections[i].Message), v.Rejections[i].Invalid
}

// writeStatus returns the status write, or nothing if it would say nothing new.
func (v view) writeStatus(status v1alpha1.ExperimentStatus) []rollout.Action {
	if equal.Semantic(&v.ex.Status, &status) {
		return nil
	}
	after := *v.ex
	after.Status = status
	return []rollout.Action{{Verb: rollout.Update, Before: v.ex, Object: &after, Why: sentence(string(status.Phase), status.Message), Events: v.events(&status)}}
}

// stamp is the time as the API stores it, so that a status equals itself once read back.
func (v view) stamp() metav1.Time { return metav1.NewTime(v.now.Truncate(time.Second)) }

func named[T metav1.Object](objects []T, name string) (found T) {
	if i := slices.IndexFunc(objects, func(object T) bool { return object.GetName() == name }); i >= 0 {
		return objects[i]
	}
	return found
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func sentence(head, detail string) string {
	if detail == "" {
		return head
	}
	return head + ": " + detail
}
