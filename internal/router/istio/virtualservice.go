package istio

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

type virtualService struct {
	object    *unstructured.Unstructured
	listed    v1alpha1.IstioVirtualService
	lanes     lanes
	maxWeight int
	managed   []v1alpha1.ManagedRoute
}

func (v virtualService) State() router.State {
	spec := specOf(v.object)
	managed := filter(spec.List("http"), v.isManaged)
	var lists []weighted.List
	// A mirror route has weights of its own for the requests that it matches.
	for _, route := range append(v.chosen(v.sections(spec)), filter(managed, v.splits)...) {
		lists = append(lists, v.lanes.sort(route))
	}
	split := weighted.Split(v.maxWeight, lists...)
	split.Extra, split.TakesAdditional = len(managed) > 0, true
	split.Pinned = slices.ContainsFunc(slices.Concat(spec.List("http"), spec.List("tls"), spec.List("tcp")), func(route tree.Node) bool {
		return v.lanes.sort(route).Pins()
	})
	return router.State{Name: router.NameOf(v.object), Split: split}
}

func (v virtualService) Steer(want router.Want) *router.Change {
	after := v.object.DeepCopy()
	spec := specOf(after)
	experiments := want.Weighted()
	v.lanes.roster = v.lanes.roster.With(experiments)
	v.lanes.roster.Store(after, experiments)
	http, tls, tcp := v.sections(spec)
	for _, route := range v.chosen(http, tls, tcp) {
		v.lanes.weigh(route, want.Weight, experiments, v.maxWeight)
	}
	var wanted []tree.Node
	if sources := v.chosen(http); len(sources) > 0 {
		wanted = v.managedRoutes(sources[0], want.Routes)
	}
	if !v.leadsWith(spec.List("http"), wanted) {
		spec.SetList("http", append(wanted, http.routes...)...)
	}
	if tree.Equal(v.object.Object, after.Object) {
		return nil
	}
	return &router.Change{
		Before: v.object, After: after,
		Reason: "Updated VirtualService", Message: fmt.Sprintf("%s now gives the canary weight %d", router.NameOf(after), want.Weight),
	}
}

// leadsWith reports whether the managed routes are the wanted ones, ahead of every weighted route.
// They need not be the very first, or two Rollouts that share the object would take turns at that.
func (v virtualService) leadsWith(routes, wanted []tree.Node) bool {
	first := slices.IndexFunc(routes, func(route tree.Node) bool { return !v.isManaged(route) && v.splits(route) })
	return slices.EqualFunc(filter(routes, v.isManaged), wanted, tree.Equal) && (first < 0 || !slices.ContainsFunc(routes[first:], v.isManaged))
}
