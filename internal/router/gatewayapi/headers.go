package gatewayapi

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// isManaged reports whether a rule was added for a header route. It must lead to a lane, because
// Rollouts that share a route may use the same names.
func (r route) isManaged(rule tree.Node) bool {
	backends := r.backends(rule)
	if len(r.managed) == 0 || len(backends.Others)+len(backends.Additional) > 0 || len(backends.Stable)+len(backends.Canary) != 1 {
		return false
	}
	name := rule.Text("name")
	if name == "" {
		// Older CRDs drop a rule's name, so only its shape is left to go by.
		matches := rule.List("matches")
		return r.headerRoutes && len(backends.Canary) == 1 && len(matches) > 0 &&
			!slices.ContainsFunc(matches, func(match tree.Node) bool { return len(match.List("headers")) == 0 })
	}
	return slices.ContainsFunc(r.managed, func(managed v1alpha1.ManagedRoute) bool {
		suffix, prefixed := strings.CutPrefix(name, managed.Name+"-")
		_, err := strconv.ParseUint(suffix, 10, 16)
		return name == managed.Name || (prefixed && err == nil)
	})
}

// setHeaderRules puts the managed rules last. A gateway prefers the match with more headers wherever
// it stands, and goes by order only between equals.
func (r route) setHeaderRules(spec tree.Node, routes []router.Route) {
	var kept, present []tree.Node
	for _, rule := range spec.List("rules") {
		if r.isManaged(rule) {
			present = append(present, rule)
		} else {
			kept = append(kept, rule)
		}
	}
	// Rules that are right stay where they are, or two Rollouts would take turns at being last.
	if wanted := r.headerRules(kept, routes); !slices.EqualFunc(present, wanted, storedAs) {
		spec.SetList("rules", append(kept, wanted...)...)
	}
}

// storedAs allows for a CRD that has dropped the name.
func storedAs(stored, wanted tree.Node) bool {
	if stored.Text("name") == "" {
		wanted = wanted.Copy()
		delete(wanted, "name")
	}
	return tree.Equal(stored, wanted)
}

func (r route) headerRules(kept []tree.Node, routes []router.Route) (rules []tree.Node) {
	taken := map[string]bool{}
	for _, rule := range kept {
		taken[rule.Text("name")] = true
	}
	for _, wanted := range routes {
		if wanted.Header == nil || !r.headerRoutes || !slices.Contains(r.managed, v1alpha1.ManagedRoute{Name: wanted.Header.Name}) {
			continue
		}
		for _, source := range r.splitRules(kept) {
			matches := narrow(source.List("matches"), headerTests(wanted.Header))
			if len(matches) == 0 {
				continue
			}
			name := wanted.Header.Name
			for i := 1; taken[name]; i++ {
				name = wanted.Header.Name + "-" + strconv.Itoa(i)
			}
			taken[name] = true

			rule := source.Copy()
			canary := r.backends(rule).Canary[0]
			canary["weight"] = int64(1) // What the API server would put in place of none.
			rule["name"] = name
			delete(rule, "sessionPersistence") // Two rules may not share a session's name.
			rules = append(rules, rule.SetList("matches", matches...).SetList("backendRefs", canary))
		}
	}
	return rules
}

// narrow adds the tests to each match. A match can test a header only once, so one that already tests
// any of them is left out: replacing its test would take requests that belong to other rules.
func narrow(matches, tests []tree.Node) (narrowed []tree.Node) {
	if len(tests) == 0 {
		return nil
	}
	if len(matches) == 0 {
		matches = []tree.Node{{}}
	}
	for _, match := range matches {
		headers := match.List("headers")
		if !slices.ContainsFunc(tests, func(test tree.Node) bool { return hasTest(headers, test.Text("name")) }) {
			narrowed = append(narrowed, match.Copy().SetList("headers", append(headers, tests...)...))
		}
	}
	return narrowed
}

func headerTests(route *v1alpha1.SetHeaderRoute) (tests []tree.Node) {
	for _, match := range route.Match {
		if match.HeaderValue == nil || hasTest(tests, match.HeaderName) {
			continue
		}
		kind, value := "RegularExpression", match.HeaderValue.Regex
		switch {
		case match.HeaderValue.Exact != "":
			kind, value = "Exact", match.HeaderValue.Exact
		case match.HeaderValue.Prefix != "":
			// Some gateways search the value and others match all of it. This suits both.
			value = "^" + regexp.QuoteMeta(match.HeaderValue.Prefix) + ".*"
		}
		tests = append(tests, tree.Node{"name": match.HeaderName, "type": kind, "value": value})
	}
	return tests
}

func hasTest(tests []tree.Node, header string) bool {
	return slices.ContainsFunc(tests, func(test tree.Node) bool { return strings.EqualFold(test.Text("name"), header) })
}
