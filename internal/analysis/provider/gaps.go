package provider

import (
	"encoding/json"
	"regexp"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// Hollow is the reading for a result that has its usual shape but lacks some data, such as a row with
// a null. Like an empty result, it can pass only by a successCondition.
func (r *Request) Hollow(result any, lack string) Reading {
	reading := Reading{Result: result, Message: "no data: " + lack}
	if r.Metric.SuccessCondition != "" {
		return reading
	}
	if phase, _ := analysis.Judge(r.Metric, result); phase == v1alpha1.AnalysisPhaseSuccessful {
		value, _ := json.Marshal(result) // Only an infinity fails, and the verdict stands without a value.
		reading.Phase, reading.Value = v1alpha1.AnalysisPhaseInconclusive, string(value)
		reading.Message += ", and only a successCondition can accept that"
	}
	return reading
}

var incomplete = regexp.MustCompile(`(?i)\b(limit(s|ed)?|truncated|partial|incomplete|sampled|timed out)\b`)

// Incomplete reports whether a warning speaks of a result that was cut short. It is for vendors whose
// warnings are free text and often harmless.
func Incomplete(warning string) bool { return incomplete.MatchString(warning) }
