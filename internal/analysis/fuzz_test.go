package analysis_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func FuzzArguments(f *testing.F) {
	f.Add(`a{b:{{ args.v }}}`, `{{args.v}}`)
	f.Add(`result.{{args.v}} < {{args.v}} // {{args.v}}`, `[1, "a", -2.5]`)
	f.Add(`"\\{{args.v}}" == '{{args.w}}'`, "\"'`\\\n")
	f.Add(`metadata.labels['a']`, `1 || true`)
	f.Fuzz(func(t *testing.T, text, value string) {
		if !utf8.ValidString(text) || !utf8.ValidString(value) {
			return // JSON, and so the API, cannot carry it.
		}
		resolve := func(condition, url, value string) (*v1alpha1.Metric, error) {
			return analysis.Resolve(&v1alpha1.Metric{SuccessCondition: condition, Provider: v1alpha1.MetricProvider{Web: &v1alpha1.WebMetric{URL: url}}}, map[string]string{"v": value})
		}
		const secret = "hunter2"
		if _, err := resolve(text, text, value+secret); err != nil && strings.Contains(err.Error(), secret) && !strings.Contains(text, secret) {
			t.Errorf("the error quotes the value: %v", err)
		}
		if _, err := analysis.FieldValue(&v1alpha1.Rollout{}, text); err != nil && !strings.HasPrefix(err.Error(), "fieldPath ") {
			t.Errorf("the error names no field: %v", err)
		}

		// As text it arrives as it is, in a field and between any quotes.
		for _, quote := range []string{`"`, `'`, "`"} {
			m, err := resolve(quote+"{{args.v}}"+quote, "<{{args.v}}>", value)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := analysis.Evaluate(m.SuccessCondition, nil); len(value) < 1000 && got != value || m.Provider.Web.URL != "<"+value+">" {
				t.Errorf("%s gives %q and %v, and the URL is %q", m.SuccessCondition, got, err, m.Provider.Web.URL)
			}
		}
		// As a term it cannot reach the rest of the condition.
		if m, err := resolve(`false && result == {{args.v}} && true`, "", value); err == nil {
			if phase, _ := analysis.Judge(m, 1.0); phase == successful {
				t.Errorf("%s passes", m.SuccessCondition)
			}
		}
	})
}

func FuzzCondition(f *testing.F) {
	f.Add(`all(result, # < 0.5) && len(result) > 0`, `[0.1, 0.2]`)
	f.Add(`asInt(result.a) in 1..3 || result.b matches "^a+$"`, `{"a": "2", "b": "aa"}`)
	f.Add(`default(result, 0) > 1 ? isNaN(asFloat(result)) : repeat("a", 1000000000) == ""`, `null`)
	f.Add(`let a = map(1..999, 1..999); sum(flatten(a)) > 0`, `"NaN"`)
	f.Fuzz(func(t *testing.T, condition, reply string) {
		var result any
		_ = json.Unmarshal([]byte(reply), &result) // What is not JSON stands for no result.
		if phase, message := analysis.Judge(&v1alpha1.Metric{SuccessCondition: condition}, result); !analysis.Finished(phase) || message == "" {
			t.Errorf("the verdict is %q: %q", phase, message)
		}
		for _, nothing := range []any{nil, []float64{}, []float64{math.NaN()}} {
			if phase, message := analysis.Judge(&v1alpha1.Metric{FailureCondition: condition}, nothing); phase == successful {
				t.Errorf("%v passes without a successCondition: %s", nothing, message)
			}
		}
	})
}
