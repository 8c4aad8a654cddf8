// Package istio steers VirtualServices, and the subsets of a DestinationRule.
package istio

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

const group = "networking.istio.io"

// The kinds that Istio is steered through.
var (
	VirtualService  = &router.Kind{Name: "VirtualService", Group: group, Resource: "virtualservices", Versions: versions}
	DestinationRule = &router.Kind{Name: "DestinationRule", Group: group, Resource: "destinationrules", Versions: versions}
)

var (
	versions   = []string{"v1", "v1beta1", "v1alpha3"}
	configPath = router.Path.Child("istio")
)

// Provider serves trafficRouting.istio.
var Provider = router.Provider{Kinds: []*router.Kind{VirtualService, DestinationRule}, Queries: queries, Open: open}

// choice is a VirtualService and the routes that the Rollout lists in it.
type choice struct {
	router.Query
	listed v1alpha1.IstioVirtualService
}

// choices joins entries for the same object, whose writes would otherwise undo each other.
func choices(ro *v1alpha1.Rollout, config *v1alpha1.IstioTrafficRouting) (all []choice) {
	add := func(entry v1alpha1.IstioVirtualService, path *field.Path) {
		parts := append(strings.Split(entry.Name, "."), ro.Namespace)
		q := router.Query{Kind: VirtualService, Name: parts[0], Namespace: parts[1], Field: path.Child("name")}
		i := slices.IndexFunc(all, func(c choice) bool { return c.Name == q.Name && c.Namespace == q.Namespace })
		if i < 0 {
			i, all = len(all), append(all, choice{Query: q})
		}
		listed := &all[i].listed
		listed.Routes = append(listed.Routes, entry.Routes...)
		listed.TLSRoutes = append(listed.TLSRoutes, entry.TLSRoutes...)
		listed.TCPRoutes = append(listed.TCPRoutes, entry.TCPRoutes...)
	}
	if config.VirtualService != nil {
		add(*config.VirtualService, configPath.Child("virtualService"))
	}
	for i, entry := range config.VirtualServices {
		add(entry, configPath.Child("virtualServices").Index(i))
	}
	return all
}

func ruleQuery(ro *v1alpha1.Rollout, rule *v1alpha1.IstioDestinationRule) router.Query {
	return router.Query{Kind: DestinationRule, Namespace: ro.Namespace, Name: rule.Name, Field: configPath.Child("destinationRule", "name")}
}

func queries(ro *v1alpha1.Rollout) (all []router.Query) {
	config := ro.Spec.Strategy.Canary.TrafficRouting.Istio
	if config == nil {
		return nil
	}
	for _, c := range choices(ro, config) {
		all = append(all, c.Query)
	}
	if config.DestinationRule != nil {
		all = append(all, ruleQuery(ro, config.DestinationRule))
	}
	return all
}

func open(ro *v1alpha1.Rollout, read router.Reader) (routers []router.Router, err error) {
	strategy := ro.Spec.Strategy.Canary
	config := strategy.TrafficRouting.Istio
	if config == nil {
		return nil, nil
	}
	var services []virtualService
	for _, c := range choices(ro, config) {
		vs := virtualService{listed: c.listed, lanes: lanesOf(ro), maxWeight: router.MaxWeight(strategy), managed: strategy.TrafficRouting.ManagedRoutes}
		if vs.object, err = read.Get(c.Query); err != nil {
			return nil, err
		}
		if err := vs.check(); err != nil {
			return nil, c.Invalid("%s %v", router.NameOf(vs.object), err)
		}
		vs.lanes.subsetHost = vs.lanes.onlyHost(vs.chosen(vs.sections(specOf(vs.object))))
		vs.lanes.roster = router.ReadRoster(ro, vs.object, nil)
		services = append(services, vs)
	}
	var usersSubsets []string
	if names := config.DestinationRule; names != nil {
		q := ruleQuery(ro, names)
		if names.StableSubsetName == names.CanarySubsetName {
			return nil, q.Invalid("the stable and the canary subset are both %q", names.StableSubsetName)
		}
		rule := destinationRule{names: names, rollout: ro.Name}
		if rule.object, err = read.Get(q); err != nil {
			return nil, err
		}
		if specOf(rule.object) == nil {
			return nil, q.Invalid("%s has no spec", router.NameOf(rule.object))
		}
		rule.readRoster(ro)
		routers, usersSubsets = append(routers, rule), rule.usersSubsets()
	}
	for i, vs := range services {
		vs.lanes.usersSubsets = usersSubsets
		routers = slices.Insert(routers, i, router.Router(vs))
	}
	return routers, nil
}

func specOf(object *unstructured.Unstructured) tree.Node {
	return tree.Node(object.Object).Child("spec")
}
