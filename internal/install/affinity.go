package install

import (
	corev1 "k8s.io/api/core/v1"
)

// Architectures returns those that the image is built for. Its operating system is Linux.
func Architectures() []string { return []string{"amd64", "arm64"} }

// NodeAffinity keeps a pod on the nodes that can run the image.
func NodeAffinity() *corev1.NodeAffinity {
	return &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpIn, Values: Architectures()},
			{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpIn, Values: []string{"linux"}},
		}}},
	}}
}

// HardAntiAffinity requires the selected pods to be on different hosts, and prefers different zones.
func HardAntiAffinity(selector map[string]string) *corev1.PodAntiAffinity {
	return &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution:  []corev1.PodAffinityTerm{apart(selector, corev1.LabelHostname)},
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: apart(selector, corev1.LabelTopologyZone)}},
	}
}

// SoftAntiAffinity prefers different hosts, then different zones, so that one node is enough.
func SoftAntiAffinity(selector map[string]string) *corev1.PodAntiAffinity {
	return &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
		{Weight: 100, PodAffinityTerm: apart(selector, corev1.LabelHostname)},
		{Weight: 50, PodAffinityTerm: apart(selector, corev1.LabelTopologyZone)},
	}}
}

func apart(selector map[string]string, by string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: selecting(selector), TopologyKey: by}
}

// OverrideAffinity follows OLM v1. A nil override keeps base and {} clears it. Otherwise each of the three
// blocks is kept if the override lacks it, removed if it has no terms there, and else replaced whole.
// The result shares no memory with either, and is nil if no block is left.
func OverrideAffinity(base, override *corev1.Affinity) *corev1.Affinity {
	if override == nil {
		return base.DeepCopy()
	}
	if *override == (corev1.Affinity{}) {
		return nil
	}
	var result corev1.Affinity
	if base != nil {
		result = *base
	}
	if block := override.NodeAffinity; block != nil {
		terms := len(block.PreferredDuringSchedulingIgnoredDuringExecution)
		if required := block.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			terms += len(required.NodeSelectorTerms)
		}
		result.NodeAffinity = unlessEmpty(block, terms)
	}
	if block := override.PodAffinity; block != nil {
		result.PodAffinity = unlessEmpty(block, len(block.RequiredDuringSchedulingIgnoredDuringExecution)+len(block.PreferredDuringSchedulingIgnoredDuringExecution))
	}
	if block := override.PodAntiAffinity; block != nil {
		result.PodAntiAffinity = unlessEmpty(block, len(block.RequiredDuringSchedulingIgnoredDuringExecution)+len(block.PreferredDuringSchedulingIgnoredDuringExecution))
	}
	if result == (corev1.Affinity{}) {
		return nil
	}
	return result.DeepCopy()
}

func unlessEmpty[Block any](block *Block, terms int) *Block {
	if terms == 0 {
		return nil
	}
	return block
}
