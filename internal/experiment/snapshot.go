package experiment

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// Snapshot is everything that a decision about one Experiment may depend on. Decide never changes it,
// so its objects may be shared with a cache.
type Snapshot struct {
	Experiment *v1alpha1.Experiment
	// Undecodable is why its spec could not be read. Only its metadata and status are set then.
	Undecodable error
	// RolloutExists says that the Rollout which controls the Experiment, if one does, is still there.
	RolloutExists bool

	// Each list has the objects that the Experiment controls, and any other with a name that Named gives.
	// Pod specs and Service ports are not read.
	ReplicaSets []*appsv1.ReplicaSet
	Services    []*corev1.Service
	Runs        []*v1alpha1.AnalysisRun

	// Templates are what analysis.Gather finds for TemplateRefs.
	Templates analysis.Templates
	// TemplateError is a lasting reason why they cannot be read, such as a missing right.
	TemplateError error

	// Live says that all of the above come from the API server and not from a cache, the Experiment first.
	Live bool
	// Rejections are the API server's objections to the Creates of earlier Plans in the same pass.
	Rejections []Rejection
}

// Rejection is the API server's objection to creating an object. A passing error is not one, nor is a
// name that is taken.
type Rejection struct {
	// Kind is ReplicaSet, Service or AnalysisRun.
	Kind, Name string
	// Invalid means that the object failed validation. Otherwise a quota, a webhook or the like refused it.
	Invalid bool
	Message string
}

// Names are objects in the Experiment's namespace.
type Names struct {
	ReplicaSets, Services, Runs []string
}

// Named lists the names that the Experiment uses or is about to, whoever has them now.
func Named(ex *v1alpha1.Experiment) Names {
	var names Names
	for i := range ex.Spec.Templates {
		template := &ex.Spec.Templates[i]
		name := replicaSetName(ex, template.Name, storedTemplate(ex, template.Name).CollisionCount)
		names.ReplicaSets = append(names.ReplicaSets, name)
		if service := serviceName(template, name); service != "" {
			names.Services = append(names.Services, service)
		}
	}
	for _, entry := range ex.Status.AnalysisRuns {
		if entry.AnalysisRun != "" {
			names.Runs = append(names.Runs, entry.AnalysisRun)
		}
	}
	return names
}

// TemplateRefs lists the analysis templates that the Experiment may still need.
func TemplateRefs(ex *v1alpha1.Experiment) []analysis.Ref {
	if analysis.Finished(ex.Status.Phase) {
		return nil
	}
	var refs []analysis.Ref
	for _, a := range ex.Spec.Analyses {
		refs = append(refs, analysis.RefOf(a.TemplateName, a.ClusterScope))
	}
	return refs
}
