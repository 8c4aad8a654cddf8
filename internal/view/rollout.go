package view

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// Objects are what a view is made of. The lists may hold more than belongs to it: owners decide.
type Objects struct {
	Rollout *v1alpha1.Rollout
	// Plan is the decision about these objects, or nil if it could not be had.
	Plan *rollout.Plan
	// Workload is what the Rollout's workloadRef names, if that could be read.
	Workload *rollout.Workload

	ReplicaSets []*appsv1.ReplicaSet
	Pods        []*corev1.Pod
	Runs        []*v1alpha1.AnalysisRun
	Experiments []*v1alpha1.Experiment
	Events      []*corev1.Event
	Gaps        []Gap
}

const maxEvents = 100

// Of describes a Rollout in full.
func Of(o Objects, now time.Time) Rollout {
	ro := withWorkloadGeneration(o.Rollout, o.Workload)
	v := Rollout{
		Summary: Summarize(ro, now), Labels: ro.Labels, Annotations: maps.Clone(o.Rollout.Annotations),
		Containers: containersOf(&ro.Spec.Template.Spec), Steps: describeSteps(ro), Revisions: o.revisions(now),
		Events: o.events(), Gaps: o.Gaps,
	}
	// It is a copy of the whole manifest, environment variables included.
	delete(v.Annotations, corev1.LastAppliedConfigAnnotation)
	for _, c := range ro.Status.Conditions {
		v.Conditions = append(v.Conditions, Condition{string(c.Type), string(c.Status), c.Reason, c.Message, c.LastTransitionTime.UTC()})
	}
	v.Waiting = detailed(waitingByPlan(ro, o.Plan, now), v.Revisions)
	v.Sides, v.Actions = sidesOf(ro, v.Revisions), actionsOf(ro, len(controlled(o.ReplicaSets, ro)))

	if routed(ro) {
		v.Routers = keysOf(ro.Spec.Strategy.Canary.TrafficRouting, "managedRoutes", "maxTrafficWeight", "plugins")
		v.Routers = append(v.Routers, slices.Sorted(maps.Keys(ro.Spec.Strategy.Canary.TrafficRouting.Plugins))...)
	} else if sets := controlled(o.ReplicaSets, ro); v.Weight != nil && v.Weight.Actual == nil && len(sets) > 0 {
		var current, all int64
		for _, rs := range sets {
			if all += int64(rs.Status.AvailableReplicas); rs.Labels[v1alpha1.HashLabel] == v.PodHash {
				current = int64(rs.Status.AvailableReplicas)
			}
		}
		v.Weight.Actual = new(int32(percent(current, all)))
	}
	return v
}

func (o Objects) revisions(now time.Time) []Revision {
	byNumber := map[int64]*Revision{}
	of := func(object metav1.Object) *Revision {
		number := revisionOf(object)
		if byNumber[number] == nil {
			byNumber[number] = &Revision{Number: number}
		}
		return byNumber[number]
	}
	for _, rs := range controlled(o.ReplicaSets, o.Rollout) {
		set := describeReplicaSet(rs, o.Pods)
		set.Roles = rolesOf(o.Rollout, set.PodHash)
		of(rs).ReplicaSets = append(of(rs).ReplicaSets, set)
	}
	for _, ex := range controlled(o.Experiments, o.Rollout) {
		of(ex).Experiments = append(of(ex).Experiments, o.experiment(ex, now))
	}
	for _, run := range controlled(o.Runs, o.Rollout) {
		of(run).AnalysisRuns = append(of(run).AnalysisRuns, describeRun(run))
	}
	var revisions []Revision
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(byNumber))) {
		revisions = append(revisions, *byNumber[number])
	}
	return revisions
}

// controlled returns an owner's objects, oldest first.
func controlled[T metav1.Object](objects []T, owner metav1.Object) (owned []T) {
	for _, object := range objects {
		if metav1.IsControlledBy(object, owner) {
			owned = append(owned, object)
		}
	}
	slices.SortFunc(owned, func(a, b T) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), strings.Compare(a.GetName(), b.GetName()))
	})
	return owned
}

// keysOf names the fields that are set in one of the API's unions, as a manifest spells them.
func keysOf[T any](union *T, except ...string) []string {
	var fields map[string]json.RawMessage
	if data, err := json.Marshal(union); err != nil || json.Unmarshal(data, &fields) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return slices.Contains(except, key) })
}

func containersOf(pod *corev1.PodSpec) (containers []Container) {
	for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		containers = append(containers, Container{Name: c.Name, Image: c.Image, Init: i >= len(pod.Containers)})
	}
	return containers
}

func actionsOf(ro *v1alpha1.Rollout, replicaSets int) (actions []Action) {
	s := &ro.Status
	releasing := s.StableRS != "" && !promoted(ro)
	for _, candidate := range []struct {
		action  Action
		applies bool
	}{
		{Promote, ro.Spec.Paused || releasing && !s.Abort && (len(s.PauseConditions) > 0 || stepOf(ro) < len(stepsOf(ro)))},
		{PromoteFull, releasing && !s.PromoteFull},
		{Abort, releasing && !s.Abort},
		{Retry, s.Abort},
		{Pause, !ro.Spec.Paused},
		{Restart, true},
		{Undo, replicaSets > 1},
		{SetImage, true},
	} {
		if candidate.applies && ro.DeletionTimestamp == nil {
			actions = append(actions, candidate.action)
		}
	}
	return actions
}

func (o Objects) events() (events []Event) {
	own := slices.DeleteFunc(slices.Clone(o.Events), func(e *corev1.Event) bool { return e.InvolvedObject.UID != o.Rollout.UID })
	// Times have whole seconds. A name ends in the time of the first occurrence in nanoseconds, which settles ties.
	slices.SortFunc(own, func(a, b *corev1.Event) int {
		return cmp.Or(lastSeen(b).Compare(lastSeen(a)), strings.Compare(b.Name, a.Name))
	})
	for _, e := range own[:min(len(own), maxEvents)] {
		events = append(events, Event{Type: e.Type, Reason: e.Reason, Message: e.Message, Count: max(1, e.Count), Time: lastSeen(e)})
	}
	return events
}

func lastSeen(e *corev1.Event) time.Time {
	return cmp.Or(e.LastTimestamp.UTC(), e.EventTime.UTC(), e.CreationTimestamp.UTC())
}
