package alb_test

import (
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
)

const (
	routing  = `alb: {ingress: front, rootService: root, servicePort: 80}`
	prefix   = "alb.ingress.kubernetes.io/"
	class    = `kubernetes.io/ingress.class: alb`
	rootPath = `{path: /shop, pathType: Prefix, backend: {service: {name: root, port: {name: use-annotation}}}}`
	docsPath = `{path: /docs, pathType: Prefix, backend: {service: {name: docs, port: {number: 80}}}}`
	front    = `{kind: Ingress, metadata: {name: front, annotations: {` + class + `}}, spec: {rules: [{host: a.example.com, http: {paths: [` + docsPath + `, ` + rootPath + `]}}, {host: b.example.com}]}}`
)

func annotated(key, value string) string { return class + `, ` + key + `: '` + value + `'` }

func forwardTo(targets string) string {
	return annotated(prefix+"actions.root", `{"type":"forward","forwardConfig":{"targetGroups":[`+targets+`]}}`)
}

func world(t *testing.T, routing, objects string) *routertest.World {
	w := routertest.New(t, routing, objects)
	w.Rollout.Spec.Strategy.Canary.TrafficRouting.ManagedRoutes = []v1alpha1.ManagedRoute{{Name: "beta"}}
	return w
}

func requireAnnotations(t *testing.T, w *routertest.World, want map[string]string) {
	t.Helper()
	for key, value := range want {
		if got := w.Objects[0].GetAnnotations()[key]; got != value {
			t.Errorf("%s is\n%s, want\n%s", key, got, value)
		}
	}
}

func requirePaths(w *routertest.World, paths ...string) {
	w.RequireEqual(w.Object("front").Child("spec").List("rules")[0].Child("http"), "{paths: ["+strings.Join(paths, ", ")+"]}")
}

func TestConformance(t *testing.T) {
	subject := routertest.Subject{Routing: routing, Objects: front, Headers: true, Experiments: true, Drifts: []routertest.Drift{
		{Name: "not JSON", Old: class, New: annotated(prefix+"actions.root", "{"), Stable: 100},
		{Name: "another type", Old: class, New: annotated(prefix+"actions.root", `{"type":"redirect"}`), Stable: 100},
		{Name: "one target with no weight", Old: class, New: forwardTo(`{"serviceName":"canary","servicePort":80}`), Canary: 100},
		{Name: "not out of 100", Old: class, New: forwardTo(`{"serviceName":"stable","weight":2},{"serviceName":"canary","weight":1}`), Stable: 67, Canary: 34},
		{Name: "huge", Old: class, New: forwardTo(`{"serviceName":"stable","weight":3000000000000000000},{"serviceName":"canary","weight":1000000000000000000}`), Stable: 75, Canary: 25},
		{Name: "a stranger", Old: class, New: forwardTo(`{"targetGroupARN":"arn","weight":90},{"serviceName":"canary","weight":10}`), Stable: 90, Canary: 10},
		{Name: "broken claims", Old: class, New: annotated(alb.ClaimsAnnotation, "null"), Stable: 100},
	}}
	routertest.Conform(t, subject)
	subject.Routing = `alb: {ingresses: [front, back, front], rootService: root, servicePort: 80, stickinessConfig: {enabled: true, durationSeconds: 60}}`
	subject.Objects += "\n---\n" + strings.Replace(front, "front", "back", 1)
	subject.Drifts = subject.Drifts[:2]
	t.Run("several", func(t *testing.T) { routertest.Conform(t, subject) })
}

// The texts are those that Argo Rollouts writes, so that neither controller rewrites the other's.
func TestAnnotations(t *testing.T) {
	w := world(t, `alb: {ingress: front, servicePort: 80, annotationPrefix: lb.example.com, stickinessConfig: {enabled: true, durationSeconds: 60}}`,
		strings.Replace(front, "name: root", "name: stable", 1))
	changes := w.Steer(router.Want{Weight: 10, Additional: []router.Destination{routertest.Experiment("exp", 20)}, Routes: []router.Route{routertest.Header("beta")}})
	const sticky = `"TargetGroupStickinessConfig":{"Enabled":true,"DurationSeconds":60}`
	requireAnnotations(t, w, map[string]string{
		"lb.example.com/actions.stable": `{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"canary","ServicePort":"80","Weight":10},` +
			`{"ServiceName":"exp","ServicePort":"8080","Weight":20},{"ServiceName":"stable","ServicePort":"80","Weight":70}],` + sticky + `}}`,
		"lb.example.com/actions.beta":    `{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"canary","ServicePort":"80","Weight":100}],` + sticky + `}}`,
		"lb.example.com/conditions.beta": `[{"field":"http-header","httpHeaderConfig":{"httpHeaderName":"X-Canary","values":["beta"]}}]`,
		alb.ClaimsAnnotation:             `{"web":["lb.example.com/actions.stable","lb.example.com/actions.beta","lb.example.com/conditions.beta"]}`,
	})
	if changes[0].Reason != "PatchingALBIngress" {
		t.Errorf("the event is %q", changes[0].Reason)
	}
}

