//go:build linux

package analysis

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const (
	successful   = v1alpha1.AnalysisPhaseSuccessful
	failed       = v1alpha1.AnalysisPhaseFailed
	inconclusive = v1alpha1.AnalysisPhaseInconclusive
)

// startRun makes an AnalysisRun that stands alone, with one metric, both of that name. more is further fields of its spec.
func (a *app) startRun(name, metric, more string) {
	a.t.Helper()
	a.apply("apiVersion: argoproj.io/v1alpha1\nkind: AnalysisRun\nmetadata: {name: %s}\nspec: {metrics: [{name: %[1]s, %s}], %s}", name, metric, more)
}

// awaitMetric waits for a run that has a result for the metric, and of which done is true.
func (a *app) awaitMetric(metric, what string, done func(*v1alpha1.AnalysisRun, v1alpha1.MetricResult) bool) (run *v1alpha1.AnalysisRun, result v1alpha1.MetricResult) {
	a.t.Helper()
	a.eventually(fmt.Sprintf("the run with the metric %s to be %s", metric, what), func(ctx context.Context) error {
		var runs v1alpha1.AnalysisRunList
		if err := a.list(ctx, &runs); err != nil {
			return err
		}
		for i := range runs.Items {
			if run, result = &runs.Items[i], resultOf(&runs.Items[i], metric); result.Name != "" && done(run, result) {
				return nil
			}
		}
		return fmt.Errorf("none of the %d runs is", len(runs.Items))
	})
	return run, result
}

func resultOf(run *v1alpha1.AnalysisRun, metric string) v1alpha1.MetricResult {
	if i := slices.IndexFunc(run.Status.MetricResults, func(r v1alpha1.MetricResult) bool { return r.Name == metric }); i >= 0 {
		return run.Status.MetricResults[i]
	}
	return v1alpha1.MetricResult{}
}

func (a *app) awaitMeasurements(metric string, n int) (*v1alpha1.AnalysisRun, v1alpha1.MetricResult) {
	a.t.Helper()
	return a.awaitMetric(metric, fmt.Sprint("measured ", n, " times"), func(_ *v1alpha1.AnalysisRun, r v1alpha1.MetricResult) bool { return len(r.Measurements) >= n })
}

// awaitVerdict waits for the run to end, and returns the metric's last measurement.
func (a *app) awaitVerdict(metric string, want v1alpha1.AnalysisPhase) v1alpha1.Measurement {
	a.t.Helper()
	run, result := a.awaitMetric(metric, "over", func(run *v1alpha1.AnalysisRun, _ v1alpha1.MetricResult) bool { return run.Status.CompletedAt != nil })
	if run.Status.Phase != want || len(result.Measurements) == 0 {
		a.t.Fatalf("%s is %s after %d measurements, want %s: %s", run.Name, run.Status.Phase, len(result.Measurements), want, run.Status.Message)
	}
	return result.Measurements[len(result.Measurements)-1]
}

// serve returns the URL of a server on loopback.
func (a *app) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	a.t.Cleanup(func() {
		server.CloseClientConnections() // Some handlers hang until then.
		server.Close()
	})
	return server.URL
}

// judge is a web provider that gives the answer last set: "good" passes, "bad" fails, and any other is inconclusive.
type judge struct {
	answer atomic.Value
	metric string
}

func (a *app) newJudge(answer string) *judge {
	j := &judge{}
	j.answer.Store(answer)
	url := a.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"health": %q}`, j.answer.Load()) })
	j.metric = fmt.Sprintf(`successCondition: 'result == "good"', failureCondition: 'result == "bad"', provider: {web: {url: %q, jsonPath: "{$.health}"}}`, url)
	return j
}

// patient makes a metric go on through inconclusive answers until one passes or fails.
const patient = "interval: 1s, count: 100, inconclusiveLimit: 100, consecutiveSuccessLimit: 1, "
