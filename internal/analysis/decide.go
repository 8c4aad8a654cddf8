package analysis

import (
	"errors"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Decide records outcomes in a run's status and says what is due.
func Decide(run *v1alpha1.AnalysisRun, outcomes []Outcome, now time.Time) Plan { return Plan{} }

// Resolve fills in a metric's arguments.
func Resolve(metric *v1alpha1.Metric, args map[string]string) (*v1alpha1.Metric, error) {
	return nil, errors.ErrUnsupported
}

// Judge tests a result against a metric's conditions.
func Judge(metric *v1alpha1.Metric, result any) (phase v1alpha1.AnalysisPhase, message string) {
	return v1alpha1.AnalysisPhaseError, errors.ErrUnsupported.Error()
}

func nameOf(metric *v1alpha1.Metric, _ []v1alpha1.Argument) string { return metric.Name }
