package rollout

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
)

// relabel gives a revision the ephemeral metadata of its role, and returns the writes to its pods.
//
// The template changes first, and the ReplicaSet is marked with what it used to have. The pods follow
// once its controller has seen that, so none can be created with the old metadata behind our back.
func (e *edit) relabel(v *view, c course) []Action {
	want := e.roleMetadata(v, c)
	have := identity.Ephemeral(e.rs, v1alpha1.EphemeralMetadataAnnotation)
	retired := identity.Ephemeral(e.rs, v1alpha1.RelabelAnnotation)

	if !maps.Equal(have.Labels, want.Labels) || !maps.Equal(have.Annotations, want.Annotations) {
		const why = "ephemeral metadata follows its role"
		e.swapMetadata(v, &e.change(why).Spec.Template.ObjectMeta, have, want)
		if len(want.Labels)+len(want.Annotations) == 0 {
			e.unannotate(v1alpha1.EphemeralMetadataAnnotation, why)
		} else {
			e.annotate(v1alpha1.EphemeralMetadataAnnotation, encodeMetadata(want), why)
		}
		// Even a status that shows no pods may leave out one that was only just created.
		if !e.planned {
			retired.Labels, retired.Annotations = merged(retired.Labels, have.Labels), merged(retired.Annotations, have.Annotations)
			e.annotate(v1alpha1.RelabelAnnotation, encodeMetadata(retired), why)
		}
		return nil
	}
	if !e.marked(v1alpha1.RelabelAnnotation) || !e.acknowledged() {
		return nil
	}

	var actions []Action
	for _, pod := range e.pods {
		after := pod.DeepCopy()
		e.swapMetadata(v, &after.ObjectMeta, retired, want)
		if !maps.Equal(pod.Labels, after.Labels) || !maps.Equal(pod.Annotations, after.Annotations) {
			actions = append(actions, Action{Verb: Update, Before: pod, Object: after, Why: "ephemeral metadata follows its ReplicaSet"})
		}
	}
	if len(actions) == 0 {
		e.unannotate(v1alpha1.RelabelAnnotation, "its pods have their ephemeral metadata")
	}
	return actions
}

func (e *edit) roleMetadata(v *view, c course) v1alpha1.PodTemplateMetadata {
	var metadata *v1alpha1.PodTemplateMetadata
	switch e.revision {
	case c.stable:
		metadata = v.stableMetadata
	case v.current:
		metadata = v.updateMetadata
	}
	if metadata == nil {
		return v1alpha1.PodTemplateMetadata{}
	}
	usable, _ := sift(metadata, e.rs.Spec.Selector)
	return usable
}

// sift leaves out the metadata that cannot be applied, and says why. The API server would refuse the
// write that carries it, and with it the ReplicaSet's new size.
func sift(metadata *v1alpha1.PodTemplateMetadata, selector *metav1.LabelSelector) (usable v1alpha1.PodTemplateMetadata, problems []string) {
	if len(metadata.Annotations) == 0 && plainLabels(metadata.Labels) && !anyKey(metadata.Labels, func(key string) bool { return selectsOn(selector, key) }) {
		return *metadata, nil
	}
	usable = *metadata.DeepCopy()
	for _, key := range slices.Sorted(maps.Keys(metadata.Labels)) {
		errs := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(metadata.Labels[key])...)
		if selectsOn(selector, key) {
			errs = append(errs, "pods are selected by it")
		}
		if len(errs) > 0 {
			delete(usable.Labels, key)
			problems = append(problems, fmt.Sprintf("label %q is not applied: %s", key, errs[0]))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Annotations)) {
		if errs := validation.IsQualifiedName(strings.ToLower(key)); len(errs) > 0 {
			delete(usable.Annotations, key)
			problems = append(problems, fmt.Sprintf("annotation %q is not applied: %s", key, errs[0]))
		}
	}
	return usable, problems
}

func anyKey(labels map[string]string, test func(string) bool) bool {
	for key := range labels {
		if test(key) {
			return true
		}
	}
	return false
}

// swapMetadata takes old out and puts want in. Where old had hidden a value of the template's own, that returns.
func (e *edit) swapMetadata(v *view, meta *metav1.ObjectMeta, old, want v1alpha1.PodTemplateMetadata) {
	var authored map[string]string
	if e.revision == v.current {
		authored = v.ro.Spec.Template.Annotations
	}
	meta.Labels = swap(meta.Labels, old.Labels, want.Labels, e.rs.Labels)
	meta.Annotations = swap(meta.Annotations, old.Annotations, want.Annotations, authored)
}

func swap(have, old, want, authored map[string]string) map[string]string {
	for key := range old {
		delete(have, key)
		if value, ok := authored[key]; ok {
			have = with(have, key, value)
		}
	}
	return merged(have, want)
}

// merged adds b to a, and returns that.
func merged[V any](a, b map[string]V) map[string]V {
	if a == nil {
		return maps.Clone(b)
	}
	maps.Copy(a, b)
	return a
}

func encodeMetadata(metadata v1alpha1.PodTemplateMetadata) string {
	text, _ := json.Marshal(metadata) // Maps of strings always encode.
	return string(text)
}

// selectsOn reports whether a label decides which ReplicaSet a pod belongs to.
func selectsOn(selector *metav1.LabelSelector, key string) bool {
	if key == v1alpha1.HashLabel {
		return true
	}
	if selector == nil {
		return false
	}
	_, ok := selector.MatchLabels[key]
	return ok || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
}
