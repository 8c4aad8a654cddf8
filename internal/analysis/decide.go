package analysis

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
)

// Decide records outcomes, reaches the verdicts that follow from them, and says what to measure next.
// It changes none of its arguments, and ignores an Outcome that the status has moved past.
//
// Some Tasks leave no trace in the status: a look at a Job that is still running, and a retry after a
// Kubernetes API error. Those are due only in a call that brings no news, so that one Outcome cannot
// set off the next without a pause. Drop outcomes once their Plan is carried out, and call again at WakeAt.
func Decide(run *v1alpha1.AnalysisRun, outcomes []Outcome, now time.Time) Plan {
	if run.DeletionTimestamp != nil {
		return Plan{}
	}
	d := &decision{run: run, status: run.Status.DeepCopy(), now: now}
	if !Finished(run.Status.Phase) {
		d.advance(outcomes)
	}
	if !equal.Semantic(d.status, &run.Status) {
		d.plan.Status = d.status
	}
	if at, ok := expiry(run.Spec.TTLStrategy, d.status); ok {
		// A verdict is written before it is deleted, even with a TTL of 0.
		if d.plan.Delete = d.plan.Status == nil && !now.Before(at); !d.plan.Delete {
			d.plan.WakeAt = at
		}
	}
	return d.plan
}

type decision struct {
	run     *v1alpha1.AnalysisRun
	now     time.Time
	status  *v1alpha1.AnalysisRunStatus
	metrics []*progress
	plan    Plan
}

func (d *decision) advance(outcomes []Outcome) {
	if d.status.StartedAt == nil {
		d.status.StartedAt = &metav1.Time{Time: d.now}
	}
	if err := d.load(); err != nil {
		d.finish(v1alpha1.AnalysisPhaseError, "Analysis spec invalid: "+err.Error())
		return
	}
	if i := slices.IndexFunc(d.metrics, (*progress).miscounted); i >= 0 {
		d.finish(v1alpha1.AnalysisPhaseError, fmt.Sprintf("Metric %q has a counter in the status that is negative or can go no higher", d.metrics[i].name))
		return
	}
	news := false
	for _, outcome := range outcomes {
		for _, p := range d.metrics {
			if p.expects(outcome.Task) {
				p.record(outcome, maxMeasurements/len(d.metrics), d.now)
				news = true
			}
		}
	}
	stopping := d.settle()
	d.store()

	if !slices.ContainsFunc(d.metrics, func(p *progress) bool { return !Finished(p.result.Phase) }) {
		d.finish(d.verdict())
		return
	}
	d.status.Phase, d.status.Message = v1alpha1.AnalysisPhaseRunning, ""
	for _, p := range d.metrics {
		if Finished(p.result.Phase) {
			continue
		}
		d.schedule(p, stopping, news)
		if p.blocked() && d.status.Message == "" {
			d.status.Message = clip(fmt.Sprintf("Metric %q is %s", p.name, p.result.Message), maxMessage)
		}
	}
}

func (d *decision) load() error {
	if d.status.Phase != v1alpha1.AnalysisPhaseRunning { // Once, since it copies every metric.
		if err := checkArguments(&d.run.Spec); err != nil {
			return err
		}
	}
	all, err := readRules(&d.run.Spec)
	for _, r := range all {
		p := &progress{rules: r}
		if result := resultOf(d.status, r.name); result != nil {
			p.result = *result
		}
		p.result.Name, p.result.DryRun = r.name, r.dryRun
		d.metrics = append(d.metrics, p)
	}
	return err
}

// settle ends the metrics that can end, and reports whether the run is stopping.
func (d *decision) settle() (stopping bool) {
	byPerson := d.run.Spec.Terminate && !Cancelled(d.run)
	stopping = d.run.Spec.Terminate
	for _, p := range d.metrics {
		// Another controller may have left counters without a verdict, or a pass without evidence.
		unearned := p.result.Phase == v1alpha1.AnalysisPhaseSuccessful && p.result.Successful == 0 && !byPerson
		if unearned || !Finished(p.result.Phase) && p.open() == nil {
			if phase, reason := p.assess(); Finished(phase) {
				p.end(phase, reason)
			} else if unearned {
				p.stop(false)
			}
		}
		stopping = stopping || !p.dryRun && severity(p.result.Phase) > severity(v1alpha1.AnalysisPhaseSuccessful)
	}
	for _, p := range d.metrics {
		if stopping && !Finished(p.result.Phase) && p.open() == nil {
			d.stopUnrecordedJob(p)
			p.stop(byPerson)
		}
	}
	return stopping
}

