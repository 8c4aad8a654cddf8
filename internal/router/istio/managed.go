package istio

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// manages is false for a name that is also listed as a weighted route: removing that would cut off all traffic.
func (v virtualService) manages(name string) bool {
	return slices.Contains(v.managed, v1alpha1.ManagedRoute{Name: name}) && !slices.Contains(v.listed.Routes, name)
}

// isManaged also looks at where a route leads, because Rollouts that share the object may use the same names.
func (v virtualService) isManaged(route tree.Node) bool {
	list := v.lanes.sort(route)
	return v.manages(route.Text("name")) && len(list.Stable)+len(list.Canary) > 0
}

// managedRoutes builds header and mirror routes, with the destinations of a weighted route.
func (v virtualService) managedRoutes(source tree.Node, wanted []router.Route) (routes []tree.Node) {
	for _, w := range wanted {
		source := source.Copy()
		canary := v.lanes.sort(source).Canary[0].Copy()
		var route tree.Node
		if w.Header != nil {
			canary["weight"] = int64(100)
			route = tree.Node{"name": w.Header.Name}.SetList("match", headerMatches(w.Header)...).SetList("route", canary)
		} else {
			route = tree.Node{
				"name":             w.Mirror.Name,
				"route":            source["route"],
				"mirror":           canary["destination"],
				"mirrorPercentage": tree.Object{"value": int64(ptr.Deref(w.Mirror.Percentage, 100))},
			}.SetList("match", mirrorMatches(w.Mirror)...)
		}
		// Without a match it would take every request.
		if v.manages(route.Text("name")) && len(route.List("match")) > 0 {
			routes = append(routes, route)
		}
	}
	return routes
}

func headerMatches(route *v1alpha1.SetHeaderRoute) (matches []tree.Node) {
	for _, match := range route.Match {
		if match.HeaderValue != nil {
			matches = append(matches, tree.Node{"headers": headerTests(map[string]v1alpha1.StringMatch{match.HeaderName: *match.HeaderValue})})
		}
	}
	return matches
}

func mirrorMatches(route *v1alpha1.SetMirrorRoute) (matches []tree.Node) {
	for _, wanted := range route.Match {
		match := tree.Node{}
		if wanted.Method != nil {
			match["method"] = stringTest(*wanted.Method)
		}
		if wanted.Path != nil {
			match["uri"] = stringTest(*wanted.Path)
		}
		if len(wanted.Headers) > 0 {
			match["headers"] = headerTests(wanted.Headers)
		}
		matches = append(matches, match)
	}
	return matches
}

// headerTests lowers the names, as Istio requires.
func headerTests(headers map[string]v1alpha1.StringMatch) tree.Object {
	tests := tree.Object{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		tests[strings.ToLower(name)] = stringTest(headers[name])
	}
	return tests
}

func stringTest(match v1alpha1.StringMatch) tree.Object {
	switch {
	case match.Exact != "":
		return tree.Object{"exact": match.Exact}
	case match.Prefix != "":
		return tree.Object{"prefix": match.Prefix}
	case match.Regex != "":
		return tree.Object{"regex": match.Regex}
	}
	return tree.Object{}
}
