package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// A run is evidence only while the status names it. It is named first and created after, so a user's
// command or a crash can never leave one behind that nobody is waiting for.

// slot is a place in the status that names a run.
type slot struct {
	// kind is the run's rollout-type label, title starts the cause of an abort, and suffix ends its name.
	kind, title, suffix string
	// config is nil if the spec asks for no run there at present.
	config *v1alpha1.RolloutAnalysis
	record **v1alpha1.RolloutAnalysisRunStatus
}

func (c *course) slots(v *view) []slot {
	return []slot{c.backgroundSlot(v), c.stepSlot(v), c.preSlot(v), c.postSlot(v)}
}

func (c *course) backgroundSlot(v *view) slot {
	at := slot{kind: "Background", title: "Background", record: &c.status.Canary.CurrentBackgroundAnalysisRunStatus}
	if canary := v.ro.Spec.Strategy.Canary; canary != nil && canary.Analysis != nil && len(canary.Analysis.Templates) > 0 &&
		(len(v.steps) == 0 || c.step >= int(ptr.Deref(canary.Analysis.StartingStep, 0))) {
		at.config = &canary.Analysis.RolloutAnalysis
	}
	return at
}

const stepKind = "Step"

func (c *course) stepSlot(v *view) slot {
	at := slot{kind: stepKind, title: "Step-based", suffix: c.stepSuffix(), record: &c.status.Canary.CurrentStepAnalysisRunStatus}
	if c.step < len(v.steps) {
		at.config = v.steps[c.step].Analysis
	}
	return at
}

func (c *course) stepSuffix() string { return "-" + strconv.Itoa(c.step) }

func (c *course) preSlot(v *view) slot {
	at := slot{kind: "PrePromotion", title: "Blue/green pre-promotion", suffix: "-pre", record: &c.status.BlueGreen.PrePromotionAnalysisRunStatus}
	if v.blueGreen != nil {
		at.config = v.blueGreen.PrePromotionAnalysis
	}
	return at
}

func (c *course) postSlot(v *view) slot {
	at := slot{kind: "PostPromotion", title: "Blue/green post-promotion", suffix: "-post", record: &c.status.BlueGreen.PostPromotionAnalysisRunStatus}
	if v.blueGreen != nil {
		at.config = v.blueGreen.PostPromotionAnalysis
	}
	return at
}

// records is every slot's content in a status.
func records(s *v1alpha1.RolloutStatus) (all [4]v1alpha1.RolloutAnalysisRunStatus) {
	for i, record := range [...]*v1alpha1.RolloutAnalysisRunStatus{
		s.Canary.CurrentBackgroundAnalysisRunStatus, s.Canary.CurrentStepAnalysisRunStatus,
		s.BlueGreen.PrePromotionAnalysisRunStatus, s.BlueGreen.PostPromotionAnalysisRunStatus,
	} {
		if record != nil {
			all[i] = *record
		}
	}
	return all
}

// Named lists the runs and the experiments that a Rollout's status names.
func Named(ro *v1alpha1.Rollout) (runs, experiments []string) {
	for _, record := range records(&ro.Status) {
		if record.Name != "" {
			runs = append(runs, record.Name)
		}
	}
	if name := ro.Status.Canary.CurrentExperiment; name != "" {
		experiments = []string{name}
	}
	return runs, experiments
}

// judged reports whether the release is one that runs and experiments have a say in.
func (c *course) judged(v *view) bool {
	return !c.promoted(v) && !c.status.Abort && !c.skipsSteps(v)
}

// takeVerdicts aborts or pauses for a run that has ended badly, whichever gate the release is at.
func (c *course) takeVerdicts(v *view) {
	if !c.judged(v) {
		return
	}
	const reason = v1alpha1.PauseReasonInconclusiveAnalysis
	inconclusive, explained := false, false
	for _, at := range c.slots(v) {
		record := *at.record
		if record == nil {
			continue
		}
		explained = explained || record.Status == v1alpha1.AnalysisPhaseInconclusive
		// The verdict and its pause are stored together, so a verdict without one has been answered.
		answered := record.Status == v1alpha1.AnalysisPhaseInconclusive && !pausedFor(&v.ro.Status, reason)
		if answered && v.blueGreen != nil {
			// That asks for another run. It does not approve the switch.
			c.status.ControllerPause = len(c.status.PauseConditions) > 0
		}
		if answered || !c.refresh(v, at) {
			*at.record = nil
			continue
		}
		if isFailure(record.Status) && c.abortCause == "" {
			c.abortCause = withDetail(at.title+" analysis phase error/failed", record.Message)
		}
		inconclusive = inconclusive || record.Status == v1alpha1.AnalysisPhaseInconclusive
	}
	// A pause whose run the status does not name, as after a takeover, is still a person's to end (G8).
	if inconclusive || explained {
		c.pauseWhile(v, reason, inconclusive)
	}
	c.takeExperiment(v)
	if c.abortCause != "" {
		c.abort(v)
	}
}