func TestPingPongSwapsRolesAndNotTraffic(t *testing.T) {
	w := world(t, routing, front)
	w.Rollout.Spec.Strategy.Canary.PingPong = &v1alpha1.PingPongSpec{PingService: "ping", PongService: "pong"}
	w.Steer(router.Want{Weight: 100})
	w.Rollout.Status.Canary.StablePingPong = v1alpha1.PPPing
	w.RequireSplit(100, 0, false)
	w.Steer(router.Want{})
	requireAnnotations(t, w, map[string]string{prefix + "actions.root": `{"Type":"forward","ForwardConfig":{"TargetGroups":[` +
		`{"ServiceName":"pong","ServicePort":"80","Weight":0},{"ServiceName":"ping","ServicePort":"80","Weight":100}]}}`})
}

func TestHeaderRouteTakesOnlyWhatTheRootActionWould(t *testing.T) {
	const office, rewrite = `{"field":"source-ip","sourceIpConfig":{"values":["10.0.0.0/8"]}}`, `[{"type":"url-rewrite"}]`
	w := world(t, routing, strings.Replace(front, class, annotated(prefix+"conditions.root", "["+office+"]")+", "+prefix+"transforms.root: '"+rewrite+"'", 1))
	route := routertest.Header("beta")
	route.Header.Match = append(route.Header.Match,
		v1alpha1.HeaderRoutingMatch{HeaderName: "Agent", HeaderValue: &v1alpha1.StringMatch{Exact: `"a*`}},
		v1alpha1.HeaderRoutingMatch{HeaderName: "x-canary", HeaderValue: &v1alpha1.StringMatch{Exact: "yes"}})
	w.Steer(router.Want{Routes: []router.Route{route}})
	requirePaths(w, docsPath, strings.Replace(rootPath, "root", "beta", 1), rootPath)
	requireAnnotations(t, w, map[string]string{
		prefix + "conditions.beta": `[` + office + `,{"field":"http-header","httpHeaderConfig":{"httpHeaderName":"X-Canary","values":["beta","yes"]}},` +
			`{"field":"http-header","httpHeaderConfig":{"httpHeaderName":"Agent","values":["\"a*"]}}]`,
		prefix + "transforms.beta": rewrite,
	})

	w.Rollout.Spec.Strategy.Canary.TrafficRouting.ManagedRoutes = nil
	w.RequireSplit(100, 0, true)
	w.Steer(router.Want{})
	requirePaths(w, docsPath, rootPath)
	requireAnnotations(t, w, map[string]string{prefix + "actions.beta": "", prefix + "conditions.beta": "", prefix + "transforms.beta": "", prefix + "transforms.root": rewrite})
}

func TestHeaderRouteNeverReplacesAnothers(t *testing.T) {
	for name, objects := range map[string]string{
		"a Service":         strings.Replace(front, "name: docs", "name: beta", 1),
		"the user's action": strings.Replace(front, class, annotated(prefix+"actions.beta", `{"type":"redirect"}`), 1),
		"another Rollout's": strings.Replace(front, class, annotated(alb.ClaimsAnnotation, `{"api":["`+prefix+`actions.beta"]}`), 1),
	} {
		w := world(t, routing, objects)
		w.Steer(router.Want{})
		if changes := w.Steer(router.Want{Routes: []router.Route{routertest.Header("beta")}}); len(changes) > 0 {
			t.Errorf("%s is overwritten", name)
		}
	}
}

