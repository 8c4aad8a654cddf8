package analysis_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		fields, series string
		want           v1alpha1.AnalysisPhase
		reason         string
	}{
		{`count: 3`, "SSS", successful, ""},
		{`count: 0`, "SSSSSSSSSSSS", running, ""},
		{`count: "{{args.two}}"`, "SEEEES", successful, ""},
		{`count: 3, failureLimit: 1`, "FSS", successful, ""},
		{`failureLimit: "{{args.two}}"`, "FSFF", failed, "failed (3) > failureLimit (2)"},
		{`inconclusiveLimit: 1`, "ISI", inconclusive, "inconclusive (2) > inconclusiveLimit (1)"},
		{`count: 2`, "EEEESEEEEE", errored, "consecutiveErrors (5) > consecutiveErrorLimit (4)"},
		{`consecutiveErrorLimit: 0`, "E", errored, "consecutiveErrors (1) > consecutiveErrorLimit (0)"},
		{`failureLimit: -1, consecutiveSuccessLimit: 2`, "FFSFSESS", successful, ""},
		{`count: 3, failureLimit: 1, consecutiveSuccessLimit: 2`, "SFS", inconclusive, "consecutiveSuccess (1) < consecutiveSuccessLimit (2)"},
		{`count: 3, failureLimit: -1, consecutiveSuccessLimit: 2`, "SFS", failed, "consecutiveSuccess (1) < consecutiveSuccessLimit (2)"},
		{`count: 1`, "RRS", successful, ""},
		{`consecutiveErrorLimit: 0`, "?", errored, "consecutiveErrors (1)"},
	} {
		t.Run(c.fields+" "+c.series, func(t *testing.T) {
			s := start(t, `{args: [{name: two, value: "2"}], metrics: [{name: m, WEB, interval: 1m, `+c.fields+`}]}`)
			s.measure("m", c.series)
			if c.reason != "" {
				c.reason = `Metric "m" assessed ` + string(c.want) + " due to " + c.reason
			}
			s.ended(c.want, c.reason)
		})
	}
}

func TestSpecErrors(t *testing.T) {
	const secret = `args: [{name: s, valueFrom: {secretKeyRef: {name: s, key: k}}}]`
	for spec, want := range map[string]string{
		`metrics: []`:          "no metrics specified",
		`metrics: [{name: m}]`: "metrics[0]: no provider",
		`metrics: [{name: m, provider: {web: {url: u}, plugin: {p: {}}}}]`:     "multiple providers",
		`metrics: [{name: m, WEB}, {name: m, WEB}]`:                            "metrics[1]: duplicate name",
		`metrics: [{name: m, WEB, count: 2}]`:                                  "interval must be specified",
		`metrics: [{name: m, WEB, count: 1, inconclusiveLimit: 2}]`:            "count must be >= inconclusiveLimit",
		`metrics: [{name: m, WEB, count: 1, failureLimit: 2}]`:                 "count must be >= failureLimit",
		`metrics: [{name: m, WEB, count: many}]`:                               `count: "many" is not a whole number`,
		`metrics: [{name: m, WEB, failureLimit: -2}]`:                          "failureLimit:",
		`metrics: [{name: m, WEB, consecutiveErrorLimit: -1}]`:                 "consecutiveErrorLimit:",
		`metrics: [{name: m, WEB, failureLimit: -1}]`:                          "cannot both be disabled",
		`metrics: [{name: m, WEB, interval: "5"}]`:                             `interval: "5" is not a duration`,
		`metrics: [{name: m, WEB, initialDelay: -1s}]`:                         "initialDelay:",
		`metrics: [{name: m, WEB}], dryRun: [{metricName: x}]`:                 `dryRun[0]: metricName "x" matches no metric`,
		`metrics: [{name: m, WEB}], measurementRetention: [{metricName: "("}]`: "measurementRetention[0]: error parsing regexp",
		`metrics: [{name: m, WEB}], args: [{name: a}]`:                         "args.a was not resolved",
		`metrics: [{name: m, WEB, successCondition: "result < {{args.x}}"}]`:   "failed to resolve {{args.x}}",
		`metrics: [{name: m, WEB, failureLimit: "{{args.s}}"}], ` + secret:     "failureLimit: {{args.s}} comes from a Secret",
	} {
		s := start(t, "{"+spec+"}")
		s.ended(errored, "Analysis spec invalid: ")
		contains(t, s.run.Status.Message, want)
		equal(t, len(s.plan.Tasks), 0)
	}
}

