package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// What comes before the number of a second run, or experiment, for the same gate.
const (
	runSeparator        = "."
	experimentSeparator = "-"
)

const defaultRunHistory = 5

func (v *view) nameFor(suffix string) string {
	return fmt.Sprintf("%s-%d%s", replicaSetName(v.ro, v.current.hash), v.currentNumber(), suffix)
}

// isNameFor reports whether a name is that of the current revision's gate. The hash in it is passed over,
// since Argo Rollouts may have computed another.
func (v *view) isNameFor(name, suffix, separator string) bool {
	_, rest, _ := strings.Cut(strings.TrimPrefix(name, v.ro.Name+"-"), "-")
	return strings.HasPrefix(rest+separator, strconv.Itoa(v.currentNumber())+suffix+separator)
}

// freeName never gives the name of an earlier attempt that still exists, whose verdict would be taken for the new one's.
// It counts on from the highest, since of other owners' objects a Snapshot has only the one that was tried last.
func freeName[T metav1.Object](existing []T, base, separator string) string {
	next := 0
	for _, object := range existing {
		if object.GetName() == base {
			next = max(next, 1)
		} else if number, ok := strings.CutPrefix(object.GetName(), base+separator); ok {
			if n, err := strconv.ParseInt(number, 10, 32); err == nil {
				next = max(next, int(n)+1)
			}
		}
	}
	if next == 0 {
		return base
	}
	for ; ; next++ { // Only a name with an absurd number can be in the way.
		name := base + separator + strconv.Itoa(next)
		if _, taken := byName(existing, name); !taken {
			return name
		}
	}
}

func byName[T metav1.Object](objects []T, name string) (object T, found bool) {
	if i := slices.IndexFunc(objects, func(o T) bool { return o.GetName() == name }); i >= 0 {
		return objects[i], true
	}
	return object, false
}

func controlled[T metav1.Object](objects []T, ro *v1alpha1.Rollout) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(o T) bool { return !controlledBy(o, ro) })
}

// errands make the runs and experiments agree with the status: those that it names exist, the others
// are cancelled, and the oldest go.
func (c *course) errands(v *view) []Action {
	return slices.Concat(c.cancellations(v), c.createRuns(v), c.createExperiment(v), c.trimRuns(v))
}

func (c *course) names(run *v1alpha1.AnalysisRun) bool {
	all := records(&c.status)
	return slices.ContainsFunc(all[:], func(record v1alpha1.RolloutAnalysisRunStatus) bool { return record.Name == run.Name })
}

func (c *course) cancellations(v *view) (actions []Action) {
	cancel := func(before, after Object) {
		after.SetAnnotations(with(before.GetAnnotations(), v1alpha1.CancelledAnnotation, "true"))
		actions = append(actions, Action{Verb: Update, Before: before, Object: after, Why: "cancelled: no gate is waiting for it"})
	}
	for _, run := range v.runs {
		if !c.names(run) && !run.Spec.Terminate && !analysis.Finished(run.Status.Phase) {
			after := *run
			after.Spec.Terminate = true
			cancel(run, &after)
		}
	}
	for _, experiment := range v.experiments {
		if experiment != c.experiment && !experiment.Spec.Terminate && !analysis.Finished(experiment.Status.Phase) {
			after := *experiment
			after.Spec.Terminate = true
			cancel(experiment, &after)
		}
	}
	return actions
}

func (c *course) createRuns(v *view) (actions []Action) {
	for _, at := range c.slots(v) {
		record := *at.record
		if record == nil || at.config == nil || analysis.Finished(record.Status) {
			continue
		}
		if _, exists := byName(v.allRuns, record.Name); exists {
			continue
		}
		spec, err := v.runSpec(at.config, v.fieldValue)
		if err != nil {
			continue // The status says so: see begin and checkAnalyses.
		}
		extra := ptr.Deref(at.config.AnalysisRunMetadata, v1alpha1.AnalysisRunMetadata{})
		meta := v.childMeta(record.Name, merged(extra.Labels, v.ro.Spec.Selector.MatchLabels), extra.Annotations)
		meta.Labels["rollout-type"] = at.kind
		if at.kind == stepKind {
			meta.Labels["step-index"] = strconv.Itoa(c.step)
		}
		actions = append(actions, Action{Verb: Create, Object: &v1alpha1.AnalysisRun{ObjectMeta: meta, Spec: spec}, Why: at.title + " analysis"})
	}
	return actions
}

