package alb

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

const (
	// useAnnotation, as the name of a backend's port, makes its Service name that of an action.
	useAnnotation = "use-annotation"
	// whole is the weight of an action's only target.
	whole = 100
)

// ingress is one Ingress as one Rollout sees it.
type ingress struct {
	object *unstructured.Unstructured
	ro     *v1alpha1.Rollout
	config *v1alpha1.ALBTrafficRouting
	keys   keys
	// root names the action that has the weights.
	root, stable, canary string
}

// backend is where a path leads: to a Service, or to the action of that name.
type backend struct {
	name     string
	isAction bool
}

func backendOf(node tree.Node) backend {
	service := node.Child("service")
	return backend{name: service.Text("name"), isAction: service.Child("port").Text("name") == useAnnotation}
}

// pathLists are the parts of an Ingress that have a list of "paths".
func pathLists(object *unstructured.Unstructured) (lists []tree.Node) {
	for _, rule := range tree.Node(object.Object).Child("spec").List("rules") {
		if http := rule.Child("http"); http != nil {
			lists = append(lists, http)
		}
	}
	return lists
}

func backends(object *unstructured.Unstructured) (all []backend) {
	for _, list := range pathLists(object) {
		for _, path := range list.List("paths") {
			all = append(all, backendOf(path.Child("backend")))
		}
	}
	if fallback := tree.Node(object.Object).Child("spec", "defaultBackend"); fallback != nil {
		all = append(all, backendOf(fallback))
	}
	return all
}

func (in ingress) usesAction(name string) bool {
	return slices.Contains(backends(in.object), backend{name: name, isAction: true})
}

func (in ingress) action(name string) action {
	return parseAction(in.object.GetAnnotations()[in.keys.action(name)])
}

func (in ingress) maxWeight() int { return router.MaxWeight(in.ro.Spec.Strategy.Canary) }

func (in ingress) port() string { return strconv.Itoa(int(in.config.ServicePort)) }

func (in ingress) stickiness() *stickiness {
	if config := in.config.StickinessConfig; config != nil && config.Enabled {
		return &stickiness{Enabled: true, DurationSeconds: config.DurationSeconds}
	}
	return nil
}

// pins reports whether a backend sends requests to stable whatever the weight.
func (in ingress) pins(b backend) bool {
	if !b.isAction {
		return b.name == in.stable
	}
	return b.name != in.root && slices.ContainsFunc(in.action(b.name).targets(), func(t target) bool { return t.ServiceName == in.stable && t.weight() > 0 })
}

func (in ingress) State() router.State {
	split := &router.Split{
		TakesAdditional: true,
		Extra:           slices.ContainsFunc(in.ownRoutes(), in.usesAction),
		Pinned:          slices.ContainsFunc(backends(in.object), in.pins),
	}
	roster, targets := router.ReadRoster(in.ro, in.object, nil), in.action(in.root).targets()
	var stable, canary, total int64
	for _, t := range targets {
		total = weighted.Add(total, t.weight())
	}
	for _, t := range targets {
		switch {
		case t.ServiceName == in.canary:
			canary = weighted.Add(canary, t.weight())
		case t.ServiceName != in.stable && roster.Has(t.ServiceName):
			split.Additional = router.Highest(split.Additional, router.Destination{Service: t.ServiceName, Weight: weighted.Share(t.weight(), total, in.maxWeight())})
		default: // The next write gives any other target's share to stable.
			stable = weighted.Add(stable, t.weight())
		}
	}
	split.Stable, split.Canary = weighted.Share(stable, total, in.maxWeight()), weighted.Share(canary, total, in.maxWeight())
	if total == 0 {
		split.Stable = in.maxWeight()
	}
	return router.State{Name: router.NameOf(in.object), Split: split}
}

// caveat says what the Rollout asks for that this Ingress cannot give, if anything.
func (in ingress) caveat() string {
	switch strategy := in.ro.Spec.Strategy.Canary; {
	case !in.usesAction(in.root):
		return fmt.Sprintf("weights have no effect on %s until the port of its backend %q is named %s", router.NameOf(in.object), in.root, useAnnotation)
	case router.HasFixedPair(strategy):
		return fmt.Sprintf("the pingPong Services of %s do not swap roles, because another router uses stableService and canaryService", router.NameOf(in.object))
	}
	return ""
}

// Caveats lists what a Rollout asks for that its Ingresses cannot give, each with the field.
func Caveats(routers []router.Router) (all []string) {
	for _, r := range routers {
		if in, ok := r.(ingress); ok && in.caveat() != "" {
			all = append(all, configPath.String()+": "+in.caveat())
		}
	}
	return all
}

func (in ingress) Steer(want router.Want) *router.Change {
	e, key := newEdit(in.object), in.keys.action(in.root)
	e.disown(in.ro.Name, key, func(string) bool { return false })
	for _, name := range in.ownRoutes() {
		e.removeRoute(in.keys, name)
	}
	in.weigh(want).store(e.annotations, key)
	owned := []string{key}
	for _, route := range want.Routes {
		if route.Header != nil {
			owned = append(owned, in.addRoute(e, route.Header)...)
		}
	}
	e.claims.store(e.annotations, in.ro.Name, owned)
	after := e.finish()
	router.ReadRoster(in.ro, in.object, nil).Store(after, want.Weighted())

	if tree.Equal(in.object.Object, after.Object) {
		return nil
	}
	return &router.Change{Before: in.object, After: after, Reason: "PatchingALBIngress", Message: fmt.Sprintf("Updated %s with weight %d", router.NameOf(after), want.Weight)}
}

// weigh lists the canary, the experiments and stable, in that order.
func (in ingress) weigh(want router.Want) action {
	stored := in.action(in.root).targets()
	targets := []target{newTarget(in.canary, in.port(), want.Weight)}
	for _, d := range want.Weighted() {
		port := strconv.FormatInt(d.Port(int64(in.config.ServicePort)), 10)
		if i := slices.IndexFunc(stored, func(t target) bool { return t.ServiceName == d.Service }); i >= 0 {
			port = stored[i].ServicePort.String()
		}
		targets = append(targets, newTarget(d.Service, port, d.Weight))
	}
	rest := max(0, in.maxWeight()-want.Weight-router.Total(want.Weighted()))
	return forward(in.stickiness(), append(targets, newTarget(in.stable, in.port(), rest))...)
}
