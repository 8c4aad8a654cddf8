package istio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

// lanes tells a route's destinations apart, by subset or else by host. An empty name matches nothing.
type lanes struct {
	stableHost, canaryHost string
	subsets                v1alpha1.IstioDestinationRule
	// subsetHost, if set, is the only host whose subsets are ours. Two Rollouts that share an object
	// are likely to give theirs the same names.
	subsetHost string

	// roster has the experiments' destinations, and usersSubsets the subsets that are not theirs.
	roster       router.Roster
	usersSubsets []string
}

func lanesOf(ro *v1alpha1.Rollout) lanes {
	var l lanes
	l.stableHost, l.canaryHost = router.Services(ro)
	if rule := ro.Spec.Strategy.Canary.TrafficRouting.Istio.DestinationRule; rule != nil {
		l.subsets = *rule
	}
	return l
}

func (l lanes) String() string {
	if l.subsets.Name != "" {
		return fmt.Sprintf("the subsets %q and %q", l.subsets.StableSubsetName, l.subsets.CanarySubsetName)
	}
	return fmt.Sprintf("the hosts %q and %q", l.stableHost, l.canaryHost)
}

func (l lanes) sort(route tree.Node) (list weighted.List) {
	for _, entry := range route.List("route") {
		subset := entry.Child("destination").Text("subset")
		host := hostOf(entry)
		lane := &list.Others
		switch {
		case l.isAdditional(entry), subset != "" && l.subsetHost != "" && host != l.subsetHost:
		case subset != "" && subset == l.subsets.StableSubsetName:
			lane = &list.Stable
		case subset != "" && subset == l.subsets.CanarySubsetName:
			lane = &list.Canary
		case host != "" && host == l.stableHost:
			lane = &list.Stable
		case host != "" && host == l.canaryHost:
			lane = &list.Canary
		}
		*lane = append(*lane, entry)
	}
	return list.SetAside(l.experimentOf)
}

func hostOf(entry tree.Node) string {
	host, _, _ := strings.Cut(entry.Child("destination").Text("host"), ".")
	return host
}

// onlyHost is the host of every lane of these routes, or empty if they have several.
func (l lanes) onlyHost(routes []tree.Node) string {
	var hosts []string
	for _, route := range routes {
		list := l.sort(route)
		for _, entry := range slices.Concat(list.Stable, list.Canary) {
			hosts = append(hosts, hostOf(entry))
		}
	}
	if hosts = slices.Compact(hosts); len(hosts) == 1 {
		return hosts[0]
	}
	return ""
}

func (l lanes) isAdditional(entry tree.Node) bool {
	return slices.Contains(l.subsets.AdditionalSubsetNames, entry.Child("destination").Text("subset"))
}

// weigh sets a route's weights. Additional subsets keep theirs, out of stable's. Any other destination
// of the user's stays listed but gets nothing.
func (l lanes) weigh(route tree.Node, weight int, experiments []router.Destination, maxWeight int) {
	list := l.sort(route)
	route.SetList("route", list.Enlist(route.List("route"), experiments, l.experimentEntry)...)
	list.Set(slices.DeleteFunc(slices.Clone(list.Others), l.isAdditional), 0)
	list.Set(list.Stable, max(int64(maxWeight-weight-router.Total(experiments))-list.Sum(list.Others), 0))
	list.Set(list.Canary, int64(weight))
}
