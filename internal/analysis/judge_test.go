package analysis_test

import (
	"math"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

type series struct{ Values []float64 }

func TestJudge(t *testing.T) {
	nan, none := math.NaN(), []float64{}
	for _, c := range []struct {
		success, failure string
		result           any
		want             v1alpha1.AnalysisPhase
		message          string
	}{
		{"", "", 1.0, successful, "no condition"},
		{"", "", "up", successful, "no condition"},
		{"", "", "", inconclusive, "len(result) == 0 || ..."},
		{"", "", map[string]any{}, inconclusive, "len(result) == 0 || ..."},
		{"result < 1", "", 0.0, successful, "successCondition is true"},
		{"result < 1", "", 1.0, failed, "successCondition is false"},
		{"", "result > 1", 1.0, successful, "failureCondition is false"},
		{"result > 0", "result > 1", 2.0, failed, "failureCondition is true"},
		{"result < 1", "result > 2", 1.5, inconclusive, "neither"},
		{"result", "", 1.0, errored, "expected bool"},
		{"result <", "", 1.0, errored, "successCondition cannot be evaluated"},
		{"true", "reslut > 1", 1.0, errored, "failureCondition cannot be evaluated"},
		{"", `result == "bad"`, 1.0, errored, "mismatched types"},

		{"result[0] < 1", "", none, errored, "len(result) == 0 || ..."},
		{"len(result) == 0 || result[0] < 1", "", none, successful, "no data"},
		{"len(result) > 0 && result[0] < 1", "", none, failed, "no data"},
		{"", "", none, inconclusive, "no data"},
		{"", "", nil, inconclusive, "isNil(result) || ..."},
		{"", "any(result, # > 1)", none, inconclusive, "no data"},
		{"", `result == "bad"`, "", inconclusive, "no data"},
		{"", `result.state == "bad"`, map[string]any{"state": nil}, inconclusive, "no data"},
		{"", "any(result[0].Values, # > 1)", []series{{}}, inconclusive, "no data"},
		{"result < 1", "", nil, errored, "no data"},
		{"isNil(result) || result < 1", "", (*float64)(nil), successful, "no data"},
		{"default(result, 0) < 1", "", nil, successful, "no data"},
		{"", "default(result, 0) > 1", nil, inconclusive, "no data"},
		{"result < 1", "", nan, failed, "isNaN(result) || ..."},
		{"", "result[0] > 1", []float64{nan}, inconclusive, "isNaN(result[0]) || ..."},
		{"", "any(result, # > 1)", []float64{0, nan}, inconclusive, "any(result, isNaN(#))"},
		{"", "asFloat(result) > 1", "NaN", inconclusive, "NaN"},
		{"isNaN(result[0]) || result[0] < 1", "", []float64{nan}, successful, "NaN"},
		{"asInt(result) < 1", "", nan, errored, "does not fit"},

		{"asInt(result) == 12 && asFloat(result) == 12.0 && asInt(1.9) == 1", "", "12", successful, ""},
		{"asFloat(result) < 1", "", "many", errored, "invalid syntax"},
		{"isInf(result) && !isNaN(0)", "", math.Inf(-1), successful, ""},
		{"default(7, 0) == 2 && !isNil(nil)", "", new(2.0), successful, ""},
		{"all(result[0].Values, {# <= 2}) && mean(result[0].Values) == 1.5", "", []series{{[]float64{1, 2}}}, successful, ""},
		{`result.a matches "^o+k$" && result.a not matches "x" && result?.b?.c == nil && result.a in ["ok"]`, "", map[string]any{"a": "ok"}, successful, ""},
		{`let n = len(filter(result, # > 1)); 0 < n < 2 && result[n] == 2 && sum(result) == 3 && reduce(result, #acc + #, 0) == 3`, "", []float64{1, 2}, successful, ""},
		{`now() - duration("1h") < now() && date("2020-01-02").Year() == 2020 && {a: 1}.a == 1 && (result | map(# * 2) | max()) == 4`, "", []float64{1, 2}, successful, ""},
		{`result contains "ok" && result matches "k$" && len(result) > 2`, "", strings.Repeat("x", 2<<20) + "ok", successful, ""},
		{"all(result, # < 1)", "", make([]float64, 100_000), successful, ""},
	} {
		phase, message := analysis.Judge(&v1alpha1.Metric{SuccessCondition: c.success, FailureCondition: c.failure}, c.result)
		if phase != c.want || !strings.Contains(message, c.message) {
			t.Errorf("success %q, failure %q: got %s %q, want %s %q", c.success, c.failure, phase, message, c.want, c.message)
		}
	}
}

func TestJudgeDoesNotQuoteACondition(t *testing.T) {
	for _, condition := range []string{`result == "hunter2"`, `result != "hunter2"`, `result[9] == "hunter2"`, `"hunter2" == nothing`} {
		if _, message := analysis.Judge(&v1alpha1.Metric{SuccessCondition: condition}, "text"); strings.Contains(message, "hunter2") {
			t.Errorf("%s: %s", condition, message)
		}
	}
}

func TestAnExpressionIsBounded(t *testing.T) {
	for expression, want := range map[string]string{
		"all(result, all(result, all(result, true)))":                           "too much work",
		"all(result, !(1 in result))":                                           "too much work",
		"let a = reduce(1..60, [#acc, #acc], 0); a == a":                        "too much work",
		`repeat("a", 90000) matches "a{1000}b"`:                                 "too much work",
		"len(1..1000000000) > 0":                                                "memory budget",
		strings.Repeat("0 < (", 40) + "1" + strings.Repeat(") < 2 ? 1 : 0", 40): "terms",
		strings.Repeat(" ", 1<<17) + "true":                                     "longer than",
	} {
		if _, err := analysis.Evaluate(expression, make([]float64, 10_000)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", expression, err, want)
		}
	}
}
