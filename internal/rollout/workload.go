package rollout

import (
	"cmp"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// The values of workloadRef.scaleDown.
const (
	scaleDownNever         = "never"
	scaleDownOnSuccess     = "onsuccess"
	scaleDownProgressively = "progressively"
)

const deploymentKind = "Deployment"

var workloadPath = specPath.Child("workloadRef")

// WorkloadResources are the kinds that a workloadRef may name.
var WorkloadResources = map[string]schema.GroupVersionResource{
	deploymentKind: appsv1.SchemeGroupVersion.WithResource("deployments"),
	"ReplicaSet":   appsv1.SchemeGroupVersion.WithResource("replicasets"),
	"PodTemplate":  corev1.SchemeGroupVersion.WithResource("podtemplates"),
}

// Workload is what a Rollout takes from the object that its workloadRef names.
type Workload struct {
	// ObjectMeta has no labels, annotations or managed fields.
	metav1.ObjectMeta
	Template corev1.PodTemplateSpec
	Selector *metav1.LabelSelector
	// Replicas and Status are a Deployment's.
	Replicas int32
	Status   appsv1.DeploymentStatus
}

// WorkloadOf takes a Deployment, a ReplicaSet or a PodTemplate, and shares its contents.
func WorkloadOf(object Object) *Workload {
	w := &Workload{ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
		Generation: object.GetGeneration(), CreationTimestamp: object.GetCreationTimestamp(),
	}}
	switch object := object.(type) {
	case *appsv1.Deployment:
		w.Template, w.Selector = object.Spec.Template, object.Spec.Selector
		w.Replicas, w.Status = ptr.Deref(object.Spec.Replicas, 1), object.Status
		w.Status.Conditions = nil
	case *appsv1.ReplicaSet:
		w.Template, w.Selector = object.Spec.Template, object.Spec.Selector
	case *corev1.PodTemplate:
		w.Template = object.Template
	}
	return w
}

// TakeWorkload gives the Snapshot's Rollout the template of its workload, and the selector if it has none.
// Neither is ever stored, since a write sends only what a Plan has changed. If the workload is missing,
// the selector is the last that was reported, so that an abort can still find the pods.
func (s *Snapshot) TakeWorkload(w *Workload) {
	if s.Rollout.Spec.WorkloadRef == nil {
		return
	}
	ro := *s.Rollout
	if w == nil {
		ro.Spec.Selector = cmp.Or(ro.Spec.Selector, reportedSelector(&ro.Status))
		s.Rollout = &ro
		return
	}
	ro.Spec.Template, ro.Spec.Selector = w.Template, cmp.Or(ro.Spec.Selector, w.Selector)
	if errs := validateWorkloadRef(&s.Rollout.Spec); len(errs) > 0 {
		s.WorkloadError = errs[0]
	} else if errs := validateTemplateSelected(&ro.Spec); len(errs) > 0 {
		s.WorkloadError = fmt.Errorf("with the template of %s %s: %w", ro.Spec.WorkloadRef.Kind, w.Name, errs[0])
	} else {
		s.Rollout, s.Workload = &ro, w
	}
}

// reportedSelector reads the selector back from a status, or returns nil. Blue-green reports its active ReplicaSet's.
func reportedSelector(status *v1alpha1.RolloutStatus) *metav1.LabelSelector {
	selector, err := metav1.ParseToLabelSelector(status.Selector)
	if err != nil || status.Selector == "" {
		return nil
	}
	delete(selector.MatchLabels, v1alpha1.HashLabel)
	return selector
}

// validateWorkloadRef takes a spec as its owner wrote it.
func validateWorkloadRef(spec *v1alpha1.RolloutSpec) (errs field.ErrorList) {
	ref := spec.WorkloadRef
	if ref == nil {
		return nil
	}
	if _, known := WorkloadResources[ref.Kind]; !known {
		errs = append(errs, field.Invalid(workloadPath.Child("kind"), ref.Kind, "must be Deployment, ReplicaSet or PodTemplate"))
	}
	if len(spec.Template.Labels)+len(spec.Template.Annotations) > 0 {
		errs = append(errs, field.Forbidden(specPath.Child("template"), "must be left out, since workloadRef gives the template"))
	}
	return errs
}

// workloadFault says why a Rollout has no template from the workload that it names.
func workloadFault(s Snapshot) error {
	ref := s.Rollout.Spec.WorkloadRef
	if ref == nil || s.Workload != nil || s.WorkloadError != nil {
		return s.WorkloadError
	}
	if errs := validateWorkloadRef(&s.Rollout.Spec); len(errs) > 0 {
		return errs[0]
	}
	return field.Invalid(workloadPath.Child("name"), ref.Name, fmt.Sprintf("there is no %s of that name in namespace %s", ref.Kind, s.Rollout.Namespace))
}

