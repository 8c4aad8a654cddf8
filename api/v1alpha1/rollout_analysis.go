package v1alpha1

// These types can be part of a step, so their JSON is hashed: see steps.go.

// RolloutAnalysis describes the AnalysisRun that a Rollout creates.
type RolloutAnalysis struct {
	// The templates whose metrics are merged into one run.
	Templates []AnalysisTemplateRef `json:"templates,omitempty"`
	// Values for the arguments that the templates declare.
	Args []AnalysisRunArgument `json:"args,omitempty"`
	// Metrics that are measured but cannot affect the result.
	DryRun []DryRun `json:"dryRun,omitempty"`
	// Metrics that keep another number of measurements than the usual 10.
	MeasurementRetention []MeasurementRetention `json:"measurementRetention,omitempty"`
	// Labels and annotations for the AnalysisRun.
	AnalysisRunMetadata *AnalysisRunMetadata `json:"analysisRunMetadata,omitempty"`
}

// RolloutAnalysisBackground is an analysis that runs alongside a canary's steps.
type RolloutAnalysisBackground struct {
	RolloutAnalysis `json:",inline"`

	// Index, from 0, of the step at which the analysis starts. Default 0.
	StartingStep *int32 `json:"startingStep,omitempty"`
}

// AnalysisTemplateRef names an AnalysisTemplate or a ClusterAnalysisTemplate.
type AnalysisTemplateRef struct {
	// Name of the template.
	// +optional
	TemplateName string `json:"templateName"`
	// Whether templateName is a ClusterAnalysisTemplate. Default false.
	ClusterScope *bool `json:"clusterScope,omitempty"`
}

// AnalysisRunArgument is a value that a Rollout passes to an analysis.
type AnalysisRunArgument struct {
	// Name of an argument that a template declares.
	Name string `json:"name"`
	// A literal value.
	Value string `json:"value,omitempty"`
	// Takes the value from the Rollout when the run is created.
	ValueFrom *ArgumentValueFrom `json:"valueFrom,omitempty"`
}

// ArgumentValueFrom takes an argument from the Rollout. Set one field.
type ArgumentValueFrom struct {
	// The pod-template hash of one version: Stable or Latest.
	PodTemplateHashValue *ValueFromPodTemplateHash `json:"podTemplateHashValue,omitempty"`
	// A field of the Rollout.
	FieldRef *FieldRef `json:"fieldRef,omitempty"`
}

// ValueFromPodTemplateHash names the version whose hash an argument takes.
type ValueFromPodTemplateHash string

// The versions whose hash an argument can take.
const (
	Stable ValueFromPodTemplateHash = "Stable"
	Latest ValueFromPodTemplateHash = "Latest"
)

// FieldRef points at a field of a Rollout.
type FieldRef struct {
	// Path to a single value in the Rollout, such as metadata.labels['region'].
	FieldPath string `json:"fieldPath"`
}

// AnalysisRunMetadata is metadata added to an AnalysisRun.
type AnalysisRunMetadata struct {
	// Labels to add to the run.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to add to the run.
	Annotations map[string]string `json:"annotations,omitempty"`
}
