package v1alpha1

// Labels and annotations that Outrigger shares with Argo Rollouts.
const (
	// HashLabel tells one revision's ReplicaSet and pods from another's.
	HashLabel = "rollouts-pod-template-hash"
	// InstanceIDLabel assigns an object to the controller started with that --instance-id.
	InstanceIDLabel = "argo-rollouts.argoproj.io/controller-instance-id"

	// RevisionAnnotation numbers a ReplicaSet. A Rollout carries the number of its current one.
	RevisionAnnotation = "rollout.argoproj.io/revision"
	// RevisionHistoryAnnotation lists the numbers that a ReplicaSet had before, separated by commas.
	RevisionHistoryAnnotation = "rollout.argoproj.io/revision-history"
	// DesiredReplicasAnnotation is the Rollout's spec.replicas when the ReplicaSet was last sized.
	DesiredReplicasAnnotation = "rollout.argoproj.io/desired-replicas"
	// WorkloadGenerationAnnotation is, on a Rollout, the generation of the object that its workloadRef names.
	WorkloadGenerationAnnotation = "rollout.argoproj.io/workload-generation"
	// EphemeralMetadataAnnotation records what was injected into a ReplicaSet's pod template.
	EphemeralMetadataAnnotation = "rollout.argoproj.io/ephemeral-metadata"
	// ScaleDownDeadlineAnnotation is the RFC 3339 time until which a ReplicaSet keeps its pods.
	ScaleDownDeadlineAnnotation = "scale-down-deadline"
	// ManagedByAnnotation names the Rollout that steers a Service's selector.
	ManagedByAnnotation = "argo-rollouts.argoproj.io/managed-by-rollouts"
)

// Annotations of Outrigger's own, on ReplicaSets.
const (
	// KeyPrefix starts every label and annotation that only Outrigger knows.
	KeyPrefix = "outrigger.dev/"
	// RecountAnnotation says that the ReplicaSet's status may not yet show the effect of a write,
	// so its pods are counted directly until the two agree.
	RecountAnnotation = KeyPrefix + "recount"
	// RelabelAnnotation says that the ReplicaSet's pods may still carry earlier ephemeral metadata.
	// Its value is that metadata, as JSON.
	RelabelAnnotation = KeyPrefix + "relabel"
	// PausedAtAnnotation is the index of the pause step that is in force, when the next step is a pause too.
	PausedAtAnnotation = KeyPrefix + "paused-at"
	// ExposureAnnotation is the most traffic that may be reaching the ReplicaSet, as JSON.
	ExposureAnnotation = KeyPrefix + "exposure"
)

// WorkloadUIDAnnotation is, on a Rollout, the UID of the workload that its status is about.
const WorkloadUIDAnnotation = KeyPrefix + "workload-uid"

// CancelledAnnotation is "true" on an AnalysisRun or an Experiment whose spec.terminate the controller
// set. Such a run is not evidence. Without it, spec.terminate is a person's command.
const CancelledAnnotation = KeyPrefix + "cancelled"

// StartAnnotation is on an Experiment that is to get traffic. It is StartAwaitsTraffic until the routes
// are in place, and then the time, in RFC 3339, from which the duration and the analyses may start.
const (
	StartAnnotation    = KeyPrefix + "start"
	StartAwaitsTraffic = "awaiting-traffic"
)

// Conditions of Outrigger's own. Each is present, and True, only while it has something to say.
const (
	// RolloutHeld says why a guarantee keeps the release from going on.
	RolloutHeld RolloutConditionType = "Held"
	// RolloutUnprotected says why spec.disruptionBudget cannot keep a node drain from emptying a side.
	RolloutUnprotected RolloutConditionType = "Unprotected"
	// RolloutUnsupported names the fields that are set but that this release does not act on.
	RolloutUnsupported RolloutConditionType = "Unsupported"
	// RolloutReverted names the Services and routing objects on which the controller's writes keep being undone.
	RolloutReverted RolloutConditionType = "Reverted"
	// RolloutSpecWarning names values that are accepted but are unlikely to do what was meant.
	RolloutSpecWarning RolloutConditionType = "SpecWarning"
)
