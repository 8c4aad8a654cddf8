package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// AnalysisTemplate says what to measure and which results are acceptable.
// Rollouts and Experiments in its namespace create AnalysisRuns from it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=at
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AnalysisTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The metrics and the arguments that they take.
	Spec AnalysisTemplateSpec `json:"spec"`
}

// AnalysisTemplateList is a list of AnalysisTemplates.
//
// +kubebuilder:object:root=true
type AnalysisTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AnalysisTemplate `json:"items"`
}

// ClusterAnalysisTemplate is an AnalysisTemplate that every namespace can use,
// by referring to it with clusterScope: true.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cat
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterAnalysisTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The metrics and the arguments that they take.
	Spec AnalysisTemplateSpec `json:"spec"`
}

// ClusterAnalysisTemplateList is a list of ClusterAnalysisTemplates.
//
// +kubebuilder:object:root=true
type ClusterAnalysisTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterAnalysisTemplate `json:"items"`
}

// AnalysisTemplateSpec holds metrics and the arguments that they take.
type AnalysisTemplateSpec struct {
	// What to measure. Metrics run in parallel, and the worst result is the run's.
	Metrics []Metric `json:"metrics,omitempty"`
	// Arguments, which any string in a metric can use as {{args.NAME}}. One
	// without a value here must get it from the caller.
	Args []Argument `json:"args,omitempty"`
	// Metrics that are measured but cannot affect the result.
	DryRun []DryRun `json:"dryRun,omitempty"`
	// Metrics that keep another number of measurements than the usual 10.
	MeasurementRetention []MeasurementRetention `json:"measurementRetention,omitempty"`
	// Other templates whose metrics and arguments are merged into this one.
	Templates []AnalysisTemplateRef `json:"templates,omitempty"`
}

// DurationString is a length of time in Go's syntax, such as 30s or 1h30m.
type DurationString string

// Metric is one thing to measure, with its schedule and its limits.
type Metric struct {
	// Name of the metric, unique in the run.
	Name string `json:"name"`
	// Time from the end of one measurement to the next, such as 1m. Without it
	// there is one measurement.
	Interval DurationString `json:"interval,omitempty"`
	// Time from the start of the run to the first measurement. None by default.
	InitialDelay DurationString `json:"initialDelay,omitempty"`
	// Measurements to take, errors not counted. Default 1 without an interval;
	// with one, measuring goes on until the run is stopped.
	Count *intstr.IntOrString `json:"count,omitempty"`
	// Expression over "result" that makes a measurement Successful, such as
	// result[0] >= 0.99. Without a failureCondition, anything else is Failed.
	SuccessCondition string `json:"successCondition,omitempty"`
	// Expression over "result" that makes a measurement Failed. It wins over
	// successCondition; if both are set and neither holds, the measurement is
	// Inconclusive.
	FailureCondition string `json:"failureCondition,omitempty"`
	// Failed measurements tolerated; one more fails the metric. Default 0; -1 means no limit.
	FailureLimit *intstr.IntOrString `json:"failureLimit,omitempty"`
	// Inconclusive measurements tolerated; one more makes the metric Inconclusive. Default 0.
	InconclusiveLimit *intstr.IntOrString `json:"inconclusiveLimit,omitempty"`
	// Errors in a row tolerated; one more ends the metric with Error. Default 4.
	ConsecutiveErrorLimit *intstr.IntOrString `json:"consecutiveErrorLimit,omitempty"`
	// Where measurements come from. Set exactly one provider.
	Provider MetricProvider `json:"provider"`
	// Successes in a row that the metric needs, and that end it early. Default 0, which is off.
	ConsecutiveSuccessLimit *intstr.IntOrString `json:"consecutiveSuccessLimit,omitempty"`
}

// Argument is a named value that metrics can use.
type Argument struct {
	// The NAME in {{args.NAME}}.
	Name string `json:"name"`
	// A literal value. In a template it is a default that the caller may replace.
	Value *string `json:"value,omitempty"`
	// Takes the value from another object.
	ValueFrom *ValueFrom `json:"valueFrom,omitempty"`
}

// ValueFrom takes an argument from another object. Set one field.
type ValueFrom struct {
	// A key of a Secret in the run's namespace. It is read at each measurement
	// and masked in messages.
	SecretKeyRef *SecretKeyRef `json:"secretKeyRef,omitempty"`
	// A field of the Rollout that creates the run.
	FieldRef *FieldRef `json:"fieldRef,omitempty"`
}

// SecretKeyRef points at one value in a Secret.
type SecretKeyRef struct {
	// Name of the Secret.
	Name string `json:"name"`
	// Key in the Secret's data.
	Key string `json:"key"`
}

// DryRun selects metrics that cannot affect a run's result.
type DryRun struct {
	// Unanchored regular expression for metric names. It must match at least one.
	MetricName string `json:"metricName"`
}

// MeasurementRetention sets how many measurements some metrics keep.
type MeasurementRetention struct {
	// Unanchored regular expression for metric names. It must match at least one.
	MetricName string `json:"metricName"`
	// How many of the latest measurements stay in the run's status.
	Limit int32 `json:"limit"`
}
