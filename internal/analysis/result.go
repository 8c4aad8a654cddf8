package analysis

import "github.com/outrigger-cd/outrigger/api/v1alpha1"

// ResultOf returns a metric's result, by the name in the spec, which may hold tags that the status has
// filled in. For a metric that has none yet, only the name is set.
func ResultOf(run *v1alpha1.AnalysisRun, metric string) v1alpha1.MetricResult {
	name := nameOf(&v1alpha1.Metric{Name: metric}, run.Spec.Args)
	if result := resultOf(&run.Status, name); result != nil {
		return *result
	}
	return v1alpha1.MetricResult{Name: name}
}
