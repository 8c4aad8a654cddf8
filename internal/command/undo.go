package command

import (
	"context"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// Undo puts the pod template of an earlier revision back. Revision 0 is the one before the newest.
func (c *Client) Undo(ctx context.Context, key types.NamespacedName, revision int64) (Result, error) {
	ro, err := c.rollout(ctx, key)
	if err != nil {
		return Result{}, err
	}
	// A template that the controller has not seen has no revision yet, so "the one before" would be two back.
	if ro, err = c.catchUp(ctx, ro); err != nil {
		return Result{}, err
	}
	h, err := c.homeOf(ctx, ro)
	if err != nil {
		return Result{}, err
	}
	sets, err := c.api.Resource(replicaSets).Namespace(key.Namespace).List(ctx, metav1.ListOptions{LabelSelector: v1alpha1.HashLabel})
	if err != nil {
		return Result{}, err
	}
	revision, raw, err := pickRevision(ro.Rollout, sets.Items, revision)
	if err != nil {
		return Result{}, err
	}
	var rs appsv1.ReplicaSet
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, &rs); err != nil {
		return Result{}, err
	}
	if inPlace(ro.Rollout, h.template(), &rs) {
		return Result{Object: h.object, Revision: revision, Skipped: true}, nil
	}
	template, err := authoredTemplate(raw, &rs, h.template())
	if err != nil {
		return Result{}, err
	}
	result, err := c.edit(ctx, h, []operation{{"add", "", template}})
	if result.Revision = revision; behind(ro.Rollout) {
		result.Note = "the controller has not seen the latest spec, which therefore has no revision; the template is now that of revision " + strconv.FormatInt(revision, 10)
	}
	return result, err
}

func pickRevision(ro *v1alpha1.Rollout, sets []unstructured.Unstructured, want int64) (int64, *unstructured.Unstructured, error) {
	history := map[int64]*unstructured.Unstructured{}
	for i := range sets {
		number, err := strconv.ParseInt(sets[i].GetAnnotations()[v1alpha1.RevisionAnnotation], 10, 64)
		if err == nil && metav1.IsControlledBy(&sets[i], ro) {
			history[number] = &sets[i]
		}
	}
	numbers := slices.Sorted(maps.Keys(history))
	switch {
	case want == 0 && len(numbers) < 2:
		return 0, nil, refuse("no revision found for rollout %q to go back to", ro.Name)
	case want == 0:
		want = numbers[len(numbers)-2]
	case history[want] == nil:
		return 0, nil, refuse("unable to find specified revision %d in history; rollout %q has %v", want, ro.Name, numbers)
	}
	return want, history[want], nil
}

// inPlace reports whether rs runs the current template.
func inPlace(ro *v1alpha1.Rollout, current map[string]any, rs *appsv1.ReplicaSet) bool {
	var template corev1.PodTemplateSpec
	if quantity.FromUnstructured(current, &template) != nil {
		return false
	}
	// A Rollout's template lacks the API server's defaults, so it takes the controller's word to be sure.
	named := ro.Spec.WorkloadRef == nil && !behind(ro) && rs.Labels[v1alpha1.HashLabel] == ro.Status.CurrentPodHash
	return identity.Runs(rs, &template) || named && identity.MayRun(rs, &template)
}

// authoredTemplate is a ReplicaSet's template without what the controller put into it. It is cut from the
// raw object, which may have fields that our types lack.
func authoredTemplate(raw *unstructured.Unstructured, rs *appsv1.ReplicaSet, current map[string]any) (map[string]any, error) {
	object, _, err := unstructured.NestedMap(raw.Object, "spec", "template")
	if err != nil {
		return nil, err
	}
	template, injected := unstructured.Unstructured{Object: object}, identity.Ephemeral(rs, v1alpha1.EphemeralMetadataAnnotation)
	// Injected metadata may hide a value of the author's. The ReplicaSet's own labels still have such a label;
	// of such an annotation, only the current template knows.
	labels := uncover(template.GetLabels(), injected.Labels, rs.Labels)
	delete(labels, v1alpha1.HashLabel)
	template.SetLabels(labels)
	template.SetAnnotations(uncover(template.GetAnnotations(), injected.Annotations, (&unstructured.Unstructured{Object: current}).GetAnnotations()))
	unstructured.RemoveNestedField(object, "metadata", "creationTimestamp")

	if !identity.HasAntiAffinity(rs.Spec.Template.Spec.Affinity) {
		return object, nil
	}
	affinity := identity.WithoutAntiAffinity(rs.Spec.Template.Spec.Affinity)
	switch {
	case affinity == nil:
		unstructured.RemoveNestedField(object, "spec", "affinity")
	case affinity.PodAntiAffinity == nil:
		unstructured.RemoveNestedField(object, "spec", "affinity", "podAntiAffinity")
	default:
		own, err := runtime.DefaultUnstructuredConverter.ToUnstructured(affinity.PodAntiAffinity)
		if err != nil {
			return nil, err
		}
		return object, unstructured.SetNestedMap(object, own, "spec", "affinity", "podAntiAffinity")
	}
	return object, nil
}

// uncover takes the injected keys out of have, and puts back the values that they had hidden.
func uncover(have, injected, hidden map[string]string) map[string]string {
	for key, value := range injected {
		delete(have, key)
		if own, ok := hidden[key]; ok && own != value && have != nil {
			have[key] = own
		}
	}
	if len(have) == 0 {
		return nil
	}
	return have
}
