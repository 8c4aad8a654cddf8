package istio

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

type destinationRule struct {
	object  *unstructured.Unstructured
	names   *v1alpha1.IstioDestinationRule
	rollout string
	roster  router.Roster
}

func (d destinationRule) State() router.State {
	hashOf := func(name string) string {
		return subset(specOf(d.object), name).Child("labels").Text(v1alpha1.HashLabel)
	}
	return router.State{
		Name:    router.NameOf(d.object),
		Subsets: &router.Subsets{Stable: hashOf(d.names.StableSubsetName), Canary: hashOf(d.names.CanarySubsetName)},
	}
}

func (d destinationRule) Steer(want router.Want) *router.Change {
	after := d.object.DeepCopy()
	selectHash(specOf(after), d.names.StableSubsetName, want.Subsets.Stable)
	selectHash(specOf(after), d.names.CanarySubsetName, want.Subsets.Canary)
	d.roster.Store(after, d.defineSubsets(specOf(after), want.Additional))
	// Another Rollout's mark stays, or two that share the object would replace it forever.
	if annotations := after.GetAnnotations(); annotations[v1alpha1.ManagedByAnnotation] == "" {
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[v1alpha1.ManagedByAnnotation] = d.rollout
		after.SetAnnotations(annotations)
	}
	if tree.Equal(d.object.Object, after.Object) {
		return nil
	}
	return &router.Change{Before: d.object, After: after, Reason: "UpdatedDestinationRule", Message: fmt.Sprintf(
		"%s now selects %q as stable and %q as the canary", router.NameOf(after), want.Subsets.Stable, want.Subsets.Canary)}
}

func subset(spec tree.Node, name string) tree.Node {
	subsets := spec.List("subsets")
	if i := slices.IndexFunc(subsets, func(s tree.Node) bool { return s.Text("name") == name }); i >= 0 {
		return subsets[i]
	}
	return nil
}

// selectHash adds the subset if it is missing, since a route to one that is not defined fails every request.
func selectHash(spec tree.Node, name, hash string) {
	s := subset(spec, name)
	if s == nil {
		s = tree.Node{"name": name}
		spec.SetList("subsets", append(spec.List("subsets"), s)...)
	}
	switch {
	case hash == "":
		dropHash(s)
	case s.Child("labels") == nil:
		s["labels"] = tree.Object{v1alpha1.HashLabel: hash}
	default:
		s.Child("labels")[v1alpha1.HashLabel] = hash
	}
}

func dropHash(subset tree.Node) {
	labels := subset.Child("labels")
	if _, set := labels[v1alpha1.HashLabel]; set && len(labels) == 1 {
		delete(subset, "labels")
	} else {
		delete(labels, v1alpha1.HashLabel)
	}
}

// Release returns a DestinationRule as it should be once its Rollout has let go of it. The hashes stay
// if it is inUse by another Rollout, whose lanes would otherwise both lead to every pod for a moment.
func Release(rule *unstructured.Unstructured, inUse bool) *unstructured.Unstructured {
	after := rule.DeepCopy()
	unstructured.RemoveNestedField(after.Object, "metadata", "annotations", v1alpha1.ManagedByAnnotation)
	if !inUse {
		for _, s := range specOf(after).List("subsets") {
			dropHash(s)
		}
	}
	return after
}
