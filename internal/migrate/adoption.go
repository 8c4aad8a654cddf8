package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

const (
	reasonNextMove = "NextMove"
	leaveBehind    = "leave it with Argo Rollouts, and move the others by instance id"
)

// adoption is one Rollout before and after Outrigger's first Plan.
type adoption struct {
	controller.Preview
	ro            *v1alpha1.Rollout
	before, after *v1alpha1.RolloutStatus
	findings      Findings
}

// judgeAdoption reads a Plan. It decides nothing itself, so it cannot disagree with the controller.
func judgeAdoption(preview controller.Preview) Findings {
	ro := preview.Snapshot.Rollout
	a := &adoption{Preview: preview, ro: ro, before: &ro.Status, after: &ro.Status, findings: Findings{}}
	for _, action := range preview.Plan.Actions {
		if action.Verb == rollout.UpdateStatus {
			a.after = &action.Object.(*v1alpha1.Rollout).Status
		}
	}
	a.checkConditions()
	a.checkPlugins()
	// One with no pods and no history has nothing to lose.
	if a.before.CurrentPodHash != "" || len(a.Snapshot.ReplicaSets) > 0 {
		a.checkRevision()
		a.checkStep()
		a.checkPauses()
		a.checkAbort()
	}
	a.listWrites()
	return a.findings
}

func (a *adoption) checkConditions() {
	for _, c := range a.after.Conditions {
		switch c.Type {
		case v1alpha1.InvalidSpec:
			a.findings.add(Unsafe, "InvalidSpec", "it would be frozen, scaling included: %s", c.Message)
		case v1alpha1.RolloutUnsupported:
			a.findings.add(Unsafe, "Unsupported", "%s", c.Message).Fix = leaveBehind
		case v1alpha1.RolloutHeld, v1alpha1.RolloutUnprotected, v1alpha1.RolloutSpecWarning:
			// Router plugins are unconfirmed at every takeover, until they have been told once.
			if c.Reason != "RouteUnconfirmed" || len(plugged.Names(a.ro)) == 0 {
				a.findings.add(Warning, string(c.Type), "%s", c.Message)
			}
		}
	}
}

// checkPlugins names the plugins, since only the controller's own pod can tell whether they run there.
func (a *adoption) checkPlugins() {
	var metrics []v1alpha1.Metric
	for _, template := range a.Snapshot.Templates {
		metrics = append(metrics, template.Metrics...)
	}
	for _, run := range a.Snapshot.Runs {
		if !analysis.Finished(run.Status.Phase) {
			metrics = append(metrics, run.Spec.Metrics...)
		}
	}
	names := sets.New(plugged.Names(a.ro)...)
	for i := range metrics {
		names.Insert(slices.Collect(maps.Keys(metrics[i].Provider.Plugin))...)
	}
	for _, step := range ptr.Deref(a.ro.Spec.Strategy.Canary, v1alpha1.CanaryStrategy{}).Steps {
		if step.Plugin != nil {
			names.Insert(step.Plugin.Name)
		}
	}
	for _, name := range sets.List(names) {
		a.findings.add(Note, "PluginNeeded", "it needs the plugin %s, which is not checked here", name).
			Fix = "keep it in the ConfigMap argo-rollouts-config, and give Outrigger's pods the files and rights that it needs"
	}
}

func (a *adoption) checkRevision() {
	var finding *Finding
	switch admission := a.Snapshot.Admission; {
	case slices.ContainsFunc(a.Plan.Actions, createsReplicaSet), !ptr.Equal(a.before.CollisionCount, a.after.CollisionCount):
		finding = a.findings.add(Unsafe, "NewReplicaSet", "no ReplicaSet runs its template, so a release would start and replace its pods")
	case admission != nil && admission.Refused != "":
		finding = a.findings.add(Unsafe, "NewReplicaSet", "no ReplicaSet has its template's hash, and a dry run of a new one was refused: %s", admission.Refused)
	case a.before.CurrentPodHash != a.after.CurrentPodHash && a.before.CurrentPodHash != "":
		finding = a.findings.add(Unsafe, "OtherReplicaSet", "its template is that of revision %s and not of %s, so a release would start", a.after.CurrentPodHash, a.before.CurrentPodHash)
	default:
		return
	}
	if !a.observed() {
		finding.Fix = "its spec has changed since a controller last looked: let Argo Rollouts see it, and check again"
	}
}

