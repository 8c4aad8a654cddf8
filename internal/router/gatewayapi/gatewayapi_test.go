package gatewayapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

const backends = `backendRefs: [{name: stable, port: 80, weight: 100}, {name: canary, port: 80, weight: 0}]`

func plugin(config string) string {
	return `{managedRoutes: [{name: beta}], plugins: {argoproj-labs/gatewayAPI: {` + config + `}}}`
}

func route(kind, metadata string, rules ...string) string {
	return fmt.Sprintf("{kind: %s, metadata: {%s}, spec: {rules: [{%s}]}}\n---\n", kind, metadata, strings.Join(rules, "}, {"))
}

func httpRoute(t *testing.T, rules ...string) *routertest.World {
	return routertest.New(t, plugin("httpRoute: web"), route("HTTPRoute", "name: web", rules...))
}

func rulesOf(w *routertest.World) []tree.Node { return w.Object("web").Child("spec").List("rules") }

var beta = router.Want{Routes: []router.Route{routertest.Header("beta")}}

func TestConformance(t *testing.T) {
	drifts := []routertest.Drift{
		{Name: "default weights", Old: backends, New: `backendRefs: [{name: stable}, {name: canary}]`, Stable: 50, Canary: 50},
		{Name: "not out of 100", Old: "weight: 0", New: "weight: 300", Stable: 25, Canary: 75},
		{Name: "a sliver", Old: backends, New: `backendRefs: [{name: stable, weight: 9999}, {name: canary, weight: 1}]`, Stable: 100, Canary: 1},
		{Name: "all zero", Old: "weight: 100", New: "weight: 0"},
	}
	for _, kind := range []string{"HTTP", "GRPC", "TCP", "TLS"} {
		t.Run(kind, func(t *testing.T) {
			routertest.Conform(t, routertest.Subject{
				Routing: plugin(strings.ToLower(kind) + "Route: web"), Objects: route(kind+"Route", "name: web", backends),
				Headers: kind == "HTTP" || kind == "GRPC", Experiments: kind == "HTTP", Drifts: drifts,
			})
		})
	}
	t.Run("several", func(t *testing.T) {
		routertest.Conform(t, routertest.Subject{
			Routing: plugin("namespace: edge, httpRoutes: [{name: web, useHeaderRoutes: true}], grpcRoute: api"),
			Objects: route("HTTPRoute", "name: web, namespace: edge, labels: {team: shop}", backends, "matches: [{path: {value: /b}}], "+backends, "backendRefs: [{name: blog}]") +
				route("GRPCRoute", "name: api, namespace: edge", backends),
			Headers: true, Experiments: true,
			Drifts: []routertest.Drift{{Name: "rules disagree", Old: "weight: 0", New: "weight: 100", Stable: 100, Canary: 50}},
		})
	})
}