func TestTiming(t *testing.T) {
	s := start(t, `metrics: [{name: m, WEB, initialDelay: 1m, interval: 5m}]`)
	equal(t, s.plan.WakeAt, epoch.Add(time.Minute))
	task := s.await("m")
	s.now = s.now.Add(7 * time.Second)
	s.decide(analysis.Outcome{Task: task, Measurement: v1alpha1.Measurement{Phase: successful}})
	equal(t, s.plan.WakeAt, epoch.Add(6*time.Minute+7*time.Second))
	s.measure("m", "E")
	equal(t, s.plan.WakeAt, epoch.Add(6*time.Minute+17*time.Second))
	equal(t, s.await("m"), analysis.Task{Metric: "m", Op: analysis.Start, Sequence: 3})
}

func TestOneBadMetricStopsTheRestAndIsNamed(t *testing.T) {
	s := start(t, `metrics: [{name: job, JOB}, {name: late, WEB, initialDelay: 1h}, {name: m, WEB}]`)
	s.measure("job", "R")
	s.measure("m", "I")
	s.ended(running, "")
	contains(t, analysis.Lacks(s.run), `"job"`)
	equal(t, s.await("job").Op, analysis.Terminate)
	s.measure("job", "I")
	s.ended(inconclusive, `Metric "m" assessed Inconclusive`)
}

func TestADryRunCannotAffectTheResult(t *testing.T) {
	s := start(t, `{metrics: [{name: try-new, WEB}, {name: m, WEB, interval: 1m, count: 2}], dryRun: [{metricName: "^try"}]}`)
	s.measure("m", "S")
	equal(t, analysis.Lacks(s.run), "")
	s.measure("try-new", "F")
	s.measure("m", "S")
	s.ended(successful, "")
	equal(t, s.run.Status.RunSummary, v1alpha1.RunSummary{Count: 1, Successful: 1})
	equal(t, s.run.Status.DryRunSummary, &v1alpha1.RunSummary{Count: 1, Failed: 1})
}

func TestCountersOutliveTrimmedMeasurements(t *testing.T) {
	for rules, want := range map[string]int{``: 10, `{metricName: m, limit: 12}, {metricName: ".*", limit: 2}`: 12, `{metricName: m, limit: 1}`: 1} {
		s := start(t, `{metrics: [{name: m, WEB, interval: 1s}], measurementRetention: [`+rules+`]}`)
		s.measure("m", strings.Repeat("S", 15))
		result := s.run.Status.MetricResults[0]
		equal(t, []int{len(result.Measurements), int(result.Successful)}, []int{want, 15})
	}
}

func TestAVerdictShowsTheValueAndTheConditionWithItsTags(t *testing.T) {
	s := start(t, `{metrics: [{name: "m-{{args.env}}", WEB, successCondition: "result < {{args.s}}"}],
args: [{name: env, value: prod}, {name: s, valueFrom: {secretKeyRef: {name: s, key: k}}}]}`)
	s.decide(analysis.Outcome{Task: s.await("m-{{args.env}}"), Measurement: v1alpha1.Measurement{Phase: failed, Value: "0.2", Message: "successCondition is false"}})
	const why = "failed (1) > failureLimit (0): the last measurement was Failed with the value 0.2 (successCondition: result < {{args.s}}): successCondition is false"
	s.ended(failed, `Metric "m-prod" assessed Failed due to `+why)
	equal(t, s.events, []analysis.Event{
		{Warning: true, Reason: "MetricFailed", Message: "Metric 'm-prod' Completed. Result: Failed. " + why},
		{Warning: true, Reason: "AnalysisRunFailed", Message: "Analysis Completed. Result: Failed. " + s.run.Status.Message},
	})
}

func TestTheStatusAndEventsAreBounded(t *testing.T) {
	s, huge := load(t, `{metrics: [{name: m, WEB, interval: 1s, count: 300}], measurementRetention: [{metricName: m, limit: 1000}]}`), strings.Repeat("é", 5000)
	var outcomes []analysis.Outcome
	for i := range 300 {
		outcomes = append(outcomes, analysis.Outcome{Task: analysis.Task{Metric: "m", Op: analysis.Start, Sequence: i + 1},
			Measurement: v1alpha1.Measurement{Phase: successful, Value: huge, Message: huge}, Metadata: map[string]string{"query": huge}})
	}
	s.decide(outcomes...)
	s.ended(successful, "")
	if stored, _ := json.Marshal(s.run.Status); len(stored) > 530<<10 || len(s.events[0].Message) > 1024 {
		t.Errorf("the status has %d bytes, and an event %d", len(stored), len(s.events[0].Message))
	}
}

