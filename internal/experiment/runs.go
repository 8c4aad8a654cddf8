package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// check is one of spec.analyses as observed.
type check struct {
	spec   *v1alpha1.ExperimentAnalysisTemplateRef
	status v1alpha1.ExperimentAnalysisRunStatus
	// run is nil unless the one that status names exists and is the Experiment's.
	run     *v1alpha1.AnalysisRun
	actions []rollout.Action
}

func (v view) observeChecks(sets []*set, availableAt *metav1.Time) []*check {
	var checks []*check
	stored, reserved := slices.Clone(v.ex.Status.AnalysisRuns), Named(v.ex).Runs
	for i := range v.ex.Spec.Analyses {
		c := &check{spec: &v.ex.Spec.Analyses[i]}
		c.status = v1alpha1.ExperimentAnalysisRunStatus{Name: c.spec.Name, Phase: v1alpha1.AnalysisPhasePending}
		// Each entry is used once, so that two analyses of one name both run.
		if j := slices.IndexFunc(stored, func(s v1alpha1.ExperimentAnalysisRunStatus) bool { return s.Name == c.spec.Name }); j >= 0 {
			c.status = stored[j]
			stored = slices.Delete(stored, j, j+1)
		}
		holder := named(v.Runs, c.status.AnalysisRun)
		switch {
		case holder != nil && v.owns(holder) && !v.isVoid(c, holder, sets):
			c.run, c.status.Phase, c.status.Message = holder, cmp.Or(holder.Status.Phase, v1alpha1.AnalysisPhasePending), holder.Status.Message
		case !v.active(), holder == nil && analysis.Finished(c.status.Phase):
		case holder != nil, c.status.AnalysisRun == "" && availableAt != nil:
			// The name is stored before the run is made, so that a crash cannot leave two.
			c.status.AnalysisRun, c.status.Phase, c.status.Message = v.nextRunName(c, reserved), v1alpha1.AnalysisPhasePending, ""
			reserved = append(reserved, c.status.AnalysisRun)
		case availableAt != nil:
			v.start(c, sets, availableAt.Time)
		}
		checks = append(checks, c)
	}
	return checks
}

// isVoid reports whether a run says nothing of the pods, so that another must take its place (G6): it was
// cancelled, or it has passed while there was nothing to measure.
func (v view) isVoid(c *check, run *v1alpha1.AnalysisRun, sets []*set) bool {
	switch phase := run.Status.Phase; {
	case !v.active(), phase == v1alpha1.AnalysisPhaseFailed, phase == v1alpha1.AnalysisPhaseError:
		return false
	case analysis.Cancelled(run):
		return true
	case phase != v1alpha1.AnalysisPhaseSuccessful, c.status.Phase == phase, run.Spec.Terminate:
		return false
	}
	return slices.ContainsFunc(sets, func(s *set) bool { return s.size() > 0 && s.status.AvailableReplicas == 0 })
}

// nextRunName counts on from the check's present name, since a Snapshot has no earlier holder but our own.
func (v view) nextRunName(c *check, reserved []string) string {
	base := v.ex.Name + "-" + c.spec.Name
	n, _ := strconv.ParseUint(strings.TrimPrefix(c.status.AnalysisRun, base+"."), 10, 32)
	name := cmp.Or(c.status.AnalysisRun, base)
	for named(v.Runs, name) != nil || slices.Contains(reserved, name) {
		n++
		name = base + "." + strconv.FormatUint(n, 10)
	}
	return name
}

// start makes the run that the status names. One that was deleted before it ended starts again.
func (v view) start(c *check, sets []*set, availableAt time.Time) {
	c.status.Phase, c.status.Message = v1alpha1.AnalysisPhasePending, ""
	if unready(sets) != nil {
		return
	}
	if v.TemplateError != nil {
		c.status.Message = v.TemplateError.Error()
		return
	}
	run, err := v.newRun(c, sets, availableAt)
	switch objection, invalid := v.objection("AnalysisRun", c.status.AnalysisRun); {
	case err != nil:
		c.status.Phase, c.status.Message = v1alpha1.AnalysisPhaseError, err.Error()
	case invalid:
		c.status.Phase, c.status.Message = v1alpha1.AnalysisPhaseError, objection
	case objection != "":
		c.status.Message = objection
	default:
		c.actions = []rollout.Action{{Verb: rollout.Create, Object: run, Why: fmt.Sprintf("analysis %q starts, with every pod available", c.spec.Name)}}
	}
}

func (v view) newRun(c *check, sets []*set, availableAt time.Time) (*v1alpha1.AnalysisRun, error) {
	args, err := resolve(c.spec.Args, v.facts(sets, availableAt))
	if err != nil {
		return nil, err
	}
	refs := []analysis.Ref{analysis.RefOf(c.spec.TemplateName, c.spec.ClusterScope)}
	spec, err := analysis.Build(v.Templates, refs, args, v.ex.Spec.DryRun, v.ex.Spec.MeasurementRetention)
	if err != nil {
		return nil, err
	}
	run := &v1alpha1.AnalysisRun{ObjectMeta: v.child(c.status.AnalysisRun), Spec: spec}
	run.Labels, run.Annotations = maps.Clone(v.ex.Spec.AnalysisRunMetadata.Labels), maps.Clone(v.ex.Spec.AnalysisRunMetadata.Annotations)
	// A run that was born cancelled would be replaced forever.
	delete(run.Annotations, v1alpha1.CancelledAnnotation)
	delete(run.Labels, v1alpha1.InstanceIDLabel)
	if id, ok := v.ex.Labels[v1alpha1.InstanceIDLabel]; ok {
		metav1.SetMetaDataLabel(&run.ObjectMeta, v1alpha1.InstanceIDLabel, id)
	}
	return run, nil
}

// facts are what an argument can ask about the Experiment.
func (v view) facts(sets []*set, availableAt time.Time) map[string]string {
	facts := map[string]string{"experiment.availableAt": availableAt.UTC().Format(time.RFC3339)}
	if duration, err := time.ParseDuration(string(v.ex.Spec.Duration)); err == nil {
		facts["experiment.finishedAt"] = availableAt.Add(duration).UTC().Format(time.RFC3339)
	}
	for _, s := range sets {
		facts["templates."+s.spec.Name+".podTemplateHash"] = s.status.PodTemplateHash
		facts["templates."+s.spec.Name+".replicaset.name"] = s.name
	}
	return facts
}

var tag = regexp.MustCompile(`\{\{\s*((?:templates|experiment)\.[^{}\s]*)\s*\}\}`)

// resolve fills in the facts. A misspelt one is an error: left in a query, it would match no series.
func resolve(args []v1alpha1.Argument, facts map[string]string) (resolved []v1alpha1.Argument, err error) {
	for _, arg := range args {
		if arg.Value != nil {
			arg.Value = new(tag.ReplaceAllStringFunc(*arg.Value, func(text string) string {
				value, known := facts[tag.FindStringSubmatch(text)[1]]
				if !known && err == nil {
					err = fmt.Errorf("argument %q asks for %s, but this experiment has only %s", arg.Name, text, strings.Join(slices.Sorted(maps.Keys(facts)), ", "))
				}
				return value
			}))
		}
		resolved = append(resolved, arg)
	}
	return resolved, err
}