func createsReplicaSet(action rollout.Action) bool {
	_, ok := action.Object.(*appsv1.ReplicaSet)
	return ok && action.Verb == rollout.Create
}

func (a *adoption) checkStep() {
	from, to := ptr.Deref(a.before.CurrentStepIndex, 0), ptr.Deref(a.after.CurrentStepIndex, 0)
	stableExists := slices.ContainsFunc(a.Snapshot.ReplicaSets, func(rs *appsv1.ReplicaSet) bool { return rs.Labels[v1alpha1.HashLabel] == a.before.StableRS })
	switch {
	case !inRelease(a.before):
	case a.before.StableRS != "" && !stableExists && !inRelease(a.after):
		a.findings.add(Unsafe, "StableMissing", "its stable ReplicaSet %s is gone, so the release would be promoted at once", a.before.StableRS)
	case a.ro.Spec.Strategy.Canary != nil && !identity.OfSteps(a.ro.Spec.Strategy.Canary.Steps).Has(a.after.CurrentStepHash) && !a.findings.Has(Unsafe):
		a.findings.add(Unsafe, "StepHash", "its stored step hash %q is in no known form, so the next change to its spec, even of replicas, would start the steps again",
			a.after.CurrentStepHash).Fix = "finish or abort the release first"
	case to < from && !a.after.Abort:
		a.findings.add(Unsafe, "StepLost", "it would go back from step %d to step %d", from, to).Fix = "finish or abort the release first"
	}
}

func (a *adoption) checkPauses() {
	if a.after.Abort || a.before.PromoteFull {
		return
	}
	for _, pause := range a.before.PauseConditions {
		kept := slices.ContainsFunc(a.after.PauseConditions, func(p v1alpha1.PauseCondition) bool {
			return p.Reason == pause.Reason && p.StartTime.Equal(&pause.StartTime)
		})
		if !kept && !a.ranOut(pause) {
			a.findings.add(Unsafe, "PauseLost", "its pause (%s) would end or start again", pause.Reason).Fix = "finish or abort the release first"
		}
	}
}

// ranOut reports whether a pause that is gone had a timer, and the release went on from it.
func (a *adoption) ranOut(pause v1alpha1.PauseCondition) bool {
	if a.before.CurrentPodHash != a.after.CurrentPodHash {
		return false
	}
	switch canary, blueGreen := a.ro.Spec.Strategy.Canary, a.ro.Spec.Strategy.BlueGreen; {
	case pause.Reason == v1alpha1.PauseReasonCanaryPauseStep && canary != nil:
		at := ptr.Deref(a.before.CurrentStepIndex, 0)
		return at >= 0 && int(at) < len(canary.Steps) && canary.Steps[at].Pause != nil && canary.Steps[at].Pause.Duration != nil &&
			ptr.Deref(a.after.CurrentStepIndex, 0) > at
	case pause.Reason == v1alpha1.PauseReasonBlueGreenPause && blueGreen != nil:
		return blueGreen.AutoPromotionSeconds > 0 && ptr.Deref(blueGreen.AutoPromotionEnabled, true)
	}
	return false
}

func (a *adoption) checkAbort() {
	switch {
	case a.before.Abort && !a.after.Abort && inRelease(a.before) && !a.before.PromoteFull:
		a.findings.add(Unsafe, "AbortLost", "its abort would be cleared")
	case !a.before.Abort && a.after.Abort:
		a.findings.add(Unsafe, "WouldAbort", "it would be aborted: %s", a.after.Message)
	}
}