func TestWaitingCostsNoWritesAndDoesNotSpin(t *testing.T) {
	s := start(t, `metrics: [{name: a, JOB}, {name: b, JOB}, {name: c, WEB}]`)
	answer := func() {
		for _, task := range s.plan.Tasks {
			outcome := analysis.Outcome{Task: task, Measurement: v1alpha1.Measurement{Phase: running, ResumeAt: s.run.Status.StartedAt.DeepCopy()}}
			if outcome.Measurement.ResumeAt.Time = s.now.Add(5 * time.Second); task.Metric == "c" {
				outcome.Retry = "refused at " + s.now.String()
			}
			s.decide(outcome)
		}
	}
	answer()
	writes := s.writes
	for range 20 {
		if len(s.plan.Tasks) > 0 || !s.plan.WakeAt.After(s.now) {
			t.Fatalf("an outcome set off more work at once: %+v", s.plan)
		}
		s.now = s.plan.WakeAt
		s.decide()
		equal(t, len(s.plan.Tasks), 3)
		answer()
	}
	equal(t, s.writes, writes)
}

func TestAKubernetesAPIErrorUsesUpNoLimit(t *testing.T) {
	s := start(t, `metrics: [{name: m, WEB, consecutiveErrorLimit: 0}]`)
	for range 6 {
		s.decide(analysis.Outcome{Task: s.await("m"), Retry: "reading Secret token: timeout"})
	}
	s.ended(running, `Metric "m" is waiting for the Kubernetes API: reading Secret token: timeout`)
	s.measure("m", "S")
	s.ended(successful, "")
	equal(t, s.run.Status.Message, "")
}

func TestTTL(t *testing.T) {
	const all = `secondsAfterCompletion: 30, secondsAfterSuccess: 10, secondsAfterFailure: 20`
	for _, c := range []struct {
		ttl, series string
		seconds     int
	}{{all, "S", 10}, {all, "F", 20}, {all, "EEEEE", 30}, {all, "I", 30}, {`secondsAfterCompletion: 0`, "F", 0}, {`secondsAfterSuccess: 1`, "F", -1}} {
		s := start(t, `{metrics: [{name: m, WEB}], ttlStrategy: {`+c.ttl+`}}`)
		s.measure("m", c.series)
		equal(t, s.plan.Delete, false)
		if c.seconds >= 0 {
			equal(t, s.plan.WakeAt, s.now.Add(time.Duration(c.seconds)*time.Second))
		}
		s.now = s.now.Add((time.Duration(c.seconds) * time.Second).Abs())
		s.decide()
		equal(t, s.plan, analysis.Plan{Delete: c.seconds >= 0})
	}
}

func TestARunThatArgoRolloutsBeganContinues(t *testing.T) {
	s := load(t, `metrics: [{name: m, WEB, interval: 1m, count: 3}, {name: job, JOB}]`)
	s.run.Status = *parse[v1alpha1.AnalysisRunStatus](t, `{phase: Running, startedAt: "2025-12-31T23:50:00Z", runSummary: {count: 2}, dryRunSummary: {}, metricResults: [
{name: job, phase: Running, measurements: [{phase: Running, startedAt: "2025-12-31T23:50:00Z", metadata: {job-name: uid.job.1}}]},
{name: m, phase: Running, count: 2, successful: 2, error: 1, measurements: [{phase: Successful, finishedAt: "2025-12-31T23:59:30Z"}]}]}`)
	s.decide()
	equal(t, s.plan, analysis.Plan{WakeAt: epoch.Add(30 * time.Second),
		Tasks: []analysis.Task{{Metric: "job", Op: analysis.Resume, Sequence: 1, Previous: &s.run.Status.MetricResults[0].Measurements[0]}}})
	equal(t, s.await("m").Sequence, 4)
	s.measure("m", "S")
	s.measure("job", "S")
	s.ended(successful, "")
}

func TestAJobThatMayBeUnrecordedIsStopped(t *testing.T) {
	s := start(t, `{metrics: [{name: due, JOB}, {name: later, JOB, initialDelay: 1h}, {name: web, WEB}]}`)
	s.terminate()
	s.ended(successful, "Run Terminated")
	equal(t, s.plan.Tasks, []analysis.Task{{Metric: "due", Op: analysis.Terminate, Sequence: 1, Previous: &v1alpha1.Measurement{Phase: running}}})
	s.decide(analysis.Outcome{Task: s.plan.Tasks[0], Measurement: v1alpha1.Measurement{Phase: inconclusive}})
	equal(t, s.plan, analysis.Plan{})
}
