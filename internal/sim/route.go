package sim

import (
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// route stands for the routing object of any router. Its arrays are indexed by lane: 0 is stableService
// or pong, and 1 is canaryService or ping.
type route struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Weights [2]int
	// Additional are the Experiments' destinations, or with Subsets their subsets.
	Additional []router.Destination
	// Managed names the header and mirror routes, which go down the lane ManagedLane.
	Managed     []string
	ManagedLane int
	// Pinned stands for a rule of the user's own that leads to the stable lane alone.
	Pinned bool
	// Subsets is set on an object that picks the lanes' pods and has no weights.
	Subsets *[2]string

	// Reports is whether its router confirms a generation, and Confirmed the last that it has.
	Reports   bool
	Confirmed int64
}

func (r *route) DeepCopyObject() runtime.Object { return r.copy() }

func (r *route) copy() *route {
	out := *r
	out.Managed, out.Additional = slices.Clone(r.Managed), slices.Clone(r.Additional)
	if r.Subsets != nil {
		out.Subsets = new(*r.Subsets)
	}
	return &out
}

// routeNames has a name for each routing object of a Rollout.
func routeNames(ro *v1alpha1.Rollout) (names []string) {
	canary := ro.Spec.Strategy.Canary
	if canary == nil || canary.TrafficRouting == nil {
		return nil
	}
	add := func(wanted bool, name string) {
		if wanted {
			names = append(names, name)
		}
	}
	routing := canary.TrafficRouting
	add(routing.Plugins[router.GatewayAPI] != nil, "gateway")
	add(routing.Nginx != nil, "nginx")
	add(routing.Traefik != nil, "traefik")
	add(routing.SMI != nil, "smi")
	add(routing.Apisix != nil, "apisix")
	add(routing.Ambassador != nil, "ambassador")
	add(routing.AppMesh != nil, "appmesh")
	add(routing.ALB != nil, "alb")
	add(routing.Istio != nil, "istio")
	add(routing.Istio != nil && routing.Istio.DestinationRule != nil, "subsets")
	return names
}

// routesOf makes those objects as their owner would write them.
func routesOf(ro *v1alpha1.Rollout) (routes []*route) {
	for _, name := range routeNames(ro) {
		r := &route{Reports: name == "gateway"}
		if r.Name, r.Namespace = name, ro.Namespace; name == "subsets" {
			r.Subsets = &[2]string{}
		} else {
			r.Weights[0] = router.MaxWeight(ro.Spec.Strategy.Canary)
		}
		routes = append(routes, r)
	}
	return routes
}

// canaryLane is the index of the lane that has the canary's role.
func canaryLane(ro *v1alpha1.Rollout) int {
	if canary := ro.Spec.Strategy.Canary; canary != nil && router.UsesPingPong(canary) && ro.Status.Canary.StablePingPong == v1alpha1.PPPing {
		return 0
	}
	return 1
}

// simRouter shows a route to Decide.
type simRouter struct {
	route             *route
	canary, maxWeight int
}

func routersOf(s state) []router.Router {
	var routers []router.Router
	for _, name := range routeNames(s.rollout) {
		if r, ok := named(s.routes, name); ok {
			routers = append(routers, simRouter{r, canaryLane(s.rollout), router.MaxWeight(s.rollout.Spec.Strategy.Canary)})
		}
	}
	return routers
}

func (s simRouter) State() router.State {
	r := s.route
	if r.Subsets != nil {
		return router.State{Name: r.Name, Subsets: &router.Subsets{Stable: r.Subsets[1-s.canary], Canary: r.Subsets[s.canary]}}
	}
	split := &router.Split{Stable: r.Weights[1-s.canary], Canary: r.Weights[s.canary], Extra: len(r.Managed) > 0 && r.ManagedLane == s.canary, Pinned: r.Pinned}
	split.Additional, split.TakesAdditional = r.Additional, s.takesAdditional()
	if r.Reports && r.Confirmed == r.Generation {
		split.Confirmation = router.Confirmed
	} else if r.Reports {
		split.Confirmation = router.Pending
	}
	return router.State{Name: r.Name, Split: split}
}

func (s simRouter) takesAdditional() bool {
	return !slices.Contains([]string{"nginx", "apisix", "ambassador", "appmesh"}, s.route.Name)
}

func (s simRouter) Steer(want router.Want) *router.Change {
	after := s.route.copy()
	after.Additional = nil
	if after.Subsets != nil {
		for _, d := range want.Additional {
			if d.Hash != "" {
				after.Additional = append(after.Additional, router.Destination{Service: d.Service, Hash: d.Hash})
			}
		}
		after.Subsets[1-s.canary], after.Subsets[s.canary] = want.Subsets.Stable, want.Subsets.Canary
	} else {
		after.Weights[1-s.canary], after.Weights[s.canary] = s.maxWeight-want.Weight, want.Weight
		for _, d := range want.Additional {
			if d.Weight > 0 && s.takesAdditional() {
				after.Additional = append(after.Additional, router.Destination{Service: d.Service, Weight: d.Weight})
				after.Weights[1-s.canary] -= d.Weight
			}
		}
		after.Managed, after.ManagedLane = nil, 0
		for _, r := range want.Routes {
			switch {
			case r.Header != nil && slices.Contains([]string{"istio", "gateway", "alb", "apisix"}, after.Name):
				after.Managed, after.ManagedLane = append(after.Managed, r.Header.Name), s.canary
			case r.Mirror != nil && after.Name == "istio":
				after.Managed, after.ManagedLane = append(after.Managed, r.Mirror.Name), s.canary
			}
		}
	}
	if after.sendsAs(s.route) {
		return nil
	}
	return &router.Change{Before: s.route, After: after}
}

// sendsAs reports whether two versions of a route send traffic the same way.
func (r *route) sendsAs(o *route) bool {
	return r.Weights == o.Weights && ptr.Equal(r.Subsets, o.Subsets) && slices.Equal(r.Managed, o.Managed) && r.ManagedLane == o.ManagedLane &&
		slices.EqualFunc(r.Additional, o.Additional, func(a, b router.Destination) bool { return a.Service == b.Service && a.Weight == b.Weight })
}

func (r *route) String() string {
	text := r.lanes()
	for _, d := range r.Additional {
		if text += ", " + d.Service; r.Subsets == nil {
			text += " " + strconv.Itoa(d.Weight)
		}
	}
	return text
}

func (r *route) lanes() string {
	switch {
	case r.Subsets != nil:
		return fmt.Sprintf("%s %q/%q", r.Name, r.Subsets[0], r.Subsets[1])
	case len(r.Managed) > 0:
		return fmt.Sprintf("%s %d/%d with %v", r.Name, r.Weights[0], r.Weights[1], r.Managed)
	}
	return fmt.Sprintf("%s %d/%d", r.Name, r.Weights[0], r.Weights[1])
}