func (c *course) createExperiment(v *view) []Action {
	name := c.status.Canary.CurrentExperiment
	// The canary's template is copied as the API server has stored it.
	if name == "" || c.experiment != nil || v.current.planned {
		return nil
	}
	spec, err := c.experimentSpec(v)
	if err != nil {
		return nil
	}
	meta := v.childMeta(name, v.ro.Labels, nil)
	if v.takesExperiments() && slices.ContainsFunc(c.experimentStep(v).Templates, func(t v1alpha1.RolloutExperimentTemplate) bool { return ptr.Deref(t.Weight, 0) > 0 }) {
		meta.Annotations[v1alpha1.StartAnnotation] = v1alpha1.StartAwaitsTraffic
	}
	return []Action{{
		Verb: Create, Object: &v1alpha1.Experiment{ObjectMeta: meta, Spec: spec},
		Why:    fmt.Sprintf("step %d is an experiment", c.step+1),
		Events: []Event{{Reason: "ExperimentCreated", Message: fmt.Sprintf("Created Experiment '%s'", name)}},
	}}
}

// childMeta lays what the controller relies on over the user's labels and annotations.
func (v *view) childMeta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: name, Namespace: v.ro.Namespace, OwnerReferences: []metav1.OwnerReference{ownerReference(v.ro)},
		Labels:      with(labels, v1alpha1.HashLabel, v.current.hash),
		Annotations: with(annotations, v1alpha1.RevisionAnnotation, strconv.Itoa(v.currentNumber())),
	}
	delete(meta.Annotations, v1alpha1.CancelledAnnotation)
	delete(meta.Labels, v1alpha1.InstanceIDLabel)
	if id, ok := v.ro.Labels[v1alpha1.InstanceIDLabel]; ok {
		meta.Labels[v1alpha1.InstanceIDLabel] = id
	}
	return meta
}

// ended is a finished run or experiment that no gate relies on.
type ended struct {
	Object
	phase v1alpha1.AnalysisPhase
}

func (c *course) trimRuns(v *view) []Action {
	var runs, experiments []ended
	for _, run := range v.runs {
		if !c.names(run) && analysis.Finished(run.Status.Phase) {
			runs = append(runs, ended{run, run.Status.Phase})
		}
	}
	for _, experiment := range v.experiments {
		_, exposed := experiment.Annotations[v1alpha1.ExposureAnnotation]
		if experiment != c.experiment && analysis.Finished(experiment.Status.Phase) && !exposed {
			experiments = append(experiments, ended{experiment, experiment.Status.Phase})
		}
	}
	return append(trimEnded(v, runs), trimEnded(v, experiments)...)
}

// trimEnded keeps the newest up to the two history limits, and none of a revision that is gone.
func trimEnded(v *view, all []ended) (actions []Action) {
	limits := ptr.Deref(v.ro.Spec.Analysis, v1alpha1.AnalysisRunStrategy{})
	successes, others := ptr.Deref(limits.SuccessfulRunHistoryLimit, defaultRunHistory), ptr.Deref(limits.UnsuccessfulRunHistoryLimit, defaultRunHistory)
	slices.SortFunc(all, func(a, b ended) int {
		return cmp.Or(b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time), cmp.Compare(b.GetName(), a.GetName()))
	})
	for _, e := range all {
		room, why := &others, "beyond unsuccessfulRunHistoryLimit"
		if e.phase == v1alpha1.AnalysisPhaseSuccessful {
			room, why = &successes, "beyond successfulRunHistoryLimit"
		}
		switch {
		case e.GetDeletionTimestamp() != nil:
			continue
		case v.byHash(e.GetLabels()[v1alpha1.HashLabel]) == nil:
			why = "its ReplicaSet is gone"
		case *room > 0:
			*room--
			continue
		}
		actions = append(actions, Action{Verb: Delete, Object: e.Object, Why: why})
	}
	return actions[:min(len(actions), maxPodWrites)]
}
