package kayenta

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// status is the state of a judgement. A failed one is complete too.
type status struct {
	Complete  *bool
	Status    string
	Exception json.RawMessage
	Result    struct {
		JudgeResult struct {
			Score struct {
				Score                *float64
				ClassificationReason string
			}
			Results []comparison
		}
	}
}

// comparison is the judge's finding on one metric of the canary configuration.
type comparison struct{ Classification string }

func (c comparison) hasData() bool {
	return !slices.Contains([]string{"Nodata", "NodataFailMetric", "Error"}, c.Classification)
}

func (s *status) verdict(r *provider.Request, threshold v1alpha1.KayentaThreshold) (provider.Reading, error) {
	judged := s.Result.JudgeResult
	if s.Status != "succeeded" {
		return provider.Reading{}, fmt.Errorf("the judgement ended as %q: %s", s.Status, r.Quote(s.Exception))
	}
	if judged.Score.Score == nil {
		return provider.Reading{}, errors.New("the judgement has no score")
	}
	score := *judged.Score.Score
	reading := provider.Reading{Value: strconv.FormatFloat(score, 'f', -1, 64)}
	var reason string
	switch {
	case score >= float64(threshold.Pass) && !slices.ContainsFunc(judged.Results, comparison.hasData):
		reading.Phase, reason = v1alpha1.AnalysisPhaseInconclusive, "rests on no data"
	case score >= float64(threshold.Pass):
		reading.Phase, reason = v1alpha1.AnalysisPhaseSuccessful, fmt.Sprintf("reaches threshold.pass (%d)", threshold.Pass)
	case score >= float64(threshold.Marginal):
		reading.Phase, reason = v1alpha1.AnalysisPhaseInconclusive, fmt.Sprintf("is below threshold.pass (%d)", threshold.Pass)
	default:
		reading.Phase, reason = v1alpha1.AnalysisPhaseFailed, fmt.Sprintf("is below threshold.marginal (%d)", threshold.Marginal)
	}
	reading.Message = fmt.Sprintf("the score %s %s", reading.Value, reason)
	if why := judged.Score.ClassificationReason; why != "" {
		reading.Message += ": " + why
	}
	if r.Metric.SuccessCondition != "" || r.Metric.FailureCondition != "" {
		reading.Message += "; the metric's conditions do not apply to Kayenta"
	}
	return reading, nil
}
