package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const (
	// errorRetry is the wait after a measurement that ended with Error.
	errorRetry = 10 * time.Second
	// pollInterval is the longest wait between looks at something that leaves no time in the status.
	pollInterval = 10 * time.Second

	waitingForAPI    = "waiting for the Kubernetes API: "
	waitingForPlugin = "waiting for its plugin: "
)

// progress is one metric during one decision.
type progress struct {
	rules
	result v1alpha1.MetricResult // Its phase is empty until the metric has something to show.
	// resumeAt is when a provider asked to be called again, if that was all it had to say.
	resumeAt time.Time
}

func (p *progress) sequence() int { return int(p.result.Count) + int(p.result.Error) + 1 }

// miscounted reports whether a counter could hide a failure or pass for a success, as only an edit makes it.
func (p *progress) miscounted() bool {
	r := &p.result
	counters := []int32{r.Count, r.Successful, r.Failed, r.Inconclusive, r.Error, r.ConsecutiveError, r.ConsecutiveSuccess}
	return slices.Min(counters) < 0 || slices.Max(counters) == math.MaxInt32
}

func (p *progress) last() *v1alpha1.Measurement {
	if n := len(p.result.Measurements); n > 0 {
		return &p.result.Measurements[n-1]
	}
	return nil
}

// open returns the measurement that has begun and not ended, or nil.
func (p *progress) open() *v1alpha1.Measurement {
	if last := p.last(); last != nil && !Finished(last.Phase) {
		return last
	}
	return nil
}

func (p *progress) blocked() bool {
	return strings.HasPrefix(p.result.Message, waitingForAPI) || strings.HasPrefix(p.result.Message, waitingForPlugin)
}

// expects reports whether the Outcome of task is news. Recording one makes this false of its repeats.
func (p *progress) expects(task Task) bool {
	return task.Metric == p.metric.Name && !Finished(p.result.Phase) && task.Sequence == p.sequence() &&
		(task.Op == Start) == (p.open() == nil)
}

// record takes in an Outcome that the metric expects. Its measurements may take up room bytes.
func (p *progress) record(outcome Outcome, room int, now time.Time) {
	r := &p.result
	r.Phase = v1alpha1.AnalysisPhaseRunning
	if outcome.Retry != "" {
		waiting := waitingForAPI
		if outcome.AwaitsPlugin {
			waiting = waitingForPlugin
		}
		if !p.blocked() { // The first error stands, so that an outage costs one write.
			r.Message = clip(waiting+outcome.Retry, maxMessage)
		}
		return
	}
	if p.blocked() {
		r.Message = ""
	}
	if len(outcome.Metadata) > 0 {
		r.Metadata = clipAll(outcome.Metadata, maxQuery)
	}

	open := p.open()
	m := tidy(outcome, open, now)
	switch {
	case open == nil:
		r.Measurements = append(r.Measurements, m)
	case onlyResumeDiffers(*open, m):
		if m.ResumeAt != nil {
			p.resumeAt = m.ResumeAt.Time
		}
		return
	default:
		*open = m
	}
	r.Measurements = retain(r.Measurements, p.keep, room)
	if !Finished(m.Phase) {
		return
	}
	r.Message = p.describe(&m)
	// Being cut short is not a reading, and must not turn a person's terminate into Inconclusive.
	if outcome.Task.Op != Terminate || m.Phase == v1alpha1.AnalysisPhaseFailed {
		tally(r, m.Phase)
	}
	if phase, reason := p.assess(); Finished(phase) {
		p.end(phase, reason)
	} else if outcome.Task.Op == Terminate {
		// Its sequence number is spent, even if spec.terminate has been taken back. settle asks for evidence.
		p.stop(true)
	}
}

// tidy returns an Outcome's measurement as it is stored.
func tidy(outcome Outcome, open *v1alpha1.Measurement, now time.Time) v1alpha1.Measurement {
	m := *outcome.Measurement.DeepCopy()
	switch {
	case outcome.Task.Op == Terminate && severity(m.Phase) <= severity(v1alpha1.AnalysisPhaseSuccessful):
		m.Phase, m.Message = v1alpha1.AnalysisPhaseInconclusive, "the measurement was terminated"
	case !Finished(m.Phase) && m.Phase != v1alpha1.AnalysisPhaseRunning && m.Phase != v1alpha1.AnalysisPhasePending:
		m.Phase, m.Message = v1alpha1.AnalysisPhaseError, fmt.Sprintf("the provider returned the unknown phase %q", m.Phase)
	}
	if open != nil && open.StartedAt != nil {
		m.StartedAt = open.StartedAt
	} else if m.StartedAt == nil {
		m.StartedAt = &metav1.Time{Time: now}
	}
	if !Finished(m.Phase) {
		m.FinishedAt = nil
	} else if m.ResumeAt = nil; m.FinishedAt == nil {
		m.FinishedAt = &metav1.Time{Time: now}
	}
	m.Value, m.Message, m.Metadata = clip(m.Value, maxValue), clip(m.Message, maxMessage), clipAll(m.Metadata, maxMessage)
	return m
}

