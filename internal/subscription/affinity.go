package subscription

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
)

var affinityBlocks = []string{"nodeAffinity", "podAffinity", "podAntiAffinity"}

// difference is something to know about a field of the config.
type difference struct{ field, message string }

// overrideAffinity writes OLM v1's result to the pod, and returns how OLM v0's would differ.
func overrideAffinity(pod fields, base, override *corev1.Affinity) []difference {
	if override == nil {
		return nil
	}
	result := install.OverrideAffinity(base, override)
	given, ours := blocksOf(override), blocksOf(result)
	written := child(pod, "affinity")
	for _, block := range affinityBlocks {
		if ours[block] == nil {
			delete(written, block)
		} else if given[block] != nil {
			written[block] = ours[block]
		}
	}
	if len(given) == 0 || len(written) == 0 {
		delete(pod, "affinity")
	}
	return compareWithV0(result, affinityUnderV0(base, override))
}

// affinityUnderV0 is what OLM v0 leaves. To it a block is empty only if it has no member at all.
func affinityUnderV0(base, override *corev1.Affinity) *corev1.Affinity {
	switch {
	case override == nil:
		return base
	case isBare(override):
		return nil
	case base == nil || isBare(base):
		return override
	case isBare(override.PodAntiAffinity):
		return nil // Its documentation promises that only this block goes.
	}
	result := &corev1.Affinity{
		NodeAffinity:    blockUnderV0(base.NodeAffinity, override.NodeAffinity),
		PodAffinity:     blockUnderV0(base.PodAffinity, override.PodAffinity),
		PodAntiAffinity: blockUnderV0(base.PodAntiAffinity, override.PodAntiAffinity),
	}
	if isBare(result) {
		return nil
	}
	return result
}

func blockUnderV0[T any](base, override *T) *T {
	if isBare(override) {
		return nil
	}
	return cmp.Or(override, base)
}

// isBare reports whether a value was written as {}.
func isBare[T any](value *T) bool { return value != nil && reflect.ValueOf(*value).IsZero() }

func compareWithV0(result, v0 *corev1.Affinity) (differences []difference) {
	const (
		required = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
		rejected = "the API server rejects a Deployment with no nodeSelectorTerms"
	)
	switch {
	case requiresNoTerms(result):
		differences = append(differences, difference{required, "this cannot work: " + rejected})
	case requiresNoTerms(v0):
		differences = append(differences, difference{required, "this is dropped, but OLM v0 would copy it, and " + rejected})
	}

	ours, theirs := blocksOf(result), blocksOf(v0)
	var lost []string
	for _, block := range affinityBlocks {
		switch {
		case ours[block] != nil && theirs[block] == nil:
			lost = append(lost, block)
		case block == "nodeAffinity" && requiresNoTerms(v0):
		case ours[block] == nil && theirs[block] != nil:
			differences = append(differences, difference{"affinity." + block,
				fmt.Sprintf("this block is dropped, but OLM v0 would leave %s: {} in the pod; pods are scheduled the same either way", block)})
		}
	}
	if len(lost) > 0 {
		differences = append(differences, difference{"affinity.podAntiAffinity",
			fmt.Sprintf("{} removes only this block, but OLM v0 would remove all affinity, so %s too", strings.Join(lost, " and "))})
	}
	return differences
}

func requiresNoTerms(affinity *corev1.Affinity) bool {
	if affinity == nil || affinity.NodeAffinity == nil {
		return false
	}
	required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return required != nil && len(required.NodeSelectorTerms) == 0
}

func blocksOf(affinity *corev1.Affinity) fields {
	blocks, _ := toJSON(affinity).(fields)
	return blocks
}
