package plan

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

const (
	// markAnnotation is on all that the operator made or adopted. A user sets it to hand an object over.
	markAnnotation = v1alpha1.KeyPrefix + "managed-by"
	markValue      = "operator"
	// These list the keys that came from spec.additionalMetadata, so that one dropped there can be removed.
	addedLabelsAnnotation      = v1alpha1.KeyPrefix + "added-labels"
	addedAnnotationsAnnotation = v1alpha1.KeyPrefix + "added-annotations"

	managerKind = "RolloutManager"
)

func isMarked(object install.Object) bool {
	return object.GetAnnotations()[markAnnotation] == markValue
}

func rulesOf(role install.Object) []rbacv1.PolicyRule {
	if role, ok := role.(*rbacv1.Role); ok {
		return role.Rules
	}
	return role.(*rbacv1.ClusterRole).Rules
}

// converge records the change, if any, that makes an object as wanted. It reports false if the object is someone else's.
func (s *site) converge(want install.Object) bool {
	old := s.snapshot.Objects[KeyOf(want)]
	switch {
	case old == nil:
		s.stamp(want, want)
		s.changes = append(s.changes, Change{New: want})
	case old.GetDeletionTimestamp() != nil:
		// It is made again once it has gone.
	case !s.mayAdopt(old, want):
		return false
	default:
		updated := old.DeepCopyObject().(install.Object)
		s.stamp(updated, want)
		if !overlay(updated, want) {
			s.changes = append(s.changes, Change{Old: old, Orphan: leavesPodsToSuccessor(old)})
		} else if !equality.Semantic.DeepEqual(old, updated) {
			s.changes = append(s.changes, Change{Old: old, New: updated})
		}
	}
	return true
}

// leavesPodsToSuccessor is true of a Deployment whose ReplicaSets the next one will select. That one
// then adopts them and updates them as usual, so a new selector costs no time without a controller.
func leavesPodsToSuccessor(old install.Object) bool {
	deployment, ok := old.(*appsv1.Deployment)
	return ok && deployment.Spec.Template.Labels[install.NameLabel] == install.ControllerName
}

// mayAdopt recognises the objects of this operator and of Argo Rollouts' operator.
func (s *site) mayAdopt(old, want install.Object) bool {
	if owner := metav1.GetControllerOfNoCopy(old); owner != nil {
		return owner.Kind == managerKind
	}
	if isMarked(old) {
		return true
	}
	// Only the plugin keys are managed, and the ConfigMap is never deleted, so nothing can be lost.
	if config, ok := old.(*corev1.ConfigMap); ok && !listsPlugins(config) {
		return true
	}
	has := func(key string) bool {
		value := old.GetLabels()[key]
		return value != "" && (value == want.GetLabels()[key] || value == s.additional().Labels[key])
	}
	_, fromHelm := old.GetAnnotations()["meta.helm.sh/release-name"]
	// Argo Rollouts' manifests and chart share the operator's component labels, except for this one.
	onlyOperators := want.GetLabels()[install.ComponentLabel] == install.ControllerName
	return has(install.PartOfLabel) && has(install.ComponentLabel) && !fromHelm && (onlyOperators || !isApplied(old))
}

// isApplied reports an object that kubectl, Argo CD or Flux applied from a manifest.
func isApplied(object install.Object) bool {
	annotations := object.GetAnnotations()
	return annotations[corev1.LastAppliedConfigAnnotation]+annotations["argocd.argoproj.io/tracking-id"]+object.GetLabels()["kustomize.toolkit.fluxcd.io/name"] != ""
}

// stamp gives an object our labels, annotations and owner, and keeps those of others.
func (s *site) stamp(object, want install.Object) {
	key, additional := KeyOf(want), s.additional()
	if key.Namespace == "" && s.manager.Spec.NamespaceScoped {
		// A label can aggregate a ClusterRole into any other, which is not for one namespace to decide.
		additional = v1alpha1.AdditionalMetadata{}
	}
	own, recorded := want.GetLabels(), object.GetAnnotations()
	replace := func(current map[string]string, record string, added, own map[string]string) map[string]string {
		kept := maps.Clone(current)
		for key := range strings.SplitSeq(recorded[record], ",") {
			delete(kept, key)
		}
		return labels.Merge(labels.Merge(kept, added), own)
	}
	object.SetLabels(replace(object.GetLabels(), addedLabelsAnnotation, additional.Labels, own))
	annotations := replace(recorded, addedAnnotationsAnnotation, additional.Annotations, labels.Merge(want.GetAnnotations(), labels.Set{markAnnotation: markValue}))
	for record, added := range map[string]map[string]string{addedLabelsAnnotation: additional.Labels, addedAnnotationsAnnotation: additional.Annotations} {
		if delete(annotations, record); len(added) > 0 {
			annotations[record] = strings.Join(slices.Sorted(maps.Keys(added)), ",")
		}
	}
	object.SetAnnotations(annotations)

	// The ConfigMap has the user's keys too, and outlives the RolloutManager. So does a Secret that exists without an owner.
	outlives := key.Kind == "ConfigMap" || (key.Kind == "Secret" && object != want && metav1.GetControllerOfNoCopy(object) == nil)
	if key.Namespace != "" && !outlives && !metav1.IsControlledBy(object, s.manager) {
		others := slices.DeleteFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.Kind == managerKind })
		object.SetOwnerReferences(append(others, *metav1.NewControllerRef(s.manager, v1alpha1.GroupVersion.WithKind(managerKind))))
	}
}

// overlay copies the fields that the operator manages. It reports false if one of them differs and cannot be edited.
func overlay(object, want install.Object) (editable bool) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		spec := want.(*appsv1.Deployment).Spec
		object.Spec.Replicas, object.Spec.Template, object.Spec.Strategy = spec.Replicas, spec.Template, spec.Strategy
		object.Spec.Paused, object.Spec.MinReadySeconds = spec.Paused, spec.MinReadySeconds
		return equality.Semantic.DeepEqual(object.Spec.Selector, spec.Selector)
	case *corev1.ConfigMap:
		object.Data = labels.Merge(object.Data, want.(*corev1.ConfigMap).Data)
		delete(object.Data, obsoletePluginsKey)
	case *corev1.Service:
		spec := want.(*corev1.Service).Spec
		object.Spec.Selector, object.Spec.Ports = spec.Selector, spec.Ports
	case *policyv1.PodDisruptionBudget:
		object.Spec = want.(*policyv1.PodDisruptionBudget).Spec
	case *networkingv1.NetworkPolicy:
		object.Spec = want.(*networkingv1.NetworkPolicy).Spec
	case *rbacv1.Role:
		object.Rules = want.(*rbacv1.Role).Rules
	case *rbacv1.ClusterRole:
		object.Rules, object.AggregationRule = want.(*rbacv1.ClusterRole).Rules, nil
	case *rbacv1.RoleBinding:
		object.Subjects = want.(*rbacv1.RoleBinding).Subjects
		return object.RoleRef == want.(*rbacv1.RoleBinding).RoleRef
	case *rbacv1.ClusterRoleBinding:
		object.Subjects = want.(*rbacv1.ClusterRoleBinding).Subjects
		return object.RoleRef == want.(*rbacv1.ClusterRoleBinding).RoleRef
	case *unstructured.Unstructured:
		spec := map[string]any{}
		for _, from := range []*unstructured.Unstructured{object, want.(*unstructured.Unstructured)} {
			fields, _ := from.Object["spec"].(map[string]any)
			maps.Copy(spec, fields)
		}
		object.Object["spec"] = spec
	}
	return true
}
