package gatewayapi

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

// route is an object of any of the four kinds. They all keep weights in spec.rules[].backendRefs.
type route struct {
	*settings
	object *unstructured.Unstructured
	// namespace is that of the Rollout and its Services.
	namespace      string
	stable, canary string
	maxWeight      int
	managed        []v1alpha1.ManagedRoute
	headerRoutes   bool
	roster         router.Roster
}

func open(ro *v1alpha1.Rollout, read router.Reader) ([]router.Router, error) {
	s, err := readSettings(ro)
	if s == nil {
		return nil, err
	}
	strategy := ro.Spec.Strategy.Canary
	r := route{settings: s, namespace: ro.Namespace, maxWeight: router.MaxWeight(strategy), managed: strategy.TrafficRouting.ManagedRoutes}
	r.stable, r.canary = router.Services(ro)

	var routers []router.Router
	seen := map[string]bool{}
	for _, c := range s.choices {
		objects, err := c.find(read)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			r.object, r.headerRoutes, r.roster = object, c.headerRoutes, router.ReadRoster(ro, object, nil)
			switch name := router.NameOf(object); {
			case seen[name]:
			case len(r.splitRules(rulesOf(object))) > 0:
				seen[name] = true
				routers = append(routers, r)
			case c.Selector == nil:
				// One that is only selected is passed over: a label on someone else's route must not freeze this Rollout.
				return nil, c.Invalid("%s has no rule with both %q and %q in its backendRefs", name, r.stable, r.canary)
			}
		}
	}
	if len(routers) == 0 {
		c := s.choices[0]
		return nil, c.Invalid("selects no %s in namespace %s that has a rule with both %q and %q in its backendRefs", c.Kind.Name, c.Namespace, r.stable, r.canary)
	}
	return routers, nil
}

func (c choice) find(read router.Reader) ([]*unstructured.Unstructured, error) {
	if c.Selector != nil {
		return read.Find(c.Query)
	}
	object, err := read.Get(c.Query)
	return []*unstructured.Unstructured{object}, err
}

func specOf(object *unstructured.Unstructured) tree.Node {
	return tree.Node(object.Object).Child("spec")
}

func rulesOf(object *unstructured.Unstructured) []tree.Node { return specOf(object).List("rules") }

func (r route) backends(rule tree.Node) weighted.List {
	// A Service of the same name in another namespace is another Rollout's.
	ours := slices.DeleteFunc(rule.List("backendRefs"), func(ref tree.Node) bool { return cmp.Or(ref.Text("namespace"), r.namespace) != r.namespace })
	return weighted.ByName(ours, r.stable, r.canary).SetAside(func(ref tree.Node) string {
		if name := ref.Text("name"); r.takesExperiments() && r.roster.Has(name) {
			return name
		}
		return ""
	})
}

func (r route) takesExperiments() bool { return r.object.GetKind() == httpRoute.Name }

// experimentBackend turns a copy of the canary's backend into an experiment's.
func experimentBackend(ref tree.Node, d router.Destination) {
	ref["name"] = d.Service
	if port := d.Port(ref.Int("port", 0)); port != 0 {
		ref["port"] = port
	}
}

// splitRules are those that have both lanes. A rule that has one is pinned to it by its owner.
func (r route) splitRules(rules []tree.Node) []tree.Node {
	return slices.DeleteFunc(slices.Clone(rules), func(rule tree.Node) bool { return !r.backends(rule).Splits() })
}

func (r route) State() router.State {
	rules := rulesOf(r.object)
	var lists []weighted.List
	for _, rule := range r.splitRules(rules) {
		lists = append(lists, r.backends(rule))
	}
	split := weighted.Split(r.maxWeight, lists...)
	split.Extra = slices.ContainsFunc(rules, func(rule tree.Node) bool { return r.isManaged(rule) && len(r.backends(rule).Canary) > 0 })
	split.Pinned = slices.ContainsFunc(rules, func(rule tree.Node) bool { return r.backends(rule).Pins() })
	split.Confirmation, split.TakesAdditional = confirmation(r.object), r.takesExperiments()
	return router.State{Name: router.NameOf(r.object), Split: split}
}

func (r route) Steer(want router.Want) *router.Change {
	after := r.object.DeepCopy()
	var experiments []router.Destination
	if r.takesExperiments() {
		experiments = want.Weighted()
	}
	r.roster = r.roster.With(experiments)
	r.roster.Store(after, experiments)
	for _, rule := range r.splitRules(rulesOf(after)) {
		backends := r.backends(rule)
		rule.SetList("backendRefs", backends.Enlist(rule.List("backendRefs"), experiments, experimentBackend)...)
		backends.Set(backends.Stable, int64(r.maxWeight-want.Weight-router.Total(experiments)))
		backends.Set(backends.Canary, int64(want.Weight))
	}
	r.setHeaderRules(specOf(after), want.Routes)
	r.setLabel(after, want.Weight > 0 || len(experiments) > 0 || slices.ContainsFunc(rulesOf(after), r.isManaged))
	if tree.Equal(r.object.Object, after.Object) {
		return nil
	}
	return &router.Change{Before: r.object, After: after}
}

// setLabel tells GitOps tools whether the rules differ from Git on purpose.
func (r route) setLabel(object *unstructured.Unstructured, inProgress bool) {
	switch {
	case r.labelKey == "":
	case inProgress:
		labels := object.GetLabels()
		if labels == nil {
			labels = map[string]string{}
		}
		labels[r.labelKey] = r.labelValue
		object.SetLabels(labels)
	default:
		unstructured.RemoveNestedField(object.Object, "metadata", "labels", r.labelKey)
	}
}