// workloadGeneration is empty without a workloadRef. That of a missing workload stays as it was.
func (v *view) workloadGeneration() string {
	switch {
	case v.ro.Spec.WorkloadRef == nil:
		return ""
	case v.workload == nil:
		return v.ro.Annotations[v1alpha1.WorkloadGenerationAnnotation]
	}
	return strconv.FormatInt(v.workload.Generation, 10)
}

// workloadUID is empty without a workloadRef. That of a missing workload stays as it was.
func (v *view) workloadUID() string {
	switch {
	case v.ro.Spec.WorkloadRef == nil:
		return ""
	case v.workload == nil:
		return v.ro.Annotations[v1alpha1.WorkloadUIDAnnotation]
	}
	return string(v.workload.UID)
}

// workloadSeen reports whether the status is about the workload's present template. A workload that was created
// anew counts its generations from 1 again, so it also takes the UID, which is stored after the status.
func (v *view) workloadSeen() bool {
	return v.ro.Status.WorkloadObservedGeneration == v.workloadGeneration() && v.ro.Annotations[v1alpha1.WorkloadUIDAnnotation] == v.workloadUID()
}

// retiresDeployment reports whether the Rollout is to take the place of a Deployment's own pods.
func retiresDeployment(ref *v1alpha1.ObjectRef) bool {
	return ref != nil && ref.Kind == deploymentKind && (ref.ScaleDown == scaleDownOnSuccess || ref.ScaleDown == scaleDownProgressively)
}

// scaleWorkload moves a referenced Deployment toward the size that scaleDown gives it during the first
// revision. available is how many of the Rollout's own pods are sure to be left after the plan.
func scaleWorkload(v *view, c course, available int) []Action {
	w, ref := v.workload, v.ro.Spec.WorkloadRef
	if w == nil || !retiresDeployment(ref) || v.currentNumber() != 1 || w.Replicas == 0 {
		return nil
	}
	have, want := int(w.Replicas), 0
	switch {
	case c.healthy(v):
	case ref.ScaleDown == scaleDownOnSuccess:
		return nil
	case findCondition(v.ro.Status.Conditions, v1alpha1.RolloutHealthy) != nil:
		// The Deployment has had its turn.
		want = min(have, max(0, v.Replicas-available))
	default:
		want = max(0, v.Replicas-available)
	}
	if want < have {
		want = max(want, w.leastSize(v.Floor()-available))
	}
	if want == have {
		return nil
	}
	meta := metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, UID: w.UID, ResourceVersion: w.ResourceVersion}
	return []Action{{
		Verb:   Update,
		Before: &autoscalingv1.Scale{ObjectMeta: meta, Spec: autoscalingv1.ScaleSpec{Replicas: w.Replicas}},
		Object: &autoscalingv1.Scale{ObjectMeta: meta, Spec: autoscalingv1.ScaleSpec{Replicas: narrow(want)}},
		Why:    fmt.Sprintf("scaleDown is %s, and the Rollout has %d of %s available", ref.ScaleDown, available, podCount(v.Replicas)),
	}}
}

// leastSize is how far a Deployment can shrink and still be sure of needed available pods (G2). It spreads
// a scale-down over its ReplicaSets whatever their health, so each pod that goes may be an available one.
func (w *Workload) leastSize(needed int) int {
	have := int(w.Replicas)
	switch {
	case needed <= 0:
		return 0
	case w.Status.ObservedGeneration < w.Generation:
		return have
	case w.Status.AvailableReplicas == 0:
		return 0
	}
	leaving := max(0, int(w.Status.Replicas)-have)
	return max(0, have-max(0, int(w.Status.AvailableReplicas)-leaving-needed))
}

func workloadWarnings(ref *v1alpha1.ObjectRef) []string {
	if ref == nil {
		return nil
	}
	out := scaleDownWarnings(ref)
	resource, known := WorkloadResources[ref.Kind]
	if read := resource.GroupVersion().String(); known && ref.APIVersion != "" && ref.APIVersion != read {
		out = append(out, fmt.Sprintf("%s: has no effect, since a %s is always read as %s", workloadPath.Child("apiVersion"), ref.Kind, read))
	}
	return out
}

// scaleDownWarnings says when scaleDown will not do what it says.
func scaleDownWarnings(ref *v1alpha1.ObjectRef) []string {
	path := workloadPath.Child("scaleDown").String()
	switch {
	case ref.ScaleDown == "", ref.ScaleDown == scaleDownNever, retiresDeployment(ref):
		return nil
	case ref.Kind != deploymentKind:
		return []string{path + ": has no effect except on a Deployment"}
	}
	return []string{fmt.Sprintf("%s: %q is not never, onsuccess or progressively, so the Deployment keeps its pods", path, ref.ScaleDown)}
}

// unretired tells of a Deployment that a second revision has left running.
func unretired(v *view) []string {
	if v.workload == nil || !retiresDeployment(v.ro.Spec.WorkloadRef) || v.currentNumber() == 1 || v.workload.Replicas == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: acts during the first revision only, so Deployment %s keeps its pods until you scale it down",
		workloadPath.Child("scaleDown"), v.workload.Name)}
}
