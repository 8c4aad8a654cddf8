package v1alpha1

import "k8s.io/apimachinery/pkg/util/intstr"

// RolloutStrategy holds exactly one way of releasing.
type RolloutStrategy struct {
	// Starts the new version beside the old one, then moves all traffic at once.
	BlueGreen *BlueGreenStrategy `json:"blueGreen,omitempty"`
	// Moves pods, and traffic with them, to the new version step by step.
	Canary *CanaryStrategy `json:"canary,omitempty"`
}

// BlueGreenStrategy releases by pointing a Service at a complete new set of pods.
type BlueGreenStrategy struct {
	// Service that carries live traffic. Its selector moves to the new version at cutover.
	ActiveService string `json:"activeService"`
	// Service that selects the new version from the start, for testing before cutover.
	PreviewService string `json:"previewService,omitempty"`
	// Pods of the new version to run until it is approved. Default spec.replicas.
	PreviewReplicaCount *int32 `json:"previewReplicaCount,omitempty"`
	// Whether cutover happens without a promote command. Default true.
	AutoPromotionEnabled *bool `json:"autoPromotionEnabled,omitempty"`
	// Seconds to pause before an automatic cutover. Default 0. Ignored when
	// autoPromotionEnabled is false.
	AutoPromotionSeconds int32 `json:"autoPromotionSeconds,omitempty"`
	// Pods that may be unavailable during a restart: a number, or a percentage
	// rounded down. A restart always takes at least one. Default 25%.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// Seconds that the previous version keeps its pods after promotion. Default 30.
	ScaleDownDelaySeconds *int32 `json:"scaleDownDelaySeconds,omitempty"`
	// How many old ReplicaSets may wait out scaleDownDelaySeconds together; older
	// ones go at once. No limit by default.
	ScaleDownDelayRevisionLimit *int32 `json:"scaleDownDelayRevisionLimit,omitempty"`
	// Analysis that must succeed before cutover.
	PrePromotionAnalysis *RolloutAnalysis `json:"prePromotionAnalysis,omitempty"`
	// Keeps new pods off the nodes that run stable pods.
	AntiAffinity *AntiAffinity `json:"antiAffinity,omitempty"`
	// Analysis that runs after cutover. If it fails, traffic goes back to the previous version.
	PostPromotionAnalysis *RolloutAnalysis `json:"postPromotionAnalysis,omitempty"`
	// Labels and annotations that pods carry only while they are the preview.
	PreviewMetadata *PodTemplateMetadata `json:"previewMetadata,omitempty"`
	// Labels and annotations that pods carry only while they are the active version.
	ActiveMetadata *PodTemplateMetadata `json:"activeMetadata,omitempty"`
	// Seconds that an aborted version keeps its pods; 0 keeps them indefinitely. Default 30.
	AbortScaleDownDelaySeconds *int32 `json:"abortScaleDownDelaySeconds,omitempty"`
}

