package sim

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// Reply is what every metric provider says of a release.
type Reply string

const (
	// Good, Bad and Inconclusive are a result that the metric's own conditions judge so. Where the
	// stand-in knows no such result, as for a Job, it reports the phase outright.
	Good         Reply = "good"
	Bad          Reply = "bad"
	Inconclusive Reply = "inconclusive"
	// NoData is an empty list, and NaN a list of one NaN. The conditions decide what they mean.
	NoData Reply = "nodata"
	NaN    Reply = "nan"
	// Erring is a provider that cannot be reached.
	Erring Reply = "error"
	// Unreadable is a Kubernetes API error on the way to the provider, so that nothing is measured.
	Unreadable Reply = "unreadable"
	// Never is a measurement that begins and does not end, like a Job whose pod cannot start.
	Never Reply = "never"
)

// Answer is how the providers treat the releases of one image. The zero value is Good, at once.
type Answer struct {
	Reply Reply
	// Result, if set, is judged in place of a Reply. It has the shape that the metric's conditions expect.
	Result any
	// Takes is how long a measurement lasts.
	Takes time.Duration
}

// SetAnswer chooses what the providers say from now on, in each analysis of a release of the image.
func (c *Cluster) SetAnswer(image string, answer Answer) { c.answers[image] = answer }

const (
	// pollInterval is how soon an unfinished measurement asks to be looked at again.
	pollInterval = 10 * time.Second
	// serialKey is the entry of a measurement's metadata by which the checks know it again.
	serialKey = "serial"
)

// take stands in for package measure. It returns the outcome, and how long that is in coming.
func (c *Cluster) take(run *v1alpha1.AnalysisRun, task analysis.Task) (analysis.Outcome, time.Duration) {
	record := c.checker.evidence.runs[run.UID]
	answer, outcome := c.answers[record.image], analysis.Outcome{Task: task}
	if record.asked = true; answer.Reply == Unreadable {
		outcome.Retry = "the API server is unavailable"
		return outcome, answer.Takes
	}
	m := &outcome.Measurement
	m.StartedAt = new(c.stamp())
	if task.Previous != nil {
		m.StartedAt = task.Previous.StartedAt
	}
	metric, err := resolved(run, task.Metric)
	// A Job is started and then looked in on. A query is waited for.
	polled := task.Previous != nil || (err == nil && metric.Provider.Job != nil)
	wait := answer.Takes * time.Duration(one(!polled))
	switch {
	case err != nil:
		m.Phase, m.Message = v1alpha1.AnalysisPhaseError, err.Error()
	case task.Op == analysis.Terminate:
		m.Phase, m.Message = v1alpha1.AnalysisPhaseInconclusive, "stopped before it had ended"
	case answer.Reply == Never, polled && c.now.Before(m.StartedAt.Add(answer.Takes)):
		m.Phase, m.ResumeAt = v1alpha1.AnalysisPhaseRunning, new(metav1.NewTime(c.stamp().Add(pollInterval)))
		return outcome, 0
	default:
		m.Phase, m.Value, m.Message = c.judge(metric, answer)
	}
	m.FinishedAt = new(metav1.NewTime(c.now.Add(wait).Truncate(time.Second)))
	m.Metadata = map[string]string{serialKey: strconv.Itoa(record.noteTaken(task, metric, m.Phase))}
	return outcome, wait
}

func resolved(run *v1alpha1.AnalysisRun, name string) (*v1alpha1.Metric, error) {
	args := map[string]string{}
	for _, arg := range run.Spec.Args {
		if args[arg.Name] = "*****"; arg.Value != nil {
			args[arg.Name] = *arg.Value
		}
	}
	for i := range run.Spec.Metrics {
		if metric, err := analysis.Resolve(&run.Spec.Metrics[i], args); err != nil || metric.Name == name {
			return metric, err
		}
	}
	return nil, fmt.Errorf("the run has no metric %q", name)
}

// samples are tried in turn for a result that a metric's conditions judge as wanted.
var samples = []any{
	[]float64{1}, []float64{0}, []float64{0.5}, []float64{0.9}, []float64{0.03}, []float64{1e6},
	1.0, 0.0, 0.5, 0.9, 0.03, 1e6, true, false,
}

type question struct {
	success, failure string
	reply            Reply
}

type judgement struct {
	phase          v1alpha1.AnalysisPhase
	value, message string
}

func (c *Cluster) judge(metric *v1alpha1.Metric, answer Answer) (phase v1alpha1.AnalysisPhase, value, message string) {
	of := func(result any) judgement {
		phase, message := analysis.Judge(metric, result)
		return judgement{phase, fmt.Sprint(result), message}
	}
	q := question{metric.SuccessCondition, metric.FailureCondition, cmp.Or(answer.Reply, Good)}
	j, known := c.judgements[q]
	switch {
	case answer.Result != nil:
		j = of(answer.Result)
		return j.phase, j.value, j.message
	case known:
	case q.reply == NoData:
		j = of([]float64{})
	case q.reply == NaN:
		j = of([]float64{math.NaN()})
	case q.reply == Erring:
		j = judgement{phase: v1alpha1.AnalysisPhaseError, message: "connection refused"}
	default:
		j.phase = map[Reply]v1alpha1.AnalysisPhase{
			Good: v1alpha1.AnalysisPhaseSuccessful, Bad: v1alpha1.AnalysisPhaseFailed, Inconclusive: v1alpha1.AnalysisPhaseInconclusive,
		}[q.reply]
		for _, sample := range samples {
			if tried := of(sample); tried.phase == j.phase {
				j = tried
				break
			}
		}
	}
	c.judgements[q] = j
	return j.phase, j.value, j.message
}
