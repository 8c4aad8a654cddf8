package identity

import (
	"encoding/json"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
)

// Runs reports whether the ReplicaSet runs the template, whatever its hash label says. The template
// must have the API server's defaults, as the ReplicaSet's has.
//
// Both sides are stripped in the same way, because an undo copies a ReplicaSet's template into the
// Rollout together with everything that was injected into it.
func Runs(rs *appsv1.ReplicaSet, template *corev1.PodTemplateSpec) bool {
	if !slices.EqualFunc(rs.Spec.Template.Spec.Containers, template.Spec.Containers, func(a, b corev1.Container) bool { return a.Image == b.Image }) {
		return false // Most templates differ here, and the rest is slow.
	}
	injected := Ephemeral(rs, v1alpha1.EphemeralMetadataAnnotation)
	return equal.Semantic(authored(&rs.Spec.Template, injected), authored(template, injected))
}

// MayRun is Runs for a template without the server's defaults. False is certain; true only says that the
// ReplicaSet has everything that the template has.
func MayRun(rs *appsv1.ReplicaSet, template *corev1.PodTemplateSpec) bool {
	injected := Ephemeral(rs, v1alpha1.EphemeralMetadataAnnotation)
	have, haveErr := runtime.DefaultUnstructuredConverter.ToUnstructured(authored(&rs.Spec.Template, injected))
	want, wantErr := runtime.DefaultUnstructuredConverter.ToUnstructured(authored(template, injected))
	return haveErr != nil || wantErr != nil || equality.Semantic.DeepDerivative(want, have)
}

// OtherVersion reports whether a container of the template names another tag or digest than the ReplicaSet's does.
// No default accounts for that, and nor does an admission webhook that changes the registry or pins a digest.
func OtherVersion(rs *appsv1.ReplicaSet, template *corev1.PodTemplateSpec) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	for _, have := range rs.Spec.Template.Spec.Containers {
		for _, want := range template.Spec.Containers {
			haveTag, haveDigest := version(have.Image)
			wantTag, wantDigest := version(want.Image)
			if have.Name == want.Name && (differ(haveTag, wantTag) || differ(haveDigest, wantDigest)) {
				return true
			}
		}
	}
	return false
}

func version(image string) (tag, digest string) {
	name, digest, _ := strings.Cut(image, "@")
	_, tag, _ = strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	return tag, digest
}

// Authored returns a ReplicaSet's template without what was injected into it.
func Authored(rs *appsv1.ReplicaSet) *corev1.PodTemplateSpec {
	return authored(&rs.Spec.Template, Ephemeral(rs, v1alpha1.EphemeralMetadataAnnotation))
}

func authored(template *corev1.PodTemplateSpec, injected v1alpha1.PodTemplateMetadata) *corev1.PodTemplateSpec {
	t := template.DeepCopy()
	delete(t.Labels, v1alpha1.HashLabel)
	for key := range injected.Labels {
		delete(t.Labels, key)
	}
	for key := range injected.Annotations {
		delete(t.Annotations, key)
	}
	if t.Spec.ServiceAccountName == "" {
		t.Spec.ServiceAccountName = t.Spec.DeprecatedServiceAccount
	}
	t.Spec.DeprecatedServiceAccount = ""
	t.Spec.Affinity = WithoutAntiAffinity(t.Spec.Affinity)
	return t
}

// Ephemeral reads pod metadata from one of a ReplicaSet's annotations. A damaged one reads as empty.
func Ephemeral(rs *appsv1.ReplicaSet, annotation string) v1alpha1.PodTemplateMetadata {
	text, ok := rs.Annotations[annotation]
	if !ok {
		return v1alpha1.PodTemplateMetadata{}
	}
	var metadata v1alpha1.PodTemplateMetadata
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return v1alpha1.PodTemplateMetadata{}
	}
	return metadata
}

// WithAntiAffinity returns a copy of affinity that keeps pods off the nodes of the stable revision.
func WithAntiAffinity(affinity *corev1.Affinity, rule *v1alpha1.AntiAffinity, namespace, stableHash string) *corev1.Affinity {
	out := WithoutAntiAffinity(affinity)
	if out == nil {
		out = &corev1.Affinity{}
	}
	if out.PodAntiAffinity == nil {
		out.PodAntiAffinity = &corev1.PodAntiAffinity{}
	}
	term := corev1.PodAffinityTerm{
		LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: v1alpha1.HashLabel, Operator: metav1.LabelSelectorOpIn, Values: []string{stableHash}},
		}},
		Namespaces:  []string{namespace},
		TopologyKey: corev1.LabelHostname,
	}
	anti := out.PodAntiAffinity
	if preferred := rule.PreferredDuringSchedulingIgnoredDuringExecution; preferred != nil {
		anti.PreferredDuringSchedulingIgnoredDuringExecution = append(anti.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.WeightedPodAffinityTerm{Weight: preferred.Weight, PodAffinityTerm: term})
	} else {
		anti.RequiredDuringSchedulingIgnoredDuringExecution = append(anti.RequiredDuringSchedulingIgnoredDuringExecution, term)
	}
	return out
}

// WithoutAntiAffinity returns a copy of affinity without what WithAntiAffinity adds, or nil if that
// leaves nothing.
func WithoutAntiAffinity(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil {
		return nil
	}
	out := affinity.DeepCopy()
	if anti := out.PodAntiAffinity; anti != nil {
		anti.RequiredDuringSchedulingIgnoredDuringExecution = slices.DeleteFunc(anti.RequiredDuringSchedulingIgnoredDuringExecution, isInjected)
		anti.PreferredDuringSchedulingIgnoredDuringExecution = slices.DeleteFunc(anti.PreferredDuringSchedulingIgnoredDuringExecution, isInjectedPreference)
		if len(anti.RequiredDuringSchedulingIgnoredDuringExecution)+len(anti.PreferredDuringSchedulingIgnoredDuringExecution) == 0 {
			out.PodAntiAffinity = nil
		}
	}
	if *out == (corev1.Affinity{}) {
		return nil
	}
	return out
}

// isInjected matches the exact shape of our term, so that a user's own rule on the hash label stays.
func isInjected(term corev1.PodAffinityTerm) bool {
	selector := term.LabelSelector
	return selector != nil && len(selector.MatchLabels) == 0 && len(selector.MatchExpressions) == 1 &&
		selector.MatchExpressions[0].Key == v1alpha1.HashLabel &&
		selector.MatchExpressions[0].Operator == metav1.LabelSelectorOpIn &&
		term.TopologyKey == corev1.LabelHostname
}

// HasAntiAffinity reports whether affinity has what WithAntiAffinity adds.
func HasAntiAffinity(affinity *corev1.Affinity) bool {
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return false
	}
	anti := affinity.PodAntiAffinity
	return slices.ContainsFunc(anti.RequiredDuringSchedulingIgnoredDuringExecution, isInjected) ||
		slices.ContainsFunc(anti.PreferredDuringSchedulingIgnoredDuringExecution, isInjectedPreference)
}

func isInjectedPreference(w corev1.WeightedPodAffinityTerm) bool {
	return isInjected(w.PodAffinityTerm)
}
