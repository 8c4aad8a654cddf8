package view

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func describeRun(run *v1alpha1.AnalysisRun) AnalysisRun {
	v := AnalysisRun{
		Name: run.Name, Created: run.CreationTimestamp.UTC(), Purpose: run.Labels["rollout-type"],
		Phase: cmp.Or(run.Status.Phase, v1alpha1.AnalysisPhasePending), Message: run.Status.Message,
	}
	if index, err := strconv.ParseInt(run.Labels["step-index"], 10, 32); err == nil {
		v.StepIndex = new(int32(index))
	}
	args := map[string]string{}
	for _, arg := range run.Spec.Args {
		if arg.Value != nil {
			args[arg.Name] = *arg.Value
		}
	}
	for i := range run.Spec.Metrics {
		metric := &run.Spec.Metrics[i]
		v.Metrics = append(v.Metrics, describeMetric(metric, analysis.ResultOf(run, metric.Name), args))
	}
	return v
}

func describeMetric(metric *v1alpha1.Metric, result v1alpha1.MetricResult, args map[string]string) Metric {
	// Without its provider, which is where Secrets are used. If one is used elsewhere, the tags are shown.
	rules := new(*metric)
	rules.Provider = v1alpha1.MetricProvider{}
	if resolved, err := analysis.Resolve(rules, args); err == nil {
		rules = resolved
	}
	providers := append(keysOf(&metric.Provider, "plugin"), slices.Sorted(maps.Keys(metric.Provider.Plugin))...)
	v := Metric{
		Name: result.Name, Phase: cmp.Or(result.Phase, v1alpha1.AnalysisPhasePending), Message: result.Message, DryRun: result.DryRun,
		Provider: strings.Join(providers, ","), Interval: string(rules.Interval),
		SuccessCondition: rules.SuccessCondition, FailureCondition: rules.FailureCondition,
		Thresholds:   thresholdsOf(rules.SuccessCondition + " || " + rules.FailureCondition),
		FailureLimit: integer(rules.FailureLimit),
		Successful:   result.Successful, Failed: result.Failed, Inconclusive: result.Inconclusive, Errors: result.Error,
	}
	if count := integer(rules.Count); count > 0 || rules.Interval == "" {
		v.Count = new(max(1, count))
	}
	for _, m := range result.Measurements {
		v.Measurements = append(v.Measurements, Measurement{
			Phase: m.Phase, Message: m.Message, StartedAt: timeOf(m.StartedAt), FinishedAt: timeOf(m.FinishedAt),
			Value: m.Value, Numbers: numbersOf(m.Value), Job: m.Metadata["job-name"],
		})
	}
	return v
}

func integer(value *intstr.IntOrString) int32 {
	n, _ := strconv.ParseInt(new(ptr.Deref(value, intstr.IntOrString{})).String(), 10, 32) // One that is too large reads as the largest.
	return int32(n)
}

// numbersOf reads "0.5", "[0.5,1]" and their quoted forms. NaN and infinity have no place in a chart or in JSON.
func numbersOf(value string) (numbers []float64) {
	value = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), "["), "]")
	for field := range strings.SplitSeq(value, ",") {
		number, err := strconv.ParseFloat(strings.Trim(field, `" `), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

var (
	connective = regexp.MustCompile(`&&|\|\||\s(?:and|or)\s`)
	comparison = regexp.MustCompile(`^[\s(]*(?:result(?:\[\d+\])?|as(?:Float|Int)\(result(?:\[\d+\])?\))\s*[<>]=?\s*([-+\d.eE]+)[\s)]*$`)
)

// thresholdsOf takes only clauses that compare the result itself with a number: any arithmetic would
// put the line in the wrong place.
func thresholdsOf(condition string) (thresholds []float64) {
	for _, clause := range connective.Split(condition, -1) {
		if match := comparison.FindStringSubmatch(clause); match != nil {
			thresholds = append(thresholds, numbersOf(match[1])...)
		}
	}
	slices.Sort(thresholds)
	return slices.Compact(thresholds)
}
