package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Experiment runs sets of pods side by side for a limited time and analyses
// them, typically a fresh baseline against a canary.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=exp
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.phase`,description="The experiment's phase"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1,description="Why the experiment is in its phase"
type Experiment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The pods to run, for how long, and what to measure.
	Spec ExperimentSpec `json:"spec"`
	// The state of the pods and the analyses, and the verdict.
	Status ExperimentStatus `json:"status,omitempty"`
}

// ExperimentList is a list of Experiments.
//
// +kubebuilder:object:root=true
type ExperimentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Experiment `json:"items"`
}

// ExperimentSpec says which pods to run, for how long, and what to measure.
type ExperimentSpec struct {
	// The sets of pods to run, one ReplicaSet each.
	Templates []TemplateSpec `json:"templates"`
	// How long to run once all pods are available, such as 20m. Without it the
	// experiment runs until its required analyses finish or it is terminated.
	Duration DurationString `json:"duration,omitempty"`
	// Seconds without progress after which a set of pods fails the experiment. Default 600.
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
	// Stops the experiment. It ends Successful unless something has already gone wrong.
	Terminate bool `json:"terminate,omitempty"`
	// Analyses to start once all pods are available.
	Analyses []ExperimentAnalysisTemplateRef `json:"analyses,omitempty"`
	// Seconds that the experiment keeps its pods after it ends. Default 30.
	ScaleDownDelaySeconds *int32 `json:"scaleDownDelaySeconds,omitempty"`
	// Metrics that are measured but cannot affect the result.
	DryRun []DryRun `json:"dryRun,omitempty"`
	// Metrics that keep another number of measurements than the usual 10.
	MeasurementRetention []MeasurementRetention `json:"measurementRetention,omitempty"`
	// Labels and annotations for the experiment's AnalysisRuns.
	AnalysisRunMetadata AnalysisRunMetadata `json:"analysisRunMetadata,omitempty"`
}

// TemplateSpec is one set of pods in an Experiment.
type TemplateSpec struct {
	// Name of this set, unique in the experiment.
	Name string `json:"name"`
	// Number of pods. Default 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// Seconds that a pod must stay ready before it counts as available. Default 0.
	MinReadySeconds int32 `json:"minReadySeconds,omitempty"`
	// Selects this set's pods. It must match the template's labels.
	Selector *metav1.LabelSelector `json:"selector"`
	// The pod to run, written as in a Deployment (see "kubectl explain deployment.spec.template").
	Template corev1.PodTemplateSpec `json:"template"`
	// Creates a Service for these pods, with every container port. Write {} for the default name.
	Service *TemplateService `json:"service,omitempty"`
}

// TemplateService is the Service in front of one set of an experiment's pods.
type TemplateService struct {
	// Name of the Service. It defaults to the ReplicaSet's.
	Name string `json:"name,omitempty"`
}

// ExperimentAnalysisTemplateRef is one analysis in an Experiment.
type ExperimentAnalysisTemplateRef struct {
	// Name of this analysis, unique in the experiment.
	Name string `json:"name"`
	// Name of the template to run.
	TemplateName string `json:"templateName"`
	// Whether templateName is a ClusterAnalysisTemplate. Default false.
	ClusterScope *bool `json:"clusterScope,omitempty"`
	// Values for the arguments that the template declares. They can use
	// {{templates.NAME.podTemplateHash}}, {{templates.NAME.replicaset.name}},
	// {{experiment.availableAt}} and {{experiment.finishedAt}}.
	Args []Argument `json:"args,omitempty"`
	// Keeps the experiment running, past its duration, until this analysis finishes.
	RequiredForCompletion bool `json:"requiredForCompletion,omitempty"`
}

// ExperimentStatus is the state of an Experiment's pods and analyses.
type ExperimentStatus struct {
	// Pending until all pods are available, then Running, then Successful,
	// Inconclusive, Error or Failed.
	Phase AnalysisPhase `json:"phase,omitempty"`
	// Why the experiment is in its phase.
	Message string `json:"message,omitempty"`
	// The state of each set of pods.
	TemplateStatuses []TemplateStatus `json:"templateStatuses,omitempty"`
	// When all pods were first available. The duration counts from here.
	AvailableAt *metav1.Time `json:"availableAt,omitempty"`
	// Separate aspects of the experiment's state, each with its reason.
	Conditions []ExperimentCondition `json:"conditions,omitempty"`
	// The state of each analysis.
	AnalysisRuns []ExperimentAnalysisRunStatus `json:"analysisRuns,omitempty"`
}

// TemplateStatus is the state of one set of an Experiment's pods.
type TemplateStatus struct {
	// Name of the set in spec.templates.
	Name string `json:"name"`
	// Pods that exist, not counting terminating ones.
	Replicas int32 `json:"replicas"`
	// Pods that run this set's template.
	UpdatedReplicas int32 `json:"updatedReplicas"`
	// Pods that are ready.
	ReadyReplicas int32 `json:"readyReplicas"`
	// Pods that have been ready for minReadySeconds.
	AvailableReplicas int32 `json:"availableReplicas"`
	// How often the ReplicaSet's name was already taken.
	CollisionCount *int32 `json:"collisionCount,omitempty"`
	// Progressing, Running, Successful, Failed or Error.
	Status TemplateStatusCode `json:"status,omitempty"`
	// Why the set has its status.
	Message string `json:"message,omitempty"`
	// When the status or the counts last changed. The progress deadline counts from here.
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	// Name of the Service created for the set.
	ServiceName string `json:"serviceName,omitempty"`
	// Pod-template hash of the set's pods.
	PodTemplateHash string `json:"podTemplateHash,omitempty"`
}

// TemplateStatusCode sums up one set of an Experiment's pods.
type TemplateStatusCode string

// The states of a set of pods. Failed means that its progress deadline passed.
const (
	TemplateStatusProgressing TemplateStatusCode = "Progressing"
	TemplateStatusRunning     TemplateStatusCode = "Running"
	TemplateStatusSuccessful  TemplateStatusCode = "Successful"
	TemplateStatusFailed      TemplateStatusCode = "Failed"
	TemplateStatusError       TemplateStatusCode = "Error"
)

// ExperimentAnalysisRunStatus is an Experiment's record of one of its analyses.
type ExperimentAnalysisRunStatus struct {
	// Name of the analysis in spec.analyses.
	Name string `json:"name"`
	// Name of the AnalysisRun.
	AnalysisRun string `json:"analysisRun"`
	// Phase of the AnalysisRun.
	Phase AnalysisPhase `json:"phase"`
	// Why the run is in that phase.
	Message string `json:"message,omitempty"`
}

// ExperimentCondition is one aspect of an Experiment's state.
type ExperimentCondition struct {
	// The aspect, such as Progressing or InvalidSpec.
	Type ExperimentConditionType `json:"type"`
	// True, False or Unknown.
	Status corev1.ConditionStatus `json:"status"`
	// When the condition was last written.
	LastUpdateTime metav1.Time `json:"lastUpdateTime"`
	// When status last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	// The cause, as one word for programs.
	Reason string `json:"reason"`
	// The cause, as a sentence for people.
	Message string `json:"message"`
}

// ExperimentConditionType names an aspect of an Experiment's state.
type ExperimentConditionType string

// The conditions of an Experiment.
const (
	InvalidExperimentSpec    ExperimentConditionType = "InvalidSpec"
	ExperimentCompleted      ExperimentConditionType = "Completed"
	ExperimentProgressing    ExperimentConditionType = "Progressing"
	ExperimentRunning        ExperimentConditionType = "Running"
	ExperimentReplicaFailure ExperimentConditionType = "ReplicaFailure"
)
