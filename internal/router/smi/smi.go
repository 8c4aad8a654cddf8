// Package smi keeps a TrafficSplit of the Service Mesh Interface, which the Rollout owns.
package smi

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/quantity"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

// TrafficSplit has weights that are quantities in v1alpha1 and integers after. An integer is a quantity too.
var TrafficSplit = &router.Kind{
	Name: "TrafficSplit", Group: "split.smi-spec.io", Resource: "trafficsplits",
	Versions: []string{"v1alpha4", "v1alpha3", "v1alpha2", "v1alpha1"},
}

// Provider serves trafficRouting.smi.
var Provider = router.Provider{Kinds: []*router.Kind{TrafficSplit}, Queries: queries, Open: open}

func queries(ro *v1alpha1.Rollout) []router.Query {
	config := ro.Spec.Strategy.Canary.TrafficRouting.SMI
	if config == nil {
		return nil
	}
	return []router.Query{{
		Kind: TrafficSplit, Namespace: ro.Namespace, Name: cmp.Or(config.TrafficSplitName, ro.Name),
		Field: router.Path.Child("smi", "trafficSplitName"),
	}}
}

func open(ro *v1alpha1.Rollout, read router.Reader) (routers []router.Router, err error) {
	for _, q := range queries(ro) {
		s := split{ro: ro, name: q.Name, maxWeight: router.MaxWeight(ro.Spec.Strategy.Canary)}
		s.stable, s.canary = router.Services(ro)
		s.root = cmp.Or(ro.Spec.Strategy.Canary.TrafficRouting.SMI.RootService, s.stable)
		if s.stored, err = read.Optional(q); err != nil {
			return nil, err
		}
		if s.stored != nil && !metav1.IsControlledBy(s.stored, ro) {
			return nil, q.Invalid("%s exists and does not belong to this Rollout: delete it, or choose another name", router.NameOf(s.stored))
		}
		routers = append(routers, s)
	}
	return routers, nil
}

type split struct {
	ro                         *v1alpha1.Rollout
	name, root, stable, canary string
	maxWeight                  int
	// stored is nil until the TrafficSplit has been created.
	stored *unstructured.Unstructured
}

// inIntegers copies the stored object with integers for weights, in the same proportions.
func (s split) inIntegers() *unstructured.Unstructured {
	object := s.stored.DeepCopy()
	backends := tree.Node(object.Object).Child("spec").List("backends")
	thousandths, unit := make([]int64, len(backends)), int64(1000)
	for i, backend := range backends {
		// What is not a quantity counts as 0.
		weight, _ := quantity.Parse(fmt.Sprint(backend["weight"]))
		if weight.Sign() < 0 {
			weight.Set(-1)
		} else if weight.CmpInt64(resource.MaxMilliValue) > 0 {
			weight.Set(resource.MaxMilliValue)
		}
		if thousandths[i] = weight.MilliValue(); thousandths[i]%unit != 0 {
			unit = 1
		}
	}
	for i, backend := range backends {
		backend["weight"] = thousandths[i] / unit
	}
	return object
}

// sort needs no roster: the object is the Rollout's, so any third backend is an experiment's.
func (s split) sort(backends []tree.Node) weighted.List {
	service := func(backend tree.Node) string { return backend.Text("service") }
	return weighted.By(service, backends, s.stable, s.canary).SetAside(service)
}

func (s split) State() router.State {
	shares := &router.Split{Stable: s.maxWeight}
	if s.stored != nil {
		shares = weighted.Split(s.maxWeight, s.sort(tree.Node(s.inIntegers().Object).Child("spec").List("backends")))
	}
	shares.TakesAdditional = true
	return router.State{Name: TrafficSplit.Name + " " + s.name, Split: shares}
}

func (s split) Steer(want router.Want) *router.Change {
	if s.stored == nil {
		created := router.Owned(s.ro, "", TrafficSplit.Name, s.name)
		s.write(created, want)
		return &router.Change{After: created, Reason: "TrafficSplitCreated", Message: fmt.Sprintf("Created TrafficSplit %s with weight %d", s.name, want.Weight), Failure: "TrafficSplitNotCreated"}
	}
	after := s.inIntegers()
	if s.write(after, want); tree.Equal(s.inIntegers().Object, after.Object) {
		return nil
	}
	return &router.Change{Before: s.stored, After: after}
}

func (s split) write(object *unstructured.Unstructured, want router.Want) {
	spec := tree.Node(object.Object).Ensure("spec")
	var backends []tree.Node
	list := func(service string, weight int) {
		backend := tree.Node{"service": service}
		if i := slices.IndexFunc(spec.List("backends"), func(b tree.Node) bool { return b.Text("service") == service }); i >= 0 {
			backend = spec.List("backends")[i]
		}
		backend["weight"] = int64(weight)
		backends = append(backends, backend)
	}
	experiments := want.Weighted()
	list(s.canary, want.Weight)
	for _, d := range experiments {
		list(d.Service, d.Weight)
	}
	list(s.stable, max(s.maxWeight-want.Weight-router.Total(experiments), 0))
	spec.SetList("backends", backends...)["service"] = s.root
}
