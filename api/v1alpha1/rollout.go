package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Rollout runs a set of identical pods, as a Deployment does, and releases each
// new pod template gradually, as a canary or by blue-green cutover.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=ro
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.HPAReplicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`,description="Pods asked for"
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.replicas`,description="Pods of all revisions"
// +kubebuilder:printcolumn:name="Up-to-date",type=integer,JSONPath=`.status.updatedReplicas`,description="Pods that run the current template"
// +kubebuilder:printcolumn:name="Available",type=integer,JSONPath=`.status.availableReplicas`,description="Pods that have been ready for minReadySeconds"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`,priority=1,description="Healthy, Progressing, Paused or Degraded"
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=`.status.currentStepIndex`,priority=1,description="Canary steps finished"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1,description="Why the Rollout is in its phase"
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The pods to run and how to release changes to them.
	Spec RolloutSpec `json:"spec"`
	// How far the release has come. The promote, abort and retry commands write here too.
	Status RolloutStatus `json:"status,omitempty"`
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rollout `json:"items"`
}

// RolloutSpec says which pods to run and how to release changes to them.
type RolloutSpec struct {
	// Number of pods to run. Default 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// Selects the Rollout's pods. It must match the template's labels and cannot
	// be changed. With workloadRef it defaults to the workload's selector.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the selector of a Rollout is immutable"
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// The pod to run, written as in a Deployment (see "kubectl explain
	// deployment.spec.template"). Any change starts an update. Leave it out when
	// workloadRef is set.
	// +optional
	Template corev1.PodTemplateSpec `json:"template,omitzero"`
	// Takes the pod template from another object in this namespace.
	WorkloadRef *ObjectRef `json:"workloadRef,omitempty"`
	// Seconds that a pod must stay ready before it counts as available. Default 0.
	MinReadySeconds int32 `json:"minReadySeconds,omitempty"`
	// Lets a return to a recent revision skip steps and analysis.
	RollbackWindow *RollbackWindowSpec `json:"rollbackWindow,omitempty"`
	// How a new template replaces the old one. Set exactly one of canary and blueGreen.
	// +optional
	Strategy RolloutStrategy `json:"strategy"`
	// Number of old, empty ReplicaSets kept to roll back to. Default 10.
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
	// Holds the update where it is until cleared.
	Paused bool `json:"paused,omitempty"`
	// Seconds without progress after which the Rollout is Degraded. Time spent in
	// pauses, analysis steps and experiment steps does not count. Default 600.
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
	// Aborts an update that passes its progress deadline. By default it is only reported.
	ProgressDeadlineAbort bool `json:"progressDeadlineAbort,omitempty"`
	// Once this time has come, pods created before it are replaced a few at a
	// time, without a new revision.
	RestartAt *metav1.Time `json:"restartAt,omitempty"`
	// How many finished AnalysisRuns and Experiments to keep.
	Analysis *AnalysisRunStrategy `json:"analysis,omitempty"`
	// When a removed pod stops counting toward replicas + maxSurge:
	// TerminationStarted (the default), as soon as it is told to stop, or
	// TerminationComplete, only once it is gone. Outrigger only.
	PodReplacementPolicy PodReplacementPolicy `json:"podReplacementPolicy,omitempty"`
	// Keeps one PodDisruptionBudget for each serving ReplicaSet, so that a node
	// drain cannot empty the stable or the new version. Outrigger only.
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`
}

// PodReplacementPolicy says whether terminating pods count toward the pod ceiling.
//
// +kubebuilder:validation:Enum=TerminationStarted;TerminationComplete
type PodReplacementPolicy string

// The pod replacement policies. Empty means TerminationStarted.
const (
	TerminationStarted  PodReplacementPolicy = "TerminationStarted"
	TerminationComplete PodReplacementPolicy = "TerminationComplete"
)

// DisruptionBudget limits evictions from each serving ReplicaSet. Set one field.
type DisruptionBudget struct {
	// Pods of each ReplicaSet that may be unavailable through eviction: a number,
	// or a percentage of its size n. Between 1 and n - 1 pods are kept whatever
	// the value; a lone pod can be evicted. Excludes minAvailable.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// Pods of each ReplicaSet that evictions must leave available: a number, or a
	// percentage of its size n. Between 1 and n - 1 pods are kept whatever the
	// value; a lone pod can be evicted. Excludes maxUnavailable.
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`
}

// ObjectRef names the workload that supplies a Rollout's pod template.
type ObjectRef struct {
	// API version of the workload, such as apps/v1.
	APIVersion string `json:"apiVersion,omitempty"`
	// Deployment, ReplicaSet or PodTemplate.
	Kind string `json:"kind,omitempty"`
	// Name of the workload.
	Name string `json:"name,omitempty"`
	// What happens to a referenced Deployment's own pods during the Rollout's
	// first revision: "never" (the default) leaves them, "onsuccess" removes them
	// once the Rollout is Healthy, and "progressively" removes one for each
	// Rollout pod that becomes ready.
	ScaleDown string `json:"scaleDown,omitempty"`
}

// The values of ObjectRef.ScaleDown. Empty means ScaleDownNever.
const (
	ScaleDownNever         = "never"
	ScaleDownOnSuccess     = "onsuccess"
	ScaleDownProgressively = "progressively"
)

// RollbackWindowSpec says which earlier revisions are trusted without steps.
type RollbackWindowSpec struct {
	// How many revisions before the stable one are inside the window.
	Revisions int32 `json:"revisions,omitempty"`
}

// AnalysisRunStrategy bounds the history of finished AnalysisRuns and Experiments.
type AnalysisRunStrategy struct {
	// Successful runs to keep, and separately experiments. Default 5.
	SuccessfulRunHistoryLimit *int32 `json:"successfulRunHistoryLimit,omitempty"`
	// Failed, Error and Inconclusive runs to keep, and separately experiments. Default 5.
	UnsuccessfulRunHistoryLimit *int32 `json:"unsuccessfulRunHistoryLimit,omitempty"`
}
