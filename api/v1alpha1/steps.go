package v1alpha1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The JSON of these types is hashed into status.currentStepHash, and a changed
// hash restarts an update. Keep field order and tags as they are.

// CanaryStep is one action of a canary. Set one field.
type CanaryStep struct {
	// The canary's share of traffic, from 0 to 100 (or maxTrafficWeight). Without
	// a router it is the closest split of pods that maxSurge allows.
	SetWeight *int32 `json:"setWeight,omitempty"`
	// Waits for a time or, when written as {}, for a promote command.
	Pause *RolloutPause `json:"pause,omitempty"`
	// Runs an Experiment and waits for it to succeed.
	Experiment *RolloutExperimentStep `json:"experiment,omitempty"`
	// Runs an analysis and waits for it to succeed. A failure aborts the update,
	// and an inconclusive result pauses it.
	Analysis *RolloutAnalysis `json:"analysis,omitempty"`
	// Sizes the canary apart from its traffic, from this step on. Needs a router.
	SetCanaryScale *SetCanaryScale `json:"setCanaryScale,omitempty"`
	// Sends requests with certain headers to the canary, whatever the weight.
	SetHeaderRoute *SetHeaderRoute `json:"setHeaderRoute,omitempty"`
	// Copies requests to the canary and discards its responses.
	SetMirrorRoute *SetMirrorRoute `json:"setMirrorRoute,omitempty"`
	// Runs a step plugin and waits for it to finish.
	Plugin *PluginStep `json:"plugin,omitempty"`
}

// RolloutPause is a step that waits.
type RolloutPause struct {
	// How long to wait: a number of seconds, or a duration such as 90s or 1h30m.
	// Without it the pause lasts until a promote command.
	Duration *intstr.IntOrString `json:"duration,omitempty"`
}

// SetCanaryScale sizes the canary apart from its share of traffic.
type SetCanaryScale struct {
	// Sizes the canary as setWeight would at this weight.
	Weight *int32 `json:"weight,omitempty"`
	// Sizes the canary to exactly this many pods.
	Replicas *int32 `json:"replicas,omitempty"`
	// Ends an earlier setCanaryScale, so that size follows traffic again.
	MatchTrafficWeight bool `json:"matchTrafficWeight,omitempty"`
	// The fewest pods that weight may come to, capped at spec.replicas. Outrigger only.
	// +kubebuilder:validation:Minimum=0
	MinReplicas *int32 `json:"minReplicas,omitempty"`
}

// SetHeaderRoute routes requests to the canary by their headers.
type SetHeaderRoute struct {
	// Name of the route. It must be listed in trafficRouting.managedRoutes.
	Name string `json:"name,omitempty"`
	// The headers to look for. Leave it out to remove the route.
	Match []HeaderRoutingMatch `json:"match,omitempty"`
}

// HeaderRoutingMatch tests one request header.
type HeaderRoutingMatch struct {
	// Name of the request header.
	HeaderName string `json:"headerName"`
	// The test for its value. Set exactly one of exact, prefix and regex.
	HeaderValue *StringMatch `json:"headerValue"`
}

// SetMirrorRoute copies requests to the canary.
type SetMirrorRoute struct {
	// Name of the route. It must be listed in trafficRouting.managedRoutes.
	Name string `json:"name"`
	// The requests to copy: those that pass every test of any one entry. Leave it
	// out to remove the route.
	Match []RouteMatch `json:"match,omitempty"`
	// Percentage of matching requests to copy. Default 100.
	Percentage *int32 `json:"percentage,omitempty"`
}

// RouteMatch selects the requests that pass all of its tests.
type RouteMatch struct {
	// The test for the HTTP method.
	Method *StringMatch `json:"method,omitempty"`
	// The test for the URL path.
	Path *StringMatch `json:"path,omitempty"`
	// Tests for headers, by header name.
	Headers map[string]StringMatch `json:"headers,omitempty"`
}

// StringMatch tests a string. Set exactly one field.
type StringMatch struct {
	// Matches this value only.
	Exact string `json:"exact,omitempty"`
	// Matches values that start with this.
	Prefix string `json:"prefix,omitempty"`
	// Matches by regular expression, in the router's own dialect.
	Regex string `json:"regex,omitempty"`
}

// PluginStep hands a step to a plugin.
type PluginStep struct {
	// Name of the plugin, as listed under stepPlugins in the controller's ConfigMap.
	Name string `json:"name"`
	// Settings passed to the plugin as they are.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Config json.RawMessage `json:"config,omitempty"`
}

// RolloutExperimentStep describes the Experiment that a step creates.
type RolloutExperimentStep struct {
	// The sets of pods to run, each a copy of the stable or the canary version.
	Templates []RolloutExperimentTemplate `json:"templates"`
	// How long to run once all pods are available, such as 20m. Without it the
	// experiment runs until its required analyses finish or it is terminated.
	Duration DurationString `json:"duration,omitempty"`
	// Analyses to start once all pods are available.
	Analyses []RolloutExperimentStepAnalysisTemplateRef `json:"analyses,omitempty"`
	// Metrics that are measured but cannot affect the result.
	DryRun []DryRun `json:"dryRun,omitempty"`
	// Labels and annotations for the experiment's AnalysisRuns.
	AnalysisRunMetadata AnalysisRunMetadata `json:"analysisRunMetadata,omitempty"`
	// Seconds that the experiment keeps its pods after it ends. Default 30.
	ScaleDownDelaySeconds *int32 `json:"scaleDownDelaySeconds,omitempty"`
}

// RolloutExperimentTemplate is one set of pods in an experiment step.
type RolloutExperimentTemplate struct {
	// Name of this set, unique in the experiment.
	Name string `json:"name"`
	// The version to copy: stable or canary.
	SpecRef ReplicaSetSpecRef `json:"specRef"`
	// Number of pods. Default 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// Labels and annotations to add to these pods.
	Metadata PodTemplateMetadata `json:"metadata,omitempty"`
	// Selector for this set's ReplicaSet. It defaults to that of the version copied.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Share of traffic for these pods, taken from stable's. Needs ALB, Istio, SMI
	// or a router plugin. None by default.
	Weight *int32 `json:"weight,omitempty"`
	// Creates a Service for these pods. A weight creates one too.
	Service *TemplateService `json:"service,omitempty"`
}

// ReplicaSetSpecRef names the version that an experiment copies.
type ReplicaSetSpecRef string

// The versions that an experiment can copy.
const (
	CanarySpecRef ReplicaSetSpecRef = "canary"
	StableSpecRef ReplicaSetSpecRef = "stable"
)

// RolloutExperimentStepAnalysisTemplateRef is one analysis in an experiment step.
type RolloutExperimentStepAnalysisTemplateRef struct {
	// Name of this analysis, unique in the experiment.
	Name string `json:"name"`
	// Name of the template to run.
	TemplateName string `json:"templateName"`
	// Whether templateName is a ClusterAnalysisTemplate. Default false.
	ClusterScope *bool `json:"clusterScope,omitempty"`
	// Values for the arguments that the template declares.
	Args []AnalysisRunArgument `json:"args,omitempty"`
	// Keeps the experiment running, past its duration, until this analysis finishes.
	RequiredForCompletion bool `json:"requiredForCompletion,omitempty"`
}
