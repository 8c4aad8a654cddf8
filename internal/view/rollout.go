package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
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

func rolesOf(ro *v1alpha1.Rollout, hash string) (roles []Role) {
	s, canary := &ro.Status, ro.Spec.Strategy.Canary
	if hash == "" {
		return nil
	}
	stable := hash == s.StableRS
	if stable {
		roles = append(roles, RoleStable)
	}
	switch {
	case canary == nil && hash == s.BlueGreen.ActiveSelector:
		roles = append(roles, RoleActive)
	case canary == nil && (hash == s.BlueGreen.PreviewSelector || hash == s.CurrentPodHash):
		roles = append(roles, RolePreview)
	case canary != nil && !stable && hash == s.CurrentPodHash:
		roles = append(roles, RoleCanary)
	}
	if len(roles) == 0 || canary == nil || !router.UsesPingPong(canary) {
		return roles
	}
	if stable == (s.Canary.StablePingPong == v1alpha1.PPPing) {
		return append(roles, RolePing)
	}
	return append(roles, RolePong)
}

// sidesOf lists the ReplicaSets that have pods or traffic. An experiment's are there only while they get traffic.
func sidesOf(ro *v1alpha1.Rollout, revisions []Revision) (sides []Side) {
	weights, total := map[string]int64{ro.Status.BlueGreen.ActiveSelector: 1}, int64(1)
	if canary := ro.Spec.Strategy.Canary; routed(ro) {
		weights, total = routedWeights(ro), int64(router.MaxWeight(canary))
	} else if canary != nil {
		weights, total = map[string]int64{}, 0
		for _, revision := range revisions {
			for _, rs := range revision.ReplicaSets {
				weights[rs.PodHash], total = int64(rs.Available), total+int64(rs.Available)
			}
		}
	}
	add := func(role Role, number int64, rs ReplicaSet) {
		sides = append(sides, Side{
			Role: role, ReplicaSet: rs.Name, Revision: number, Desired: rs.Desired, Available: rs.Available,
			TrafficPercent:  percent(weights[rs.PodHash], total),
			CapacityPercent: percent(int64(rs.Available), int64(ptr.Deref(ro.Spec.Replicas, 1))),
		})
	}
	for _, revision := range revisions {
		for _, rs := range revision.ReplicaSets {
			role := RolePrevious
			for _, candidate := range []Role{RoleStable, RoleCanary, RolePreview, RoleActive} { // The last has precedence.
				if slices.Contains(rs.Roles, candidate) {
					role = candidate
				}
			}
			if role != RolePrevious || rs.Desired > 0 || rs.Current > 0 || weights[rs.PodHash] > 0 {
				add(role, revision.Number, rs)
			}
		}
		for _, ex := range revision.Experiments {
			for _, rs := range ex.ReplicaSets {
				if ex.Name == ro.Status.Canary.CurrentExperiment && weighted(ro, rs.PodHash) {
					add(RoleExperiment, revision.Number, rs)
				}
			}
		}
	}
	return sides
}

func weighted(ro *v1alpha1.Rollout, hash string) bool {
	split := ro.Status.Canary.Weights
	return split != nil && slices.ContainsFunc(split.Additional, func(d v1alpha1.WeightDestination) bool { return d.PodTemplateHash == hash })
}

func describeSteps(ro *v1alpha1.Rollout) (steps []Step) {
	weight := int32(0)
	for i, step := range stepsOf(ro) {
		weight = ptr.Deref(step.SetWeight, weight)
		state := StepPending
		switch at := stepOf(ro); {
		case ro.Status.Abort:
		case i < at:
			state = StepDone
		case i == at:
			state = StepCurrent
		}
		steps = append(steps, Step{
			Index: int32(i), Kind: strings.Join(keysOf(&step), ","), Description: describeStep(&step), State: state,
			Weight: weight,
		})
	}
	return steps
}

func describeStep(step *v1alpha1.CanaryStep) string {
	var names []string
	switch scale := step.SetCanaryScale; {
	case step.SetWeight != nil:
		return fmt.Sprintf("set the weight to %d", *step.SetWeight)
	case step.Pause != nil && step.Pause.Duration == nil:
		return "pause until promoted"
	case step.Pause != nil:
		length := step.Pause.Duration.String()
		if intstr.Parse(length).Type == intstr.Int {
			length += "s"
		}
		return "pause for " + length
	case step.Analysis != nil:
		for _, template := range step.Analysis.Templates {
			names = append(names, template.TemplateName)
		}
		return sentence("analysis", strings.Join(names, ", "))
	case step.Experiment != nil:
		for _, template := range step.Experiment.Templates {
			names = append(names, template.Name)
		}
		return sentence("experiment", strings.Join(names, ", "))
	case scale != nil && scale.MatchTrafficWeight:
		return "scale the canary with its weight"
	case scale != nil && scale.Replicas != nil:
		return fmt.Sprintf("scale the canary to %d", *scale.Replicas)
	case scale != nil:
		return fmt.Sprintf("scale the canary as for weight %d", ptr.Deref(scale.Weight, 0))
	case step.Plugin != nil:
		return "plugin: " + step.Plugin.Name
	}
	return rollout.DescribeStep(step)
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
