package v1alpha1

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RolloutStatus is how far a release has come. It also carries users' commands.
type RolloutStatus struct {
	// Set, by a person or by the controller, to stop the update and return to the
	// stable version. Clear it to retry.
	Abort bool `json:"abort,omitempty"`
	// Why the controller has paused. Clear the list to resume.
	PauseConditions []PauseCondition `json:"pauseConditions,omitempty"`
	// True from when the controller pauses until it has acted on the resume.
	ControllerPause bool `json:"controllerPause,omitempty"`
	// When the controller acted on the abort.
	AbortedAt *metav1.Time `json:"abortedAt,omitempty"`
	// Pod-template hash of the newest version.
	CurrentPodHash string `json:"currentPodHash,omitempty"`
	// Hash of the canary steps that currentStepIndex refers to.
	CurrentStepHash string `json:"currentStepHash,omitempty"`
	// Pods of all revisions, not counting terminating ones.
	Replicas int32 `json:"replicas,omitempty"`
	// Pods of the newest version.
	UpdatedReplicas int32 `json:"updatedReplicas,omitempty"`
	// Ready pods: of all revisions for a canary, of the active one for blue-green.
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// Pods ready for at least minReadySeconds: of all revisions for a canary, of
	// the active one for blue-green.
	AvailableReplicas int32 `json:"availableReplicas,omitempty"`
	// Index, from 0, of the canary step in progress. It equals the number of
	// steps once all are done, and is absent without steps.
	CurrentStepIndex *int32 `json:"currentStepIndex,omitempty"`
	// How often a new ReplicaSet's name was already taken. It is mixed into the next hash.
	CollisionCount *int32 `json:"collisionCount,omitempty"`
	// The metadata.generation that this status describes, in decimal.
	ObservedGeneration string `json:"observedGeneration,omitempty"`
	// Separate aspects of the Rollout's state, each with its reason.
	Conditions []RolloutCondition `json:"conditions,omitempty"`
	// State of the canary strategy.
	Canary CanaryStatus `json:"canary,omitempty"`
	// State of the blue-green strategy.
	BlueGreen BlueGreenStatus `json:"blueGreen,omitempty"`
	// The pod count that autoscalers read through the scale subresource.
	HPAReplicas int32 `json:"HPAReplicas,omitempty"`
	// The label selector that autoscalers read through the scale subresource.
	Selector string `json:"selector,omitempty"`
	// Pod-template hash of the last version to be fully promoted.
	StableRS string `json:"stableRS,omitempty"`
	// The spec.restartAt of the last restart to finish.
	RestartedAt *metav1.Time `json:"restartedAt,omitempty"`
	// Set to skip the remaining steps, pauses and analysis. The controller clears it.
	PromoteFull bool `json:"promoteFull,omitempty"`
	// Healthy, Progressing, Paused or Degraded. Trust it only when
	// observedGeneration equals metadata.generation.
	Phase RolloutPhase `json:"phase,omitempty"`
	// Why the Rollout is in its phase.
	Message string `json:"message,omitempty"`
	// The generation of the workloadRef object that this status describes, in decimal.
	WorkloadObservedGeneration string `json:"workloadObservedGeneration,omitempty"`
	// The AWS resources behind the ALB Ingress, when target groups are verified.
	ALB *ALBStatus `json:"alb,omitempty"`
	// The AWS resources behind each ALB Ingress, when target groups are verified.
	ALBs []ALBStatus `json:"albs,omitempty"`
	// Timing and outcome of the latest update.
	Duration *RolloutDurationStatus `json:"duration,omitempty"`
}

// RolloutPhase sums up a Rollout in one word. Argo CD shows it as the health, so
// the set cannot grow.
type RolloutPhase string

// The phases of a Rollout.
const (
	RolloutPhaseHealthy     RolloutPhase = "Healthy"
	RolloutPhaseDegraded    RolloutPhase = "Degraded"
	RolloutPhaseProgressing RolloutPhase = "Progressing"
	RolloutPhasePaused      RolloutPhase = "Paused"
)

// PauseCondition is one reason for which the controller has paused.
type PauseCondition struct {
	// CanaryPauseStep, BlueGreenPause, InconclusiveAnalysisRun or InconclusiveExperiment.
	Reason PauseReason `json:"reason"`
	// When the pause began. A timed pause counts from here.
	StartTime metav1.Time `json:"startTime"`
}

// PauseReason says why the controller has paused.
type PauseReason string