// listWrites tells a release that has work to do from a Rollout that was at rest, where any write is a difference.
func (a *adoption) listWrites() {
	if a.findings.Has(Unsafe) {
		return
	}
	level, reason := Warning, "Write"
	stepped := !ptr.Equal(a.before.CurrentStepIndex, a.after.CurrentStepIndex) || len(a.before.PauseConditions) != len(a.after.PauseConditions)
	if moving := stepped || !a.observed() || a.before.Phase == v1alpha1.RolloutPhaseProgressing ||
		a.before.Abort != (a.before.AbortedAt != nil) || a.before.PromoteFull; moving {
		level, reason = Note, reasonNextMove
		if a.Plan.Waiting != "" {
			a.findings.add(level, reason, "it would wait for %s", a.Plan.Waiting)
		}
	}
	if stepped || (a.before.Phase != a.after.Phase && a.before.Phase != "") {
		after := *a.ro
		after.Status = *a.after
		a.findings.add(level, reason, "it would become %s", strings.TrimSuffix(stateOf(&after)+": "+a.after.Message, ": "))
	}
	for _, action := range a.Plan.Actions {
		if action.Verb != rollout.UpdateStatus && !isBookkeeping(action) {
			a.findings.add(level, reason, "it would %s", describe(action))
		}
	}
}

func (a *adoption) observed() bool {
	return a.before.ObservedGeneration == strconv.FormatInt(a.ro.Generation, 10)
}

// isBookkeeping reports whether the action changes only annotations that a controller keeps for itself.
func isBookkeeping(action rollout.Action) bool {
	if before, ok := action.Before.(*v1alpha1.Rollout); ok {
		after := action.Object.(*v1alpha1.Rollout)
		if notesWorkload(before, after) {
			return true
		}
		// The first record of the router plugins' orders only restates the status.
		was, is := plugged.Read(before, true), plugged.Read(after, true)
		return was != nil && was.Call() == nil && is.Call() != nil && reflect.DeepEqual(was.Routers()[0].State(), is.Routers()[0].State()) &&
			reflect.DeepEqual(was.Routers()[1].State(), is.Routers()[1].State())
	}
	before, ok := action.Before.(*appsv1.ReplicaSet)
	if !ok {
		return false
	}
	without := func(rs *appsv1.ReplicaSet) *appsv1.ReplicaSet {
		rs = rs.DeepCopy()
		maps.DeleteFunc(rs.Annotations, func(key, _ string) bool {
			return strings.HasPrefix(key, v1alpha1.KeyPrefix) || key == v1alpha1.DesiredReplicasAnnotation ||
				(key == v1alpha1.ScaleDownDeadlineAnnotation && *rs.Spec.Replicas == 0)
		})
		return rs
	}
	return equality.Semantic.DeepEqual(without(before), without(action.Object.(*appsv1.ReplicaSet)))
}

// notesWorkload reports whether a write changes only the UID of the workload, which Argo Rollouts does not keep.
func notesWorkload(before, after *v1alpha1.Rollout) bool {
	noted := before.DeepCopy()
	metav1.SetMetaDataAnnotation(&noted.ObjectMeta, v1alpha1.WorkloadUIDAnnotation, after.Annotations[v1alpha1.WorkloadUIDAnnotation])
	return equality.Semantic.DeepEqual(noted, after)
}

func describe(action rollout.Action) string {
	kind := cmp.Or(action.Object.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(action.Object).Elem().Name())
	what := fmt.Sprintf("%s %s %s", action.Verb, kind, action.Object.GetName())
	switch after := action.Object.(type) {
	case *corev1.Pod:
		if action.Verb == rollout.TryEvict {
			what = "remove Pod " + after.Name
		}
	case *appsv1.ReplicaSet:
		if before, ok := action.Before.(*appsv1.ReplicaSet); ok && *before.Spec.Replicas != *after.Spec.Replicas {
			what = fmt.Sprintf("scale ReplicaSet %s from %d to %d", after.Name, *before.Spec.Replicas, *after.Spec.Replicas)
		}
	}
	return what + ": " + action.Why
}