// refresh copies a run's state to its record, and reports whether the run still counts. The record of one
// that is gone keeps a verdict; without a verdict the run is created again.
func (c *course) refresh(v *view, at slot) bool {
	record := *at.record
	run, exists := byName(v.allRuns, record.Name)
	switch {
	case at.config == nil || !v.isNameFor(record.Name, at.suffix, runSeparator):
		return false
	case !exists:
		return true
	case !controlledBy(run, v.ro) || analysis.Cancelled(run):
		return false
	}
	phase := cmp.Or(run.Status.Phase, v1alpha1.AnalysisPhasePending)
	if phase != record.Status {
		c.events = append(c.events, Event{Warning: isFailure(phase), Reason: "AnalysisRun" + string(phase),
			Message: withDetail(fmt.Sprintf("%s AnalysisRun %s is %s", at.kind, run.Name, phase), run.Status.Message)})
	}
	record.Status, record.Message = phase, run.Status.Message
	return true
}

func isFailure(phase v1alpha1.AnalysisPhase) bool {
	return phase == v1alpha1.AnalysisPhaseFailed || phase == v1alpha1.AnalysisPhaseError
}

func withDetail(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}

func pausedFor(s *v1alpha1.RolloutStatus, reason v1alpha1.PauseReason) bool {
	return slices.ContainsFunc(s.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == reason })
}

// pauseWhile keeps a pause that only a person can end for as long as its cause is there.
func (c *course) pauseWhile(v *view, reason v1alpha1.PauseReason, cause bool) {
	switch s := &c.status; {
	case cause == pausedFor(s, reason):
	case cause:
		s.PauseConditions, s.ControllerPause = append(s.PauseConditions, v1alpha1.PauseCondition{Reason: reason, StartTime: v.stamp()}), true
	default:
		c.endPause(reason)
	}
}

// begin names a run for an empty slot. It returns what keeps one from starting.
func (c *course) begin(v *view, at slot) wait {
	if *at.record != nil {
		return noWait
	}
	if _, err := v.runSpec(at.config, v.fieldValue); err != nil {
		return c.holdAtGate(OnPerson.wait(ForSpecChange+", since the %s analysis cannot start: %v", at.kind, err))
	}
	*at.record = &v1alpha1.RolloutAnalysisRunStatus{Name: freeName(v.allRuns, v.nameFor(at.suffix), runSeparator), Status: v1alpha1.AnalysisPhasePending}
	return noWait
}

// verdict is the gate of a run that has to end Successful.
func (c *course) verdict(v *view, at slot) wait {
	if obstacle := c.begin(v, at); obstacle != noWait {
		return obstacle
	}
	switch record := *at.record; record.Status {
	case v1alpha1.AnalysisPhaseSuccessful:
		return noWait
	case v1alpha1.AnalysisPhaseInconclusive:
		return OnPerson.wait(ForPromote)
	default:
		return OnAnalysis.wait("AnalysisRun %s to finish", record.Name)
	}
}

// distrustPass has a step measured again if its run or experiment passed by itself while the traffic was
// withdrawn, even if a pause holds the release meanwhile. One that is still going is left to fail.
func (c *course) distrustPass(v *view) {
	record := &c.status.Canary.CurrentStepAnalysisRunStatus
	if *record != nil && (*record).Status == v1alpha1.AnalysisPhaseSuccessful && aim(v, *c).unserved(v) {
		if run, exists := byName(v.runs, (*record).Name); !exists || !run.Spec.Terminate {
			*record = nil
		}
	}
	if c.experimentPhase() == v1alpha1.AnalysisPhaseSuccessful && !c.experiment.Spec.Terminate && aim(v, *c).unserved(v) {
		c.forgetExperiment()
	}
}

// backgroundLacks starts the background analysis if it is due, and returns what it has yet to show.
func (c *course) backgroundLacks(v *view) wait {
	at := c.backgroundSlot(v)
	if at.config == nil || !c.judged(v) {
		return noWait
	}
	if obstacle := c.begin(v, at); obstacle != noWait {
		return obstacle
	}
	record := *at.record
	switch run, exists := byName(v.allRuns, record.Name); {
	case analysis.Finished(record.Status):
		return c.verdict(v, at)
	case !exists:
		return OnAnalysis.wait("AnalysisRun %s to start", record.Name)
	default:
		if lack := analysis.Lacks(run); lack != "" {
			return wait{OnAnalysis, lack}
		}
		return noWait
	}
}

// measuring reports whether a gate is waiting for a run or an experiment, which may take any time.
func (c *course) measuring(v *view) bool {
	unfinished := func(at slot) bool { return *at.record != nil && !analysis.Finished((*at.record).Status) }
	return c.awaitsBackground || c.status.Canary.CurrentExperiment != "" ||
		unfinished(c.stepSlot(v)) || unfinished(c.preSlot(v)) || unfinished(c.postSlot(v))
}

// dismissRuns lets go of what no gate is left to wait for, which has it cancelled. A verdict stays on
// show after an abort, and after a blue-green promotion.
func (c *course) dismissRuns(v *view) {
	if c.judged(v) {
		return
	}
	for _, at := range c.slots(v) {
		if record := *at.record; record != nil && (!analysis.Finished(record.Status) || (v.blueGreen == nil && !c.status.Abort)) {
			*at.record = nil
		}
	}
	c.forgetExperiment()
}

// forgetRuns makes every gate start afresh.
func (c *course) forgetRuns(v *view) {
	for _, at := range c.slots(v) {
		*at.record = nil
	}
	c.forgetExperiment()
}