// stopUnrecordedJob looks once for a Job that was due, since a replica may have created it and died before
// it could say so. The verdict does not wait for that.
func (d *decision) stopUnrecordedJob(p *progress) {
	if task, at := p.next(d.status.StartedAt.Time, false); p.metric.Provider.Job != nil && d.run.Status.StartedAt != nil && !at.After(d.now) {
		task.Op, task.Previous = Terminate, &v1alpha1.Measurement{Phase: v1alpha1.AnalysisPhaseRunning}
		d.plan.Tasks = append(d.plan.Tasks, task)
	}
}

// store puts the metrics back into the status, and announces those that have just ended.
func (d *decision) store() {
	var summary, dryRunSummary v1alpha1.RunSummary
	for _, p := range d.metrics {
		if p.dryRun {
			summarise(&dryRunSummary, p.result.Phase)
		} else {
			summarise(&summary, p.result.Phase)
		}
		var before v1alpha1.AnalysisPhase
		if stored := resultOf(d.status, p.name); stored != nil {
			before, *stored = stored.Phase, p.result
		} else if p.result.Phase != "" {
			d.status.MetricResults = append(d.status.MetricResults, p.result)
		}
		if p.result.Phase != before && Finished(p.result.Phase) {
			detail := p.result.Message
			if p.dryRun {
				detail = "Dry run: " + detail
			}
			d.plan.Events = append(d.plan.Events, verdictEvent("Metric", fmt.Sprintf("Metric '%s'", p.name), p.result.Phase, detail))
		}
	}
	d.status.RunSummary = summary
	if dryRunSummary.Count > 0 || d.status.DryRunSummary != nil {
		d.status.DryRunSummary = &dryRunSummary
	}
}

// verdict is that of the worst metric. The message names one that earned it, not one that was stopped with it.
func (d *decision) verdict() (phase v1alpha1.AnalysisPhase, message string) {
	phase = v1alpha1.AnalysisPhaseSuccessful
	for _, p := range d.metrics {
		if !p.dryRun {
			phase = Worse(phase, p.result.Phase)
		}
	}
	if d.run.Spec.Terminate {
		message = "Run Terminated"
	}
	if phase == v1alpha1.AnalysisPhaseSuccessful {
		return phase, message
	}
	for _, p := range d.metrics {
		if p.dryRun || p.result.Phase != phase {
			continue
		}
		if assessed, reason := p.assess(); assessed == phase {
			return phase, fmt.Sprintf("Metric %q assessed %s due to %s", p.name, phase, p.explain(reason))
		}
		message = fmt.Sprintf("Run Terminated: metric %q ended %s: %s", p.name, phase, p.result.Message)
	}
	return phase, message
}

func (d *decision) finish(phase v1alpha1.AnalysisPhase, message string) {
	d.status.Phase, d.status.Message, d.status.CompletedAt = phase, clip(message, maxMessage), &metav1.Time{Time: d.now}
	d.plan.Events = append(d.plan.Events, verdictEvent("AnalysisRun", "Analysis", phase, message))
}

func (d *decision) schedule(p *progress, stopping, news bool) {
	task, at := p.next(d.status.StartedAt.Time, stopping)
	if news && !at.After(d.now) && (task.Op == Resume || p.blocked()) {
		if at = p.resumeAt; !at.After(d.now) {
			at = d.now.Add(pollInterval)
		}
	}
	if !at.After(d.now) {
		d.plan.Tasks = append(d.plan.Tasks, task)
	} else if d.plan.WakeAt.IsZero() || at.Before(d.plan.WakeAt) {
		d.plan.WakeAt = at
	}
}

// expiry returns when a run is to be deleted.
func expiry(ttl *v1alpha1.TTLStrategy, status *v1alpha1.AnalysisRunStatus) (at time.Time, ok bool) {
	if ttl == nil || !Finished(status.Phase) || status.CompletedAt == nil {
		return at, false
	}
	seconds := ttl.SecondsAfterCompletion
	switch {
	case status.Phase == v1alpha1.AnalysisPhaseSuccessful && ttl.SecondsAfterSuccess != nil:
		seconds = ttl.SecondsAfterSuccess
	case status.Phase == v1alpha1.AnalysisPhaseFailed && ttl.SecondsAfterFailure != nil:
		seconds = ttl.SecondsAfterFailure
	case seconds == nil:
		return at, false
	}
	return status.CompletedAt.Add(time.Duration(*seconds) * time.Second), true
}