// The reasons for which the controller pauses.
const (
	PauseReasonCanaryPauseStep        PauseReason = "CanaryPauseStep"
	PauseReasonBlueGreenPause         PauseReason = "BlueGreenPause"
	PauseReasonInconclusiveAnalysis   PauseReason = "InconclusiveAnalysisRun"
	PauseReasonInconclusiveExperiment PauseReason = "InconclusiveExperiment"
)

// RolloutCondition is one aspect of a Rollout's state.
type RolloutCondition struct {
	// Available, Progressing, Healthy, Completed, Paused, InvalidSpec or ReplicaFailure; or one of
	// Outrigger's own: Held, Unprotected, Unsupported, Reverted or SpecWarning.
	Type RolloutConditionType `json:"type"`
	// True, False or Unknown.
	Status corev1.ConditionStatus `json:"status"`
	// When the condition was last written. The progress deadline counts from
	// that of Progressing.
	LastUpdateTime metav1.Time `json:"lastUpdateTime"`
	// When status last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	// The cause, as one word for programs.
	Reason string `json:"reason"`
	// The cause, as a sentence for people.
	Message string `json:"message"`
}

// RolloutConditionType names an aspect of a Rollout's state.
type RolloutConditionType string

const (
	// InvalidSpec is present while the spec cannot be acted on.
	InvalidSpec RolloutConditionType = "InvalidSpec"
	// RolloutAvailable is true while spec.replicas pods are available and not being scaled away.
	RolloutAvailable RolloutConditionType = "Available"
	// RolloutProgressing is false once an update is aborted, times out or cannot create its ReplicaSet.
	RolloutProgressing RolloutConditionType = "Progressing"
	// RolloutReplicaFailure is present while a ReplicaSet cannot create or delete pods.
	RolloutReplicaFailure RolloutConditionType = "ReplicaFailure"
	// RolloutPaused is true while a person or the controller holds the update.
	RolloutPaused RolloutConditionType = "Paused"
	// RolloutCompleted is true while the newest version is the stable one.
	RolloutCompleted RolloutConditionType = "Completed"
	// RolloutHealthy is true while the update is over and all pods are available.
	RolloutHealthy RolloutConditionType = "Healthy"
)

// CanaryStatus is the state of the canary strategy.
type CanaryStatus struct {
	// The AnalysisRun of the current step.
	CurrentStepAnalysisRunStatus *RolloutAnalysisRunStatus `json:"currentStepAnalysisRunStatus,omitempty"`
	// The AnalysisRun that runs alongside the steps.
	CurrentBackgroundAnalysisRunStatus *RolloutAnalysisRunStatus `json:"currentBackgroundAnalysisRunStatus,omitempty"`
	// Name of the Experiment of the current step.
	CurrentExperiment string `json:"currentExperiment,omitempty"`
	// The split last sent to the routers. Absent without a router.
	Weights *TrafficWeights `json:"weights,omitempty"`
	// Which pingPong Service is stable: ping or pong. Empty means pong.
	StablePingPong PingPongType `json:"stablePingPong,omitempty"`
	// What step plugins have done in this update.
	StepPluginStatuses []StepPluginStatus `json:"stepPluginStatuses,omitempty"`
}

// BlueGreenStatus is the state of the blue-green strategy.
type BlueGreenStatus struct {
	// Pod-template hash that the preview Service selects.
	PreviewSelector string `json:"previewSelector,omitempty"`
	// Pod-template hash that the active Service selects.
	ActiveSelector string `json:"activeSelector,omitempty"`
	// True once the preview is approved and may grow from previewReplicaCount to full size.
	ScaleUpPreviewCheckPoint bool `json:"scaleUpPreviewCheckPoint,omitempty"`
	// The AnalysisRun that gates the cutover.
	PrePromotionAnalysisRunStatus *RolloutAnalysisRunStatus `json:"prePromotionAnalysisRunStatus,omitempty"`
	// The AnalysisRun that follows the cutover.
	PostPromotionAnalysisRunStatus *RolloutAnalysisRunStatus `json:"postPromotionAnalysisRunStatus,omitempty"`
}

// RolloutAnalysisRunStatus is a Rollout's record of one of its AnalysisRuns.
type RolloutAnalysisRunStatus struct {
	// Name of the AnalysisRun.
	Name string `json:"name"`
	// Phase of the AnalysisRun.
	Status AnalysisPhase `json:"status"`
	// Why the run is in that phase.
	Message string `json:"message,omitempty"`
}

// TrafficWeights is a split of traffic between versions.
type TrafficWeights struct {
	// The canary's share.
	Canary WeightDestination `json:"canary"`
	// The stable version's share.
	Stable WeightDestination `json:"stable"`
	// The shares of an experiment's pods.
	Additional []WeightDestination `json:"additional,omitempty"`
	// Whether the router has confirmed the split. Absent if it gives no confirmation.
	Verified *bool `json:"verified,omitempty"`
}

