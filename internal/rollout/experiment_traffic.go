package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// experimentGoals are the weights that the current step's experiment should have, each as far as its
// pods cover it (G3).
func experimentGoals(v *view, c course) (goals []router.Destination) {
	e := c.experiment
	if e == nil || c.experimentStep(v) == nil || c.status.Abort || !v.takesExperiments() ||
		!wantsTraffic(e) || e.Spec.Terminate || analysis.Cancelled(e) || e.DeletionTimestamp != nil {
		return nil
	}
	for _, template := range c.experimentStep(v).Templates {
		spec, status := setOf(e, template.Name)
		if spec == nil || status.ServiceName == "" {
			continue
		}
		d := v.destination(spec, status)
		d.Weight = int(ptr.Deref(template.Weight, 0))
		if serving := v.servingIn(e, status); serving == 0 || serving < int(ptr.Deref(spec.Replicas, 1)) {
			d.Weight = min(d.Weight, serving*v.maxWeight/max(v.Replicas, 1))
		}
		if d.Weight > 0 {
			goals = append(goals, d)
		}
	}
	return goals
}

// wantsTraffic reports whether an Experiment is running, or lacks only its traffic to start.
func wantsTraffic(e *v1alpha1.Experiment) bool {
	start, held := e.Annotations[v1alpha1.StartAnnotation]
	if held && e.Status.Phase == v1alpha1.AnalysisPhasePending {
		return start != v1alpha1.StartAwaitsTraffic || hasAllPods(e)
	}
	return e.Status.Phase == v1alpha1.AnalysisPhaseRunning
}

func hasAllPods(e *v1alpha1.Experiment) bool {
	return !slices.ContainsFunc(e.Spec.Templates, func(t v1alpha1.TemplateSpec) bool {
		_, status := setOf(e, t.Name)
		return status == nil || status.Status != v1alpha1.TemplateStatusRunning
	})
}

// start tells the current step's experiment when it may begin, once it has all the weight that it can get.
// The proxies are given as long to learn of a route as to forget one.
func (d detours) start(v *view, c course, s shifting) []Action {
	e := c.experiment
	if e == nil || e.Annotations[v1alpha1.StartAnnotation] != v1alpha1.StartAwaitsTraffic || !hasAllPods(e) {
		return nil
	}
	at := v.now.UTC()
	if len(d.goals) > 0 {
		if !d.open || len(d.expose) > 0 || len(s.actions) > 0 || v.unconfirmed() != "" {
			return nil
		}
		at = v.drainEnd()
	} else if slices.ContainsFunc(e.Status.TemplateStatuses, func(t v1alpha1.TemplateStatus) bool { return v.servingIn(e, &t) < int(t.AvailableReplicas) }) {
		return nil // It has lost pods that its status still counts.
	}
	after := *e
	after.Annotations = with(e.Annotations, v1alpha1.StartAnnotation, at.Format(time.RFC3339Nano))
	return []Action{{Verb: Update, Before: e, Object: &after, Why: "its routes are in place"}}
}

func (t traffic) takesExperiments() bool {
	return slices.ContainsFunc(t.states, func(s router.State) bool { return s.Split != nil && s.Split.TakesAdditional })
}

// setOf returns nil unless the Experiment has reported on the template.
func setOf(e *v1alpha1.Experiment, name string) (*v1alpha1.TemplateSpec, *v1alpha1.TemplateStatus) {
	i := slices.IndexFunc(e.Spec.Templates, func(t v1alpha1.TemplateSpec) bool { return t.Name == name })
	j := slices.IndexFunc(e.Status.TemplateStatuses, func(s v1alpha1.TemplateStatus) bool { return s.Name == name })
	if i < 0 || j < 0 {
		return nil, nil
	}
	return &e.Spec.Templates[i], &e.Status.TemplateStatuses[j]
}

// servingIn is a set's available pods. Its ReplicaSet, where the Snapshot has it, learns of a loss first.
func (v *view) servingIn(e *v1alpha1.Experiment, status *v1alpha1.TemplateStatus) int {
	serving := int(status.AvailableReplicas)
	if i := slices.IndexFunc(v.replicaSets, func(rs *appsv1.ReplicaSet) bool {
		return controlledBy(rs, e) && rs.Labels[v1alpha1.HashLabel] == status.PodTemplateHash
	}); i >= 0 {
		serving = min(serving, newRevision(v.replicaSets[i]).serving())
	}
	return serving
}

func (v *view) destination(spec *v1alpha1.TemplateSpec, status *v1alpha1.TemplateStatus) router.Destination {
	d := router.Destination{Service: status.ServiceName, Ports: map[int64]int64{}}
	// Pods whose labels the step has replaced may be outside the Service that a subset divides.
	own := maps.Clone(v.ro.Spec.Template.Labels)
	delete(own, v1alpha1.HashLabel)
	if !labels.Conflicts(own, spec.Template.Labels) {
		d.Hash = status.PodTemplateHash
	}

	// An experiment's Service has the container ports themselves.
	declared := containerPorts(&spec.Template.Spec)
	var lane []corev1.ServicePort
	if v.trial != nil && v.trial.service != nil {
		lane = v.trial.service.Spec.Ports
	}
	for _, port := range lane {
		if i := slices.IndexFunc(declared, func(p corev1.ContainerPort) bool {
			return p.ContainerPort == port.TargetPort.IntVal || (p.Name != "" && p.Name == port.TargetPort.StrVal)
		}); i >= 0 {
			d.Ports[int64(port.Port)] = int64(declared[i].ContainerPort)
		}
	}
	if len(lane) == 1 && len(d.Ports) == 1 {
		d.Ports[0] = d.Ports[int64(lane[0].Port)]
	} else if len(declared) == 1 {
		d.Ports[0] = int64(declared[0].ContainerPort)
	}
	return d
}

