package controller

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// trim cuts an object down, in place, to what a cached Snapshot needs, and shares what it has in common with
// others. What it drops is never lost on the server, because an update sends only what a Plan changed.
func trim(object any) (any, error) {
	switch object := object.(type) {
	case *lenientRollout:
		// The last applied manifest stays where it is the only sign that fields were dropped.
		if object.ManagedFields = nil; len(rollout.Dropped(&object.Rollout)) == 0 {
			trimMetadata(&object.ObjectMeta)
		}
		shareSelector(object.Spec.Selector)
		shareTemplate(&object.Spec.Template)
	case *lenientRun:
		trimMetadata(&object.ObjectMeta)
		if analysis.Finished(object.Status.Phase) {
			compact(object)
		}
	case *lenientExperiment:
		trimMetadata(&object.ObjectMeta)
	case *lenientTemplate:
		trimMetadata(&object.ObjectMeta)
	case *metav1.PartialObjectMetadata:
		run, isJob := object.Labels[jobRunLabel]
		object.ObjectMeta = metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name, ResourceVersion: object.ResourceVersion}
		if isJob {
			object.Labels = map[string]string{jobRunLabel: run}
		}
	case *appsv1.ReplicaSet:
		trimMetadata(&object.ObjectMeta)
		object.Spec.Template.Spec = corev1.PodSpec{Affinity: object.Spec.Template.Spec.Affinity}
		shareSelector(object.Spec.Selector)
		shareTemplate(&object.Spec.Template)
	case *corev1.Service:
		trimMetadata(&object.ObjectMeta)
		object.Spec = corev1.ServiceSpec{Selector: sharedMap(object.Spec.Selector)}
		object.Status = corev1.ServiceStatus{}
	case *corev1.Secret:
		trimMetadata(&object.ObjectMeta)
	case *policyv1.PodDisruptionBudget:
		trimMetadata(&object.ObjectMeta)
		object.Status = policyv1.PodDisruptionBudgetStatus{}
		shareSelector(object.Spec.Selector)
	case *unstructured.Unstructured:
		unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	return object, nil
}

func trimMetadata(meta *metav1.ObjectMeta) {
	meta.ManagedFields = nil
	// An object can be trimmed twice. Its map may be shared by then, and even an idle delete counts as a write.
	if metav1.HasAnnotation(*meta, corev1.LastAppliedConfigAnnotation) {
		delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	shareMetadata(meta)
}

// compact keeps what a finished run's owner and its series need: the verdicts, the conditions and each
// metric's last measurement. Finished runs are most runs, and their queries and Job templates most of their size.
func compact(run *lenientRun) {
	run.compact = true
	for i := range run.Spec.Metrics {
		_, run.Spec.Metrics[i].Provider = providerOf(&run.Spec.Metrics[i])
	}
	for i := range run.Status.MetricResults {
		result := &run.Status.MetricResults[i]
		result.Metadata = nil
		if n := len(result.Measurements); n > 1 {
			result.Measurements = slices.Clone(result.Measurements[n-1:])
		}
	}
}