func onlyResumeDiffers(a, b v1alpha1.Measurement) bool {
	a.ResumeAt, b.ResumeAt = nil, nil
	return equality.Semantic.DeepEqual(a, b)
}

func tally(r *v1alpha1.MetricResult, phase v1alpha1.AnalysisPhase) {
	if phase == v1alpha1.AnalysisPhaseError {
		r.Error, r.ConsecutiveError, r.ConsecutiveSuccess = r.Error+1, r.ConsecutiveError+1, 0
		return
	}
	r.Count, r.ConsecutiveError = r.Count+1, 0
	switch phase {
	case v1alpha1.AnalysisPhaseSuccessful:
		r.Successful, r.ConsecutiveSuccess = r.Successful+1, r.ConsecutiveSuccess+1
	case v1alpha1.AnalysisPhaseFailed:
		r.Failed, r.ConsecutiveSuccess = r.Failed+1, 0
	default:
		r.Inconclusive, r.ConsecutiveSuccess = r.Inconclusive+1, 0
	}
}

// assess compares the counters with the limits. The reason follows "due to".
func (p *progress) assess() (phase v1alpha1.AnalysisPhase, reason string) {
	switch r := &p.result; {
	case p.failureLimit != noLimit && r.Failed > p.failureLimit:
		return v1alpha1.AnalysisPhaseFailed, fmt.Sprintf("failed (%d) > failureLimit (%d)", r.Failed, p.failureLimit)
	case r.Inconclusive > p.inconclusiveLimit:
		return v1alpha1.AnalysisPhaseInconclusive, fmt.Sprintf("inconclusive (%d) > inconclusiveLimit (%d)", r.Inconclusive, p.inconclusiveLimit)
	case r.ConsecutiveError > p.errorLimit:
		return v1alpha1.AnalysisPhaseError, fmt.Sprintf("consecutiveErrors (%d) > consecutiveErrorLimit (%d)", r.ConsecutiveError, p.errorLimit)
	case p.successLimit > 0 && r.ConsecutiveSuccess >= p.successLimit:
		return v1alpha1.AnalysisPhaseSuccessful, fmt.Sprintf("consecutiveSuccess (%d) >= consecutiveSuccessLimit (%d)", r.ConsecutiveSuccess, p.successLimit)
	case p.count == 0 || r.Count < p.count:
		return v1alpha1.AnalysisPhaseRunning, ""
	case p.successLimit > 0:
		phase = v1alpha1.AnalysisPhaseInconclusive
		if p.failureLimit == noLimit {
			phase = v1alpha1.AnalysisPhaseFailed
		}
		return phase, fmt.Sprintf("consecutiveSuccess (%d) < consecutiveSuccessLimit (%d) after %d measurements", r.ConsecutiveSuccess, p.successLimit, r.Count)
	case r.Successful == 0:
		return v1alpha1.AnalysisPhaseInconclusive, fmt.Sprintf("successful (0) of count (%d)", r.Count)
	default:
		return v1alpha1.AnalysisPhaseSuccessful, fmt.Sprintf("successful (%d) of count (%d)", r.Successful, r.Count)
	}
}

func (p *progress) end(phase v1alpha1.AnalysisPhase, reason string) {
	p.result.Phase, p.result.Message = phase, p.explain(reason)
}

// stop ends a metric that is within its limits and has nothing in progress.
func (p *progress) stop(byPerson bool) {
	if byPerson || p.result.Successful > 0 {
		p.end(v1alpha1.AnalysisPhaseSuccessful, "Metric Terminated")
	} else {
		p.end(v1alpha1.AnalysisPhaseInconclusive, "Metric Terminated without a successful measurement")
	}
}

// next returns an unfinished metric's next Task, and the earliest time for it.
func (p *progress) next(startedAt time.Time, stopping bool) (task Task, at time.Time) {
	task = Task{Metric: p.metric.Name, Op: Start, Sequence: p.sequence(), Previous: p.open().DeepCopy()}
	switch last := p.last(); {
	case task.Previous != nil && stopping:
		task.Op = Terminate
	case task.Previous != nil:
		task.Op = Resume
		if last.ResumeAt != nil {
			at = last.ResumeAt.Time
		}
	case last == nil:
		at = startedAt.Add(p.initialDelay)
	case last.FinishedAt == nil:
	case last.Phase == v1alpha1.AnalysisPhaseError:
		at = last.FinishedAt.Add(errorRetry)
	default:
		at = last.FinishedAt.Add(p.interval)
	}
	return task, at
}
