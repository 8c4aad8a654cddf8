package rollout

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
)

// Snapshot is everything that a decision about one Rollout may depend on. Decide never changes it,
// so its objects may be shared with a cache.
type Snapshot struct {
	Rollout *v1alpha1.Rollout
	// Undecodable is why the Rollout's spec could not be read. Only its metadata and status are set then.
	Undecodable error
	// Workload is set by TakeWorkload. WorkloadError is a lasting reason why the one that is named cannot be used.
	Workload      *Workload
	WorkloadError error
	// Reverts are only reported.
	Reverts []Revert
	// CountsHeldSince is the last Plan's, unless that was lost.
	CountsHeldSince time.Time

	// ReplicaSets carry the hash label, and the Rollout either controls them or selects them.
	// Unless Live is set, their pod specs may be cut down to the affinity.
	ReplicaSets []*appsv1.ReplicaSet
	// Services are those that ServiceNames lists and those that are marked as managed by the Rollout.
	// Only their metadata and selectors are read.
	Services []*corev1.Service
	// Routers has one entry for each routing object that the Rollout names.
	Routers []router.Router
	// RouterError is why they could not all be read, with the field that names the object at fault.
	RouterError error
	// Answers are the plugins'. Router plugins are not among Routers, since nothing is read for them.
	Answers Answers
	// VerifyTargetGroups makes AWS the one to confirm weights and switches. Findings are its answers to Plan.Checks, by key.
	VerifyTargetGroups bool
	Findings           map[string]alb.Finding
	// Budgets are those that the Rollout controls and, if it has spec.disruptionBudget, every other in
	// its namespace. Their statuses are not read.
	Budgets []*policyv1.PodDisruptionBudget

	// Runs and Experiments are those that the Rollout controls, and any other that has a name which Named lists.
	Runs        []*v1alpha1.AnalysisRun
	Experiments []*v1alpha1.Experiment
	// Templates are gathered from TemplateRefs. TemplateError is a lasting reason why they could not be.
	Templates     analysis.Templates
	TemplateError error

	// Live says that the objects above come from the API server and not from a cache.
	Live bool
	// Pods are the unfinished pods that the Rollout selects and that carry the hash label. They are
	// read after the ReplicaSets, and only to the depth that a Plan asked for.
	Pods     []*corev1.Pod
	PodDepth PodDepth
	// Admission is the API server's answer to creating the current template's ReplicaSet.
	Admission *Admission
}

// PodDepth is how much of each pod a Snapshot holds.
type PodDepth int

const (
	// NoPods means that pods were not read.
	NoPods PodDepth = iota
	// PodMetadata is enough to count pods and to see which are terminating.
	PodMetadata
	// PodStatus adds each pod's conditions.
	PodStatus
)

// Admission is the result of creating a ReplicaSet, for real or as a dry run. One field is set.
type Admission struct {
	// Template is the pod template with the server's defaults.
	Template *corev1.PodTemplateSpec
	// Invalid is the first field that the server's validation rejected, with the reason.
	Invalid string
	// Refused is any other objection, such as a quota's or a webhook's.
	Refused string
}