func TestRoutesByNameAndSelector(t *testing.T) {
	w := routertest.New(t, plugin(`httpRoutes: [{name: web, useHeaderRoutes: true}, {name: listed}], httpRouteSelector: {matchLabels: {app: web}}`),
		route("HTTPRoute", "name: web, labels: {app: web}", backends)+route("HTTPRoute", "name: listed", backends)+
			route("HTTPRoute", "name: selected, labels: {app: web}", backends)+route("HTTPRoute", "name: unselected", backends)+
			route("HTTPRoute", "name: pinned, labels: {app: web}", "backendRefs: [{name: stable}]"))
	w.Steer(router.Want{Weight: 10, Routes: beta.Routes})
	var got []string
	for _, r := range w.Routers() {
		got = append(got, fmt.Sprint(r.State().Name, " ", r.State().Split.Canary, " ", r.State().Split.Extra))
	}
	if want := []string{"HTTPRoute web 10 true", "HTTPRoute listed 10 false", "HTTPRoute selected 10 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInvalidSettings(t *testing.T) {
	for config, texts := range map[string][]string{
		``:                {"plugins[argoproj-labs/gatewayAPI]: Required"},
		`httpRoutes: web`: {"gatewayAPI].httpRoutes", "string"},
		`httpRoute: web`:  {"gatewayAPI].httpRoute", "HTTPRoute web has no rule"},
		`tcpRoutes: [{}]`: {"gatewayAPI].tcpRoutes[0].name", "no TCPRoute"},
		`tlsRouteSelector: {matchLabels: {app: web}}`:                        {"tlsRouteSelector", "app=web", "selects no TLSRoute"},
		`httpRouteSelector: {matchExpressions: [{key: a, operator: Maybe}]}`: {"httpRouteSelector", "Maybe"},
	} {
		routertest.New(t, plugin(config), route("HTTPRoute", "name: web", "backendRefs: [{name: stable}]", "backendRefs: [{name: canary}]")).RequireInvalid(texts...)
	}
}

func TestInProgressLabel(t *testing.T) {
	for config, during := range map[string]string{
		``: `{team: shop, rollouts.argoproj.io/gatewayapi-canary: in-progress}`,
		`inProgressLabelKey: busy, inProgressLabelValue: very`: `{team: shop, busy: very}`,
		`disableInProgressLabel: true`:                         `{team: shop}`,
	} {
		w := routertest.New(t, plugin("httpRoute: web, "+config), route("HTTPRoute", "name: web, labels: {team: shop}", backends))
		for _, want := range []router.Want{{Weight: 1}, beta} {
			w.Steer(want)
			w.RequireEqual(w.Object("web").Child("metadata", "labels"), during)
			w.Steer(router.Want{})
			w.RequireEqual(w.Object("web").Child("metadata", "labels"), `{team: shop}`)
		}
	}
}

func TestHeaderRulesCopyEachSplitRule(t *testing.T) {
	w := httpRoute(t,
		`matches: [{path: {value: /a}, headers: [{name: Tenant, value: t}]}], filters: [{type: URLRewrite}], sessionPersistence: {sessionName: s}, `+backends,
		`name: beta-1, backendRefs: [{name: blog}]`,
		`matches: [{path: {value: /b}}, {headers: [{name: x-plan, value: free}]}], `+backends)
	w.Steer(router.Want{Routes: []router.Route{{Header: &v1alpha1.SetHeaderRoute{Name: "beta", Match: []v1alpha1.HeaderRoutingMatch{
		{HeaderName: "Agent", HeaderValue: &v1alpha1.StringMatch{Prefix: "app/1.2 (x+"}},
		{HeaderName: "X-Plan", HeaderValue: &v1alpha1.StringMatch{Regex: "gold|silver"}},
	}}}}})
	const (
		tests  = `{name: Agent, type: RegularExpression, value: '^app/1\.2 \(x\+.*'}, {name: X-Plan, type: RegularExpression, value: gold|silver}`
		canary = `backendRefs: [{name: canary, port: 80, weight: 1}]`
	)
	rules := rulesOf(w)
	if len(rules) != 5 {
		t.Fatalf("want 5 rules, got %v", rules)
	}
	w.RequireEqual(rules[3], `{name: beta, matches: [{path: {value: /a}, headers: [{name: Tenant, value: t}, `+tests+`]}], filters: [{type: URLRewrite}], `+canary+`}`)
	w.RequireEqual(rules[4], `{name: beta-2, matches: [{path: {value: /b}, headers: [`+tests+`]}], `+canary+`}`)
}

func TestPinnedRulesAreNotOurs(t *testing.T) {
	w := httpRoute(t, backends, `matches: [{path: {value: /preview}}], backendRefs: [{name: canary}]`,
		`name: staff, matches: [{headers: [{name: Staff, value: s}]}], backendRefs: [{name: canary}]`, `backendRefs: [{name: stable}]`)
	w.RequireSplit(100, 0, false)
	if changes := w.Steer(router.Want{}); len(changes) > 0 {
		t.Errorf("the route became %v", changes[0].After)
	}
}

func TestCRDThatDropsRuleNames(t *testing.T) {
	w := httpRoute(t, backends)
	w.Steer(beta)
	delete(rulesOf(w)[1], "name")
	w.RequireSplit(100, 0, true)
	if changes := w.Steer(beta); len(changes) > 0 {
		t.Error("the rule would be written forever")
	}
	if w.Steer(router.Want{}); len(rulesOf(w)) != 1 {
		t.Errorf("the rule is left behind: %v", rulesOf(w))
	}
}

func TestRolloutsShareARoute(t *testing.T) {
	w := httpRoute(t, backends, `backendRefs: [{name: api-stable, weight: 100}, {name: api-canary, weight: 0}]`)
	strategy := w.Rollout.Spec.Strategy.Canary
	for round := range 2 {
		for _, prefix := range []string{"", "api-"} {
			strategy.StableService, strategy.CanaryService = prefix+"stable", prefix+"canary"
			if changes := w.Steer(beta); round > 0 && len(changes) > 0 {
				t.Fatalf("they undo each other: %v", changes[0].After)
			}
			w.RequireSplit(100, 0, true)
		}
	}
}

func TestPingPongSwapsTheLanes(t *testing.T) {
	w := httpRoute(t, `backendRefs: [{name: ping, weight: 0}, {name: pong, weight: 100}]`)
	w.Rollout.Spec.Strategy.Canary.PingPong = &v1alpha1.PingPongSpec{PingService: "ping", PongService: "pong"}
	w.Steer(router.Want{Weight: 100, Routes: beta.Routes})
	w.Rollout.Status.Canary.StablePingPong = v1alpha1.PPPing
	w.RequireSplit(100, 0, false)
	w.Steer(router.Want{})
	w.RequireEqual(w.Object("web").Child("spec"), `rules: [{backendRefs: [{name: ping, weight: 100}, {name: pong, weight: 0}]}]`)
}

func TestStableOnlyRuleIsReported(t *testing.T) {
	for pinned, w := range map[bool]*routertest.World{false: httpRoute(t, backends), true: httpRoute(t, backends, `backendRefs: [{name: stable}]`)} {
		if got := w.Routers()[0].State().Split.Pinned; got != pinned {
			t.Errorf("Pinned is %t, want %t", got, pinned)
		}
	}
}

func TestAnotherNamespacesServicesAreNotOurs(t *testing.T) {
	const staging = `backendRefs: [{name: stable, namespace: staging, weight: 1}, {name: canary, namespace: staging, weight: 1}]`
	w := httpRoute(t, backends, staging)
	w.Steer(router.Want{Weight: 10})
	w.RequireSplit(90, 10, false)
	w.RequireEqual(rulesOf(w)[1], staging)
}

func TestConfirmation(t *testing.T) {
	report := func(parent, accepted string, generation int) string {
		return fmt.Sprintf(`{parentRef: {%s}, conditions: [{type: Old, observedGeneration: 1}, {type: Accepted, status: %q, observedGeneration: %d}]},`, parent, accepted, generation)
	}
	const a, b = "name: a", "name: b, sectionName: https"
	for name, test := range map[string]struct {
		parents string
		want    router.Confirmation
	}{
		"silent":               {"", router.Unreported},
		"no generation":        {`{parentRef: {name: a}, conditions: [{type: Accepted, status: "True"}]}`, router.Unreported},
		"behind":               {report(a, "True", 4), router.Pending},
		"one of two behind":    {report(a, "True", 5) + report(b, "True", 4), router.Pending},
		"one of two silent":    {report(b, "True", 5), router.Confirmed},
		"defaults spelled out": {report(a+", namespace: shop, kind: Gateway, group: gateway.networking.k8s.io", "True", 5), router.Confirmed},
		"former parents":       {report(a, "True", 5) + report("name: b", "True", 2) + report(a+", namespace: edge", "True", 2) + report(a+`, group: ""`, "True", 2), router.Confirmed},
		"refused":              {report(a, "False", 5), router.Pending},
		"refused long ago":     {report(a, "False", 2) + report(b, "True", 5), router.Confirmed},
		"a former controller":  {report(a, "True", 2) + report(a, "True", 5), router.Confirmed},
		"refused by one":       {report(a, "False", 5) + report(b, "True", 5), router.Confirmed},
	} {
		w := routertest.New(t, plugin("httpRoute: web"), fmt.Sprintf(
			`{kind: HTTPRoute, metadata: {name: web, generation: 5}, spec: {parentRefs: [{%s}, {%s}], rules: [{%s}]}, status: {parents: [%s]}}`, a, b, backends, test.parents))
		if got := w.Routers()[0].State().Split.Confirmation; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestExperimentBackendsLeaveTheUsersAlone(t *testing.T) {
	const others = `{name: canary, port: 80, weight: 0}, {name: blog, weight: 7}, {name: exp, namespace: far, weight: 3}`
	w := httpRoute(t, `backendRefs: [{name: stable, port: 80, weight: 100}, `+others+`]`)
	w.Steer(router.Want{Additional: []router.Destination{routertest.Experiment("exp", 10)}})
	w.RequireEqual(rulesOf(w)[0], `backendRefs: [{name: stable, port: 80, weight: 90}, `+others+`, {name: exp, port: 8080, weight: 10}]`)
	w.RequireEqual(w.Object("web").Child("metadata", "labels"), `rollouts.argoproj.io/gatewayapi-canary: in-progress`)
	w.RequireEqual(w.Object("web").Child("metadata", "annotations"), `outrigger.dev/experiments: '{"shop/web":["exp"]}'`)
	w.Steer(router.Want{})
	w.RequireEqual(rulesOf(w)[0], `backendRefs: [{name: stable, port: 80, weight: 100}, `+others+`]`)
}
