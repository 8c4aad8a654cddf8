// Package v1alpha1 holds the types of the argoproj.io/v1alpha1 API that
// Outrigger serves: Rollout, AnalysisTemplate, ClusterAnalysisTemplate,
// AnalysisRun, Experiment and RolloutManager.
//
// Three things here are contracts with Argo Rollouts. JSON names are what
// manifests use. Go field names are what plugins see, because they exchange
// these types by gob. And the JSON of []CanaryStep is hashed, so in every type
// that a step can hold, field order and omitempty are fixed too.
//
// Field comments become the text of kubectl explain. After changing anything,
// run "make generate".
//
// +groupName=argoproj.io
// +kubebuilder:object:generate=true
package v1alpha1