func containerPorts(pod *corev1.PodSpec) (ports []corev1.ContainerPort) {
	for _, container := range pod.Containers {
		ports = append(ports, container.Ports...)
	}
	return ports
}

// allot shares out what one router leaves to stable once the canary has its weight. The experiment gets
// its goals out of that, in order, and keeps whatever more it has that stable does not cover.
func (d detours) allot(v *view, t target, split *router.Split, weight int) (additional []router.Destination) {
	if !split.TakesAdditional {
		return nil
	}
	has := func(service string) int {
		if i := slices.IndexFunc(split.Additional, func(o router.Destination) bool { return o.Service == service }); i >= 0 {
			return split.Additional[i].Weight
		}
		return 0
	}
	room := max(0, min(v.maxWeight, split.Stable+split.Canary+router.Total(split.Additional))-weight)
	for _, goal := range d.goals {
		if !d.open {
			goal.Weight = min(goal.Weight, has(goal.Service))
		}
		goal.Weight = min(goal.Weight, room)
		additional, room = append(additional, goal), room-goal.Weight
	}

	cover := t.capacity(v, v.main)
	if v.trial.selects(t.main) {
		cover = min(cover, t.covers(v, t.main)-weight)
	}
	uncovered := max(0, room-max(split.Stable, cover))
	for _, listed := range split.Additional {
		i := slices.IndexFunc(additional, func(o router.Destination) bool { return o.Service == listed.Service })
		if i < 0 {
			i, additional = len(additional), append(additional, router.Destination{Service: listed.Service})
		}
		kept := min(uncovered, max(0, listed.Weight-additional[i].Weight))
		additional[i].Weight, uncovered = additional[i].Weight+kept, uncovered-kept
	}
	return router.Want{Additional: additional}.Weighted()
}

func describeShares(destinations []router.Destination) string {
	if len(destinations) == 0 {
		return "none"
	}
	var shares []string
	for _, d := range destinations {
		shares = append(shares, fmt.Sprintf("%s=%d", d.Service, d.Weight))
	}
	slices.Sort(shares)
	return strings.Join(shares, ", ")
}

// experimentTrafficLacks says what has to happen before no traffic leads to a finished experiment.
func experimentTrafficLacks(v *view, _ *course) wait {
	if len(v.additional) == 0 {
		return noWait
	}
	return OnTraffic.wait(forTakeBack+" the experiment's weights (%s), which it does as far as its pods cover them", describeShares(v.additional))
}

// additionalWeights are the experiments' shares as the status shows them.
func additionalWeights(v *view) (shown []v1alpha1.WeightDestination) {
	for _, d := range v.additional {
		shown = append(shown, v1alpha1.WeightDestination{ServiceName: d.Service, PodTemplateHash: v.hashBehind(d.Service), Weight: narrow(d.Weight)})
	}
	return shown
}

// hashBehind is the hash of the pods behind an experiment's Service, if anything still says.
func (v *view) hashBehind(service string) string {
	for _, e := range v.experiments {
		for _, status := range e.Status.TemplateStatuses {
			if status.ServiceName == service {
				return status.PodTemplateHash
			}
		}
	}
	for _, d := range ptr.Deref(v.ro.Status.Canary.Weights, v1alpha1.TrafficWeights{}).Additional {
		if d.ServiceName == service {
			return d.PodTemplateHash
		}
	}
	return ""
}

// unweighable lists the experiment weights that get no traffic, or less than they say.
func unweighable(v *view) (out []string) {
	var deaf []string
	for _, state := range v.states {
		if state.Split != nil && !state.Split.TakesAdditional {
			deaf = append(deaf, state.Name)
		}
	}
	canary := int32(0)
	for i, step := range v.steps {
		if canary = ptr.Deref(step.SetWeight, canary); step.Experiment == nil {
			continue
		}
		room := v.maxWeight - int(canary)
		for j, template := range step.Experiment.Templates {
			weight, instead := int(ptr.Deref(template.Weight, 0)), ""
			switch {
			case weight <= 0:
				continue
			case len(containerPorts(&v.ro.Spec.Template.Spec)) == 0:
				instead = "has no effect, because no container declares a port for the experiment's Service"
			case len(deaf) > 0:
				instead = "has no effect on " + strings.Join(deaf, ", ")
			case weight > room:
				instead = fmt.Sprintf("is cut to %d, which is all that stable has left", room)
			}
			if room = max(0, room-weight); instead != "" {
				out = append(out, canaryPath.Child("steps").Index(i).Child("experiment", "templates").Index(j).Child("weight").String()+": "+instead)
			}
		}
	}
	return out
}
