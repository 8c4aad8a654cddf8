package controller

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

func TestSeriesOfACompactRun(t *testing.T) {
	long := "x" + strings.Repeat("é", maxLabel)
	var run lenientRun
	if err := kjson.Unmarshal(fmt.Appendf(nil, `{
		"spec":{"metrics":[
			{"name":"errors","successCondition":"result[0] < {{args.limit}}","provider":{"prometheus":{"query":"up"}}},
			{"name":"errors"}, {"name":"%[1]s1"}, {"name":"%[1]s2"}]},
		"status":{"phase":"Failed","message":"%[1]s","metricResults":[{"name":"errors","phase":"Failed","message":"too many",
			"measurements":[{"phase":"Successful","value":"[0]"},{"phase":"Failed","value":"[0.5,NaN]"}]}]}}`, long), &run); err != nil {
		t.Fatal(err)
	}
	if _, err := trim(&run); err != nil || run.Spec.Metrics[0].Provider.Prometheus.Query != "" || len(run.Status.MetricResults[0].Measurements) != 1 {
		t.Errorf("the finished run is cached as %+v, %v", run, err)
	}

	got := seriesOf(t, func(out series) {
		out.of(types.NamespacedName{Namespace: "shop", Name: "check"}).ofRun(&run.AnalysisRun)
	})
	for _, want := range []string{
		"analysis_run_info|check|shop|Failed 1",
		"analysis_run_phase|check|shop|Running 0",
		"analysis_run_metric_phase|false|errors|check|shop|Failed|Prometheus 1",
		"outrigger_analysis_metric_value||0|errors|check|shop|result[0] < {{args.limit}} 0.5",
		"outrigger_analysis_metric_value||1|errors|check|shop|result[0] < {{args.limit}} NaN",
		"outrigger_analysis_metric_verdict|errors|check|shop|Failed|too many 1",
		"outrigger_analysis_run_verdict|check|shop|Failed|" + long[:maxLabel-1] + " 1",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no series %s among\n%s", want, strings.Join(got, "\n"))
		}
	}
}
