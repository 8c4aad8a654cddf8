package sim

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/equal"
)

// runRecord is what really became of one AnalysisRun. It outlives the object.
type runRecord struct {
	origin
	// metrics is how many of them count, and dryRun matches the names of those that do not.
	metrics int
	dryRun  []v1alpha1.DryRun
	// asked means that a measurement was attempted.
	asked bool
	// taken is every measurement that a provider finished, by its serial number. Some are never recorded.
	taken   []measurement
	tallies map[string]*tally
}

type measurement struct {
	metric string
	phase  v1alpha1.AnalysisPhase
	// cut means that it was stopped before it had a result.
	cut, recorded bool
}

// tally counts one metric's measurements, of those that were both taken and recorded.
type tally struct {
	spec                                     *v1alpha1.Metric
	successful, failed, inconclusive, errors int
	// streak is how many in a row, up to the last, had the phase of the last.
	streak int
	last   v1alpha1.AnalysisPhase
	serial string
}

func (r *runRecord) noteTaken(task analysis.Task, spec *v1alpha1.Metric, phase v1alpha1.AnalysisPhase) (serial int) {
	name := task.Metric
	if r.tallies[name] == nil {
		if spec == nil {
			spec = &v1alpha1.Metric{}
		}
		r.tallies[name] = &tally{spec: spec}
	}
	r.taken = append(r.taken, measurement{metric: name, phase: phase, cut: task.Op == analysis.Terminate})
	return len(r.taken) - 1
}

func (t *tally) add(phase v1alpha1.AnalysisPhase) {
	t.successful += int(one(phase == v1alpha1.AnalysisPhaseSuccessful))
	t.failed += int(one(phase == v1alpha1.AnalysisPhaseFailed))
	t.inconclusive += int(one(phase == v1alpha1.AnalysisPhaseInconclusive))
	t.errors += int(one(phase == v1alpha1.AnalysisPhaseError))
	t.streak, t.last = t.streak*int(one(phase == t.last))+1, phase
}

func number(v *intstr.IntOrString, otherwise int) int {
	if v == nil {
		return otherwise
	}
	return v.IntValue()
}

func (t *tally) counted() bool {
	count := number(t.spec.Count, int(one(t.spec.Interval == "")))
	return count > 0 && t.successful+t.failed+t.inconclusive >= count
}

// condemns reports whether the measurements are reason to abort.
func (t *tally) condemns() bool {
	if limit := number(t.spec.FailureLimit, 0); (limit >= 0 && t.failed > limit) || (limit < 0 && t.counted() && !t.complete()) {
		return true
	}
	return t.last == v1alpha1.AnalysisPhaseError && t.streak > number(t.spec.ConsecutiveErrorLimit, 4)
}

// favourable reports whether there is a successful measurement, and no limit is exceeded.
func (t *tally) favourable() bool {
	return t.successful > 0 && !t.condemns() && t.inconclusive <= number(t.spec.InconclusiveLimit, 0)
}

// complete reports whether all the measurements that the metric asks for are in.
func (t *tally) complete() bool {
	if needed := number(t.spec.ConsecutiveSuccessLimit, 0); needed > 0 {
		return t.last == v1alpha1.AnalysisPhaseSuccessful && t.streak >= needed
	}
	return t.counted()
}

func (r *runRecord) counts(metric string) bool {
	return !slices.ContainsFunc(r.dryRun, func(d v1alpha1.DryRun) bool {
		matched, _ := regexp.MatchString(d.MetricName, metric)
		return matched || d.MetricName == "*"
	})
}

// having is the number of metrics that count and pass a test.
func (r *runRecord) having(test func(*tally) bool) (n int) {
	for name, t := range r.tallies {
		n += int(one(r.counts(name) && test(t)))
	}
	return n
}

// speaksFor reports whether the run so far is evidence for its release, and proves whether it is so in full.
func (r *runRecord) speaksFor() bool {
	if r.terminated {
		return r.having((*tally).condemns) == 0
	}
	return r.having((*tally).favourable) == r.metrics
}

func (r *runRecord) proves() bool {
	return r.speaksFor() && (r.terminated || r.having((*tally).complete) == r.metrics)
}

// checkRecord holds a run's new status against what was taken: no measurement is made up, counted twice
// or lost, and a verdict stands. It reports whether one was added.
func (k *checker) checkRecord(c *Cluster, before, after *v1alpha1.AnalysisRun) (added bool) {
	r := k.evidence.runs[after.UID]
	fail := func(format string, args ...any) {
		k.fail(c, "G6", "AnalysisRun "+after.Name+" "+fmt.Sprintf(format, args...))
	}
	if equal.Semantic(&before.Status, &after.Status) {
		k.fail(c, "G9", "a write of AnalysisRun "+after.Name+" changes nothing")
	}
	if was := before.Status.Phase; ended(was) && was != after.Status.Phase {
		fail("was %s and is now %s", was, after.Status.Phase)
	}
	results := map[string]*v1alpha1.MetricResult{}
	for i := range after.Status.MetricResults {
		result := &after.Status.MetricResults[i]
		results[result.Name] = result
		previous := -1
		for _, m := range result.Measurements {
			if !ended(m.Phase) {
				continue
			}
			serial, err := strconv.Atoi(m.Metadata[serialKey])
			if err != nil || serial <= previous || serial >= len(r.taken) || r.taken[serial].metric != result.Name || r.taken[serial].phase != m.Phase {
				fail("has a measurement of %q that was not taken, or has it twice: %+v", result.Name, m)
				return added
			}
			if previous = serial; !r.taken[serial].recorded && !r.taken[serial].cut {
				t := r.tallies[result.Name]
				t.add(m.Phase)
				r.taken[serial].recorded, t.serial, added = true, m.Metadata[serialKey], true
			}
		}
	}
	for name, t := range r.tallies {
		switch result := results[name]; {
		case t.serial == "":
		case result == nil || int(result.Successful) != t.successful || int(result.Failed) != t.failed || int(result.Inconclusive) != t.inconclusive || int(result.Error) != t.errors:
			fail("miscounts %q: it has %+v, and the truth is %+v", name, result, *t)
		case !slices.ContainsFunc(result.Measurements, func(m v1alpha1.Measurement) bool { return m.Metadata[serialKey] == t.serial }):
			fail("has lost the last measurement of %q", name)
		}
	}
	return added
}

func ended(phase v1alpha1.AnalysisPhase) bool {
	return phase != "" && phase != v1alpha1.AnalysisPhasePending && phase != v1alpha1.AnalysisPhaseRunning
}