func TestRelease(t *testing.T) {
	for exists, service := range map[bool]string{true: "root", false: "stable"} {
		others := `{"api":["` + prefix + `actions.api"]}`
		w := world(t, routing, strings.Replace(front, class, annotated(alb.ClaimsAnnotation, others), 1))
		w.Steer(router.Want{Weight: 30, Routes: []router.Route{routertest.Header("beta")}, Additional: []router.Destination{routertest.Experiment("exp", 5)}})
		w.Objects[0] = alb.Release(w.Objects[0], "web", func(string) bool { return exists })
		requirePaths(w, docsPath, rootPath)
		requireAnnotations(t, w, map[string]string{
			prefix + "actions.root": `{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"` + service + `","ServicePort":"80","Weight":100}]}}`,
			prefix + "actions.beta": "", prefix + "conditions.beta": "", router.RosterAnnotation: "", alb.ClaimsAnnotation: others,
		})
	}
}

func TestFormerRootActionGoesToStable(t *testing.T) {
	w := world(t, routing, strings.Replace(front, docsPath, strings.Replace(rootPath, "root", "next", 1), 1))
	w.Steer(router.Want{Weight: 30})
	w.Rollout.Spec.Strategy.Canary.TrafficRouting.ALB.RootService = "next"
	w.Steer(router.Want{Weight: 30})
	requireAnnotations(t, w, map[string]string{
		prefix + "actions.root": `{"Type":"forward","ForwardConfig":{"TargetGroups":[{"ServiceName":"stable","ServicePort":"80","Weight":100}]}}`,
		alb.ClaimsAnnotation:    `{"web":["` + prefix + `actions.next"]}`,
	})
}

func TestUnfitIngresses(t *testing.T) {
	world(t, routing, strings.Replace(front, "name: root", "name: other", 1)).RequireInvalid("alb.ingress", "Ingress front", `"root"`)
	world(t, routing, strings.Replace(front, class, annotated(alb.ClaimsAnnotation, `{"api":["`+prefix+`actions.root"]}`), 1)).RequireInvalid("Rollout api")

	w := world(t, `alb: {ingress: front, servicePort: 80}`, strings.Replace(front, "name: docs", "name: stable", 1))
	if caveats := alb.Caveats(w.Routers()); len(caveats) != 1 || !strings.Contains(caveats[0], "use-annotation") || !w.Routers()[0].State().Split.Pinned {
		t.Errorf("a path that goes round the action gives %q", caveats)
	}
	w.Rollout.Spec.Strategy.Canary.DynamicStableScale = true
	w.RequireInvalid("use-annotation", "dynamicStableScale")
}

func TestTheUsersOwnActionPinsStable(t *testing.T) {
	for targets, want := range map[string]bool{`{"serviceName":"stable"}`: true, `{"serviceName":"stable","weight":0},{"serviceName":"docs","weight":1}`: false} {
		w := world(t, routing, strings.NewReplacer("number: 80", "name: use-annotation", class, strings.Replace(forwardTo(targets), "actions.root", "actions.docs", 1)).Replace(front))
		if w.Steer(router.Want{Weight: 30}); w.Routers()[0].State().Split.Pinned != want {
			t.Errorf("with the targets %s, pinned is not %t", targets, want)
		}
	}
}

func TestValidate(t *testing.T) {
	for routing, want := range map[string]string{
		routing:                             "",
		`alb: {}`:                           "exactly one of ingress and ingresses",
		`alb: {ingress: a, ingresses: [b]}`: "exactly one of ingress and ingresses",
		`{alb: {ingress: a}, maxTrafficWeight: 1000}`:                                    "maxTrafficWeight",
		`alb: {ingress: a, stickinessConfig: {enabled: true, durationSeconds: 604801}}`:  "durationSeconds",
		`alb: {ingress: a, stickinessConfig: {enabled: false, durationSeconds: 604801}}`: "",
	} {
		errs := alb.Validate(world(t, routing, "").Rollout.Spec.Strategy.Canary)
		if (want == "") != (len(errs) == 0) || (want != "" && !strings.Contains(errs[0].Error(), want)) {
			t.Errorf("%s gives %v, want %q", routing, errs, want)
		}
	}
	canary, route := world(t, routing, "").Rollout.Spec.Strategy.Canary, routertest.Header("beta").Header
	route.Match[0].HeaderValue, canary.Steps = &v1alpha1.StringMatch{Prefix: "a"}, []v1alpha1.CanaryStep{{SetHeaderRoute: route}}
	if errs := alb.Validate(canary); len(errs) != 1 || !strings.HasSuffix(errs[0].Field, "steps[0].setHeaderRoute.match[0].headerValue.exact") {
		t.Errorf("a prefix gives %v", errs)
	}
}