// CanaryStrategy releases by giving the new version a growing share.
type CanaryStrategy struct {
	// Service whose selector is kept on the new version's pods. Most routers need it.
	CanaryService string `json:"canaryService,omitempty"`
	// Service whose selector is kept on the stable version's pods. Most routers need it.
	StableService string `json:"stableService,omitempty"`
	// What to do, in order, before the new version becomes stable. Without steps
	// the pods are replaced as in a Deployment. A first deploy skips them, and
	// editing them starts an update in progress over.
	Steps []CanaryStep `json:"steps,omitempty"`
	// The routers that split traffic. Without one, a weight is approximated by pod counts.
	TrafficRouting *RolloutTrafficRouting `json:"trafficRouting,omitempty"`
	// How far available pods may fall below spec.replicas: a number, or a
	// percentage rounded down. Default 25%. If this and maxSurge both round to 0,
	// it is 1.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// How many pods may exist beyond spec.replicas: a number, or a percentage
	// rounded up. With 0 there are never more than spec.replicas, whatever a
	// weight rounds to. Default 25%. With a router it applies only under
	// enforceMaxSurge.
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`
	// Analysis that runs alongside the steps and aborts the update if it fails.
	Analysis *RolloutAnalysisBackground `json:"analysis,omitempty"`
	// Keeps canary pods off the nodes that run stable pods.
	AntiAffinity *AntiAffinity `json:"antiAffinity,omitempty"`
	// Labels and annotations that pods carry only while they are the canary.
	CanaryMetadata *PodTemplateMetadata `json:"canaryMetadata,omitempty"`
	// Labels and annotations that pods carry only while they are the stable version.
	StableMetadata *PodTemplateMetadata `json:"stableMetadata,omitempty"`
	// Seconds that the previous version keeps its pods after promotion. Needs a
	// router and excludes dynamicStableScale. Default 30.
	ScaleDownDelaySeconds *int32 `json:"scaleDownDelaySeconds,omitempty"`
	// How many old ReplicaSets may wait out scaleDownDelaySeconds together; older
	// ones go at once. No limit by default.
	ScaleDownDelayRevisionLimit *int32 `json:"scaleDownDelayRevisionLimit,omitempty"`
	// With a router, seconds that an aborted canary keeps its pods. Default 30.
	AbortScaleDownDelaySeconds *int32 `json:"abortScaleDownDelaySeconds,omitempty"`
	// Shrinks the stable version as traffic leaves it, which saves pods and slows
	// an abort. Needs a router. By default stable keeps its full size.
	DynamicStableScale bool `json:"dynamicStableScale,omitempty"`
	// Two Services that swap the stable and canary roles at each promotion, so
	// that a serving Service never changes its selector.
	PingPong *PingPongSpec `json:"pingPong,omitempty"`
	// With a router, the fewest pods that a serving version has, capped at
	// spec.replicas. Default 1.
	MinPodsPerReplicaSet *int32 `json:"minPodsPerReplicaSet,omitempty"`
	// How much of the canary must be available for the update to move on. By
	// default all of it.
	ReplicaProgressThreshold *ReplicaProgressThreshold `json:"replicaProgressThreshold,omitempty"`
	// Applies maxSurge to a canary with a router: each weight is reached in
	// increments that fit the surge. Outrigger only.
	EnforceMaxSurge bool `json:"enforceMaxSurge,omitempty"`
	// With a router, seconds between lowering a version's share of traffic and
	// removing its pods. Default 5; 0 is allowed. Outrigger only.
	// +kubebuilder:validation:Minimum=0
	DrainSeconds *int32 `json:"drainSeconds,omitempty"`
}

// ReplicaProgressThreshold is the part of the canary that must be available.
type ReplicaProgressThreshold struct {
	// The unit of value: Percent (of the canary's desired pods) or Pods.
	Type ProgressType `json:"type"`
	// The percentage or number of canary pods that must be available.
	Value int32 `json:"value"`
}

// ProgressType is the unit of a ReplicaProgressThreshold.
type ProgressType string

// The units of a ReplicaProgressThreshold.
const (
	ProgressTypePercentage ProgressType = "Percent"
	ProgressTypePods       ProgressType = "Pods"
)

// PingPongSpec names two Services that take turns at being stable.
type PingPongSpec struct {
	// Service that is stable while status.canary.stablePingPong is "ping".
	PingService string `json:"pingService"`
	// Service that is stable while status.canary.stablePingPong is "pong" or empty.
	PongService string `json:"pongService"`
}

// PingPongType names one Service of a PingPongSpec.
type PingPongType string

// The two Services of a PingPongSpec.
const (
	PPPing PingPongType = "ping"
	PPPong PingPongType = "pong"
)

// AntiAffinity separates new pods from stable ones. Set exactly one field.
type AntiAffinity struct {
	// New pods avoid nodes with stable pods where they can. Excludes the required form.
	PreferredDuringSchedulingIgnoredDuringExecution *PreferredDuringSchedulingIgnoredDuringExecution `json:"preferredDuringSchedulingIgnoredDuringExecution,omitempty"`
	// Set to {} to keep new pods Pending rather than share a node with stable
	// pods. Excludes the preferred form.
	RequiredDuringSchedulingIgnoredDuringExecution *RequiredDuringSchedulingIgnoredDuringExecution `json:"requiredDuringSchedulingIgnoredDuringExecution,omitempty"`
}

// PreferredDuringSchedulingIgnoredDuringExecution makes anti-affinity a preference.
type PreferredDuringSchedulingIgnoredDuringExecution struct {
	// Strength of the preference against the pod's other ones, from 1 to 100.
	Weight int32 `json:"weight"`
}

// RequiredDuringSchedulingIgnoredDuringExecution makes anti-affinity a requirement.
type RequiredDuringSchedulingIgnoredDuringExecution struct{}

// PodTemplateMetadata is metadata added to pods on top of their template's.
type PodTemplateMetadata struct {
	// Labels to add to the pods.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to add to the pods.
	Annotations map[string]string `json:"annotations,omitempty"`
}
