package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnalysisRun takes measurements and reaches a verdict. Rollouts and Experiments
// create them from templates; one can also be created directly.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=ar
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.phase`,description="The run's phase"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1,description="Why the run is in its phase"
type AnalysisRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to measure.
	Spec AnalysisRunSpec `json:"spec"`
	// The measurements so far and the verdict.
	// +optional
	Status AnalysisRunStatus `json:"status,omitzero"`
}

// AnalysisRunList is a list of AnalysisRuns.
//
// +kubebuilder:object:root=true
type AnalysisRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AnalysisRun `json:"items"`
}

// AnalysisRunSpec says what a run measures.
type AnalysisRunSpec struct {
	// What to measure. Metrics run in parallel, and the worst result is the run's.
	Metrics []Metric `json:"metrics"`
	// Arguments, which any string in a metric can use as {{args.NAME}}.
	Args []Argument `json:"args,omitempty"`
	// Stops the run. It ends Successful unless a metric is already worse.
	Terminate bool `json:"terminate,omitempty"`
	// Metrics that are measured but cannot affect the result.
	DryRun []DryRun `json:"dryRun,omitempty"`
	// Metrics that keep another number of measurements than the usual 10.
	MeasurementRetention []MeasurementRetention `json:"measurementRetention,omitempty"`
	// Deletes the run some time after it ends.
	TTLStrategy *TTLStrategy `json:"ttlStrategy,omitempty"`
}

// TTLStrategy says how long a finished run is kept.
type TTLStrategy struct {
	// Seconds to keep a finished run to which neither other field applies.
	SecondsAfterCompletion *int32 `json:"secondsAfterCompletion,omitempty"`
	// Seconds to keep a Failed run.
	SecondsAfterFailure *int32 `json:"secondsAfterFailure,omitempty"`
	// Seconds to keep a Successful run.
	SecondsAfterSuccess *int32 `json:"secondsAfterSuccess,omitempty"`
}

// AnalysisPhase is the state of a measurement, a metric, a run or an experiment.
type AnalysisPhase string

// The two unfinished phases, then the verdicts from best to worst.
const (
	AnalysisPhasePending      AnalysisPhase = "Pending"
	AnalysisPhaseRunning      AnalysisPhase = "Running"
	AnalysisPhaseSuccessful   AnalysisPhase = "Successful"
	AnalysisPhaseInconclusive AnalysisPhase = "Inconclusive"
	AnalysisPhaseError        AnalysisPhase = "Error"
	AnalysisPhaseFailed       AnalysisPhase = "Failed"
)

// AnalysisRunStatus holds a run's measurements and its verdict.
type AnalysisRunStatus struct {
	// Pending or Running, then Successful, Inconclusive, Error or Failed.
	Phase AnalysisPhase `json:"phase"`
	// Why the run is in its phase.
	Message string `json:"message,omitempty"`
	// The state of each metric that has started.
	MetricResults []MetricResult `json:"metricResults,omitempty"`
	// When the run began. Initial delays count from here.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// Tally of the metrics that decide the result.
	RunSummary RunSummary `json:"runSummary,omitempty"`
	// Tally of the dry-run metrics.
	DryRunSummary *RunSummary `json:"dryRunSummary,omitempty"`
	// When the run ended. The ttlStrategy counts from here.
	CompletedAt *metav1.Time `json:"completedAt,omitempty"`
}

// RunSummary counts metrics by their verdict.
type RunSummary struct {
	// All metrics, finished or not.
	Count int32 `json:"count,omitempty"`
	// Metrics that ended Successful.
	Successful int32 `json:"successful,omitempty"`
	// Metrics that ended Failed.
	Failed int32 `json:"failed,omitempty"`
	// Metrics that ended Inconclusive.
	Inconclusive int32 `json:"inconclusive,omitempty"`
	// Metrics that ended with Error.
	Error int32 `json:"error,omitempty"`
}

// MetricResult is the state of one metric. Its counters include measurements
// that are no longer listed.
type MetricResult struct {
	// Name of the metric.
	Name string `json:"name"`
	// Pending or Running, then Successful, Inconclusive, Error or Failed.
	Phase AnalysisPhase `json:"phase"`
	// The latest measurements, oldest first.
	Measurements []Measurement `json:"measurements,omitempty"`
	// Why the metric is in its phase.
	Message string `json:"message,omitempty"`
	// Measurements finished, errors not counted.
	Count int32 `json:"count,omitempty"`
	// Measurements that were Successful.
	Successful int32 `json:"successful,omitempty"`
	// Measurements that were Failed.
	Failed int32 `json:"failed,omitempty"`
	// Measurements that were Inconclusive.
	Inconclusive int32 `json:"inconclusive,omitempty"`
	// Measurements that could not be taken or evaluated.
	Error int32 `json:"error,omitempty"`
	// Errors since the last measurement that was not one.
	ConsecutiveError int32 `json:"consecutiveError,omitempty"`
	// True if this metric cannot affect the run's result.
	DryRun bool `json:"dryRun,omitempty"`
	// Details from the provider, such as the query with its arguments filled in.
	Metadata map[string]string `json:"metadata,omitempty"`
	// Successes since the last measurement that was not one.
	ConsecutiveSuccess int32 `json:"consecutiveSuccess,omitempty"`
}

// Measurement is one reading of a metric.
type Measurement struct {
	// Pending or Running, then Successful, Inconclusive, Error or Failed.
	Phase AnalysisPhase `json:"phase"`
	// Why the measurement is in its phase; for Error, what went wrong.
	Message string `json:"message,omitempty"`
	// When the measurement began.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// When the measurement ended. The metric's interval counts from here.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// The result that the conditions were tested on, as text.
	Value string `json:"value,omitempty"`
	// What the provider needs to follow this measurement, such as a Job's name.
	Metadata map[string]string `json:"metadata,omitempty"`
	// When an unfinished measurement is next checked.
	ResumeAt *metav1.Time `json:"resumeAt,omitempty"`
}
