package analysis

import (
	"fmt"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Lacks returns the evidence that a background run still owes before a release may be promoted, in
// words that follow "waiting for". It is empty when nothing is owed.
func Lacks(run *v1alpha1.AnalysisRun) string {
	switch phase := run.Status.Phase; {
	case Cancelled(run):
		return fmt.Sprintf("a run to replace AnalysisRun %s, which was cancelled", run.Name)
	case phase == v1alpha1.AnalysisPhaseSuccessful:
		return ""
	case Finished(phase):
		return fmt.Sprintf("a run to replace AnalysisRun %s, which ended %s", run.Name, phase)
	case phase == "" || phase == v1alpha1.AnalysisPhasePending || len(run.Spec.Metrics) == 0:
		return fmt.Sprintf("AnalysisRun %s to start", run.Name)
	}
	isDryRun := dryRuns(&run.Spec)
	for i := range run.Spec.Metrics {
		name := nameOf(&run.Spec.Metrics[i], run.Spec.Args)
		result := resultOf(&run.Status, name)
		switch {
		case isDryRun(name):
		case result != nil && severity(result.Phase) > severity(v1alpha1.AnalysisPhaseSuccessful):
			return fmt.Sprintf("AnalysisRun %s to end, since its metric %q is %s", run.Name, name, result.Phase)
		case result == nil || result.Successful <= 0 && result.Phase != v1alpha1.AnalysisPhaseSuccessful:
			return fmt.Sprintf("a successful measurement of metric %q in AnalysisRun %s", name, run.Name)
		}
	}
	return ""
}

func resultOf(status *v1alpha1.AnalysisRunStatus, metric string) *v1alpha1.MetricResult {
	for i := range status.MetricResults {
		if status.MetricResults[i].Name == metric {
			return &status.MetricResults[i]
		}
	}
	return nil
}
