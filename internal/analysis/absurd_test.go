package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func TestAbsurdSchedules(t *testing.T) {
	for fields, want := range map[string]string{
		`interval: 1s, count: "2147483648"`: "count:",
		`failureLimit: -2147483648`:         "failureLimit:",
		`interval: 2562048h`:                "interval:",
		`initialDelay: -2562047h`:           "initialDelay:",
		`interval: 1s, count: 2147483647, failureLimit: 2147483647, consecutiveSuccessLimit: 2147483647`: "count must be >=",
	} {
		start(t, `metrics: [{name: m, WEB, `+fields+`}]`).ended(errored, "Analysis spec invalid: metrics[0]: "+want)
	}

	s := start(t, `{ttlStrategy: {secondsAfterCompletion: 2147483647}, metrics: [{name: m, WEB, initialDelay: 2562047h, interval: 2562047h, count: 2}]}`)
	s.measure("m", "SS")
	s.ended(successful, "")
	equal(t, s.plan.WakeAt.Unix(), epoch.Unix()+2*2562047*int64(time.Hour/time.Second)+math.MaxInt32)
}

func TestAnAbsurdCounterNeverPasses(t *testing.T) {
	for _, result := range []v1alpha1.MetricResult{{Failed: math.MaxInt32}, {Failed: -5}, {Successful: -1, Count: 9}, {Count: math.MaxInt32}} {
		s := start(t, `metrics: [{name: m, WEB, interval: 1s, count: 2}]`)
		result.Name, result.Phase = "m", running
		s.run.Status.MetricResults = []v1alpha1.MetricResult{result}
		contains(t, analysis.Lacks(s.run), "a successful measurement")
		s.decide()
		s.ended(errored, `Metric "m" has a counter`)
	}
}

func TestHundredsOfMetricsAndRules(t *testing.T) {
	const n = 500
	var metrics, rules strings.Builder
	for i := range n {
		fmt.Fprintf(&metrics, "{name: m%d, WEB},", i)
		fmt.Fprintf(&rules, "{metricName: '^m%d$'},", i)
	}
	s := start(t, fmt.Sprintf(`{metrics: [%s], dryRun: [%s], measurementRetention: [%[2]s]}`, &metrics, &rules))
	equal(t, len(s.plan.Tasks), n)
	equal(t, s.run.Status.DryRunSummary.Count, n)
}
