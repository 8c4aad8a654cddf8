package analysis_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// TestMain makes the property tests repeatable. -rapid.seed and -rapid.checks still override this.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestACancelledRunIsNotAPass(t *testing.T) {
	s := start(t, `metrics: [{name: m, JOB}]`)
	s.measure("m", "R")
	s.cancel()
	s.measure("m", "S") // Whatever a provider says of a Job that it stopped.
	s.ended(inconclusive, "Run Terminated")

	s = start(t, `metrics: [{name: m, WEB, interval: 1m}]`)
	s.measure("m", "S")
	s.cancel()
	s.ended(successful, "Run Terminated")
	contains(t, analysis.Lacks(s.run), "cancelled")
}

func TestAJobThatNeverStartedHoldsThePromotion(t *testing.T) {
	s := start(t, `metrics: [{name: m, JOB}]`)
	s.measure("m", "RR")
	equal(t, analysis.Lacks(s.run), `a successful measurement of metric "m" in AnalysisRun run`)
	s.measure("m", "I")
	s.ended(inconclusive, "")
	contains(t, analysis.Lacks(s.run), "ended Inconclusive")
}

func TestErrorsAndFailuresWithinTheLimitsAreNotAPass(t *testing.T) {
	s := start(t, `metrics: [{name: m, WEB, count: 5, interval: 30s, failureLimit: 2}]`)
	s.measure("m", "EEFEF")
	contains(t, analysis.Lacks(s.run), "a successful measurement")
	s.cancel()
	s.ended(inconclusive, `Run Terminated: metric "m" ended Inconclusive: Metric Terminated without a successful measurement`)

	s = start(t, `metrics: [{name: m, WEB, count: 2, interval: 30s, failureLimit: 2}]`)
	s.measure("m", "FF")
	s.ended(inconclusive, `Metric "m" assessed Inconclusive due to successful (0) of count (2)`)
}

func TestNoDataAndNaNSaySoAndShowTheGuard(t *testing.T) {
	s := start(t, `metrics: [{name: m, WEB, successCondition: "result[0] < 0.02"}]`)
	for range 5 {
		s.read([]float64{}, "[]")
	}
	s.ended(errored, "")
	contains(t, s.run.Status.Message, "no data", "result[0] < 0.02", "len(result) == 0 || ...")

	s = start(t, `metrics: [{name: m, WEB, failureCondition: "result[0] > 0.02"}]`)
	s.read([]float64{math.NaN()}, "[NaN]")
	s.ended(inconclusive, "")
	contains(t, s.run.Status.Message, "isNaN(result[0]) || ...")
}

func TestAnInconclusiveRunStaysSoHoweverLongItWaits(t *testing.T) {
	s := start(t, `metrics: [{name: m, WEB, interval: 1m, successCondition: result < 1, failureCondition: result > 2}]`)
	s.read(1.5, "1.5")
	s.now = s.now.Add(time.Hour)
	s.terminate()
	equal(t, s.plan, analysis.Plan{})
	s.ended(inconclusive, "")
}

func TestAPersonsTerminatePassesUnlessSomethingIsWorse(t *testing.T) {
	for stopped, want := range map[string]v1alpha1.AnalysisPhase{"I": successful, "E": successful, "F": failed} {
		s := start(t, `metrics: [{name: job, JOB}, {name: m, WEB}]`)
		s.measure("job", "R")
		s.measure("m", "E")
		s.terminate()
		s.measure("job", stopped)
		s.ended(want, "")
		equal(t, analysis.Lacks(s.run) == "", want == successful)
	}
}

func TestNoOrderPassesWithoutEvidenceOrRecordsTwice(t *testing.T) {
	limits := rapid.SampledFrom([]string{
		"count: 1", "count: 2, failureLimit: 2, inconclusiveLimit: 2", "failureLimit: 3, inconclusiveLimit: 3",
		"count: 3, consecutiveErrorLimit: 1", "failureLimit: -1, consecutiveSuccessLimit: 2",
	})
	moves := rapid.SampledFrom(strings.Fields(strings.Repeat("measure deliver ", 12) + "wait wait wait terminate cancel revoke"))
	passes := 0
	rapid.Check(t, func(t *rapid.T) {
		var metrics []string
		for i, fields := range rapid.SliceOfN(limits, 1, 3).Draw(t, "limits") {
			metrics = append(metrics, fmt.Sprintf("{name: m%d, WEB, interval: 1s, %s}", i, fields))
		}
		s := start(t, `{measurementRetention: [{metricName: m, limit: 100}], metrics: [`+strings.Join(metrics, ",")+`]}`)
		var taken []analysis.Outcome // Any may be delivered at any time, again and again.
		for step := 0; step < 60 && !analysis.Finished(s.run.Status.Phase); step++ {
			switch moves.Draw(t, "move") {
			case "measure":
				for _, task := range s.plan.Tasks {
					letter := rapid.SampledFrom([]rune("SSSFIERR!")).Draw(t, "outcome")
					outcome := analysis.Outcome{Task: task, Measurement: v1alpha1.Measurement{Phase: letters[letter], Value: strconv.Itoa(len(taken))}}
					if letter == '!' {
						outcome.Retry = "unavailable"
					}
					taken = append(taken, outcome)
				}
			case "deliver":
				var batch []analysis.Outcome
				for _, age := range rapid.SliceOfN(rapid.IntRange(1, 8), 1, 3).Draw(t, "ages") {
					if age <= len(taken) {
						batch = append(batch, taken[len(taken)-age])
					}
				}
				s.decide(batch...)
			case "wait":
				s.now = s.now.Add(10 * time.Second)
				s.decide()
			case "terminate":
				s.terminate()
			case "cancel":
				s.cancel()
			case "revoke":
				s.run.Spec.Terminate = false
				s.decide()
			}
			checkEvidence(t, s.run, taken)
			if again := analysis.Decide(s.run, nil, s.now); again.Status != nil || len(again.Events) > 0 {
				t.Fatalf("a second look writes %+v over %+v", again.Status, s.run.Status)
			}
		}
		if s.run.Status.Phase == successful && !s.run.Spec.Terminate {
			passes++
		}
	})
	if passes == 0 {
		t.Error("no run passed by itself, so the property was not put to the test")
	}
}

func checkEvidence(t *rapid.T, run *v1alpha1.AnalysisRun, taken []analysis.Outcome) {
	proven := 0
	for _, result := range run.Status.MetricResults {
		var finished, good int32
		for i, m := range result.Measurements {
			serial, _ := strconv.Atoi(m.Value)
			source := taken[serial]
			if source.Task.Metric != result.Name || source.Task.Sequence != i+1 || source.Retry != "" {
				t.Fatalf("measurement %d of %s came from %+v", i+1, result.Name, source)
			}
			if analysis.Finished(m.Phase) && (source.Task.Op != analysis.Terminate || m.Phase == failed) {
				finished++
			}
			if source.Measurement.Phase == successful && source.Task.Op != analysis.Terminate {
				good++
			}
		}
		if result.Count+result.Error != finished || result.Successful != good {
			t.Fatalf("the counters do not match the measurements: %+v", result)
		}
		proven += min(1, int(good))
	}
	passes := run.Status.Phase == successful || analysis.Lacks(run) == ""
	if byPerson := run.Spec.Terminate && !analysis.Cancelled(run); passes && !byPerson && proven < len(run.Spec.Metrics) {
		t.Fatalf("passes without evidence: %+v", run.Status)
	}
}