// WeightDestination is one version's share of traffic.
type WeightDestination struct {
	// The share, out of 100 or maxTrafficWeight.
	Weight int32 `json:"weight"`
	// The Service that receives it.
	ServiceName string `json:"serviceName,omitempty"`
	// Pod-template hash of the pods that receive it.
	PodTemplateHash string `json:"podTemplateHash,omitempty"`
}

// StepPluginStatus records one operation of a step plugin.
type StepPluginStatus struct {
	// Index, from 0, of the step.
	Index int32 `json:"index"`
	// Name of the plugin.
	Name string `json:"name"`
	// Running, Successful, Failed or Error.
	Phase StepPluginPhase `json:"phase,omitempty"`
	// The plugin's explanation of the phase.
	Message string `json:"message,omitempty"`
	// When the operation was first called.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// When the operation was last called.
	UpdatedAt *metav1.Time `json:"updatedAt,omitempty"`
	// When the operation ended.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// How long after updatedAt the plugin is called again.
	Backoff DurationString `json:"backoff,omitempty"`
	// How often the operation has been called.
	Executions int32 `json:"executions,omitempty"`
	// True if the step was skipped because the plugin is switched off.
	Disabled bool `json:"disabled,omitempty"`
	// Run, Terminate or Abort.
	Operation StepPluginOperation `json:"operation"`
	// The plugin's own state, handed back to it on the next call.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Status json.RawMessage `json:"status,omitempty"`
}

// StepPluginPhase is the state of a step plugin's operation.
type StepPluginPhase string

// The states of a step plugin's operation.
const (
	StepPluginPhaseRunning    StepPluginPhase = "Running"
	StepPluginPhaseSuccessful StepPluginPhase = "Successful"
	StepPluginPhaseFailed     StepPluginPhase = "Failed"
	StepPluginPhaseError      StepPluginPhase = "Error"
)

// StepPluginOperation is what a step plugin was asked to do.
type StepPluginOperation string

// The operations of a step plugin.
const (
	StepPluginOperationRun       StepPluginOperation = "Run"
	StepPluginOperationTerminate StepPluginOperation = "Terminate"
	StepPluginOperationAbort     StepPluginOperation = "Abort"
)

// ALBStatus names the AWS resources behind one Ingress.
type ALBStatus struct {
	// The load balancer that serves the Ingress.
	LoadBalancer AwsResourceRef `json:"loadBalancer,omitempty"`
	// The target group of the canary Service.
	CanaryTargetGroup AwsResourceRef `json:"canaryTargetGroup,omitempty"`
	// The target group of the stable Service.
	StableTargetGroup AwsResourceRef `json:"stableTargetGroup,omitempty"`
	// Name of the Ingress.
	Ingress string `json:"ingress,omitempty"`
}

// AwsResourceRef identifies a load balancer or a target group.
type AwsResourceRef struct {
	// The resource's short name.
	Name string `json:"name"`
	// The resource's Amazon Resource Name.
	ARN string `json:"arn"`
	// The name with its ID, as CloudWatch dimensions use it.
	FullName string `json:"fullName,omitempty"`
}

// RolloutDurationStatus is the timing and outcome of one update.
type RolloutDurationStatus struct {
	// When the update began.
	RolloutStartedAt *metav1.Time `json:"rolloutStartedAt,omitempty"`
	// When the update ended. Absent while it runs.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// When the current wait for a person began. Absent when there is none.
	ManualPauseStartedAt *metav1.Time `json:"manualPauseStartedAt,omitempty"`
	// Seconds spent in earlier waits for a person during this update.
	TotalManualPauseDurationSeconds *int64 `json:"totalManualPauseDurationSeconds,omitempty"`
	// Promoted, FastPromoted, Aborted, Superseded, RolledBack or FastRolledBack.
	CompletionStatus *CompletionStatus `json:"completionStatus,omitempty"`
}

// CompletionStatus is how an update ended.
type CompletionStatus string

// The ways in which an update ends. The fast ones skipped steps.
const (
	CompletionStatusPromoted       CompletionStatus = "Promoted"
	CompletionStatusFastPromoted   CompletionStatus = "FastPromoted"
	CompletionStatusAborted        CompletionStatus = "Aborted"
	CompletionStatusSuperseded     CompletionStatus = "Superseded"
	CompletionStatusRolledBack     CompletionStatus = "RolledBack"
	CompletionStatusFastRolledBack CompletionStatus = "FastRolledBack"
)
