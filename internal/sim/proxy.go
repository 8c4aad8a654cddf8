package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// proxy is what really sends the traffic. It learns of each route and each Service late, and separately.
type proxy struct {
	routes   []*route
	services []*corev1.Service
	pending  []update
	// ordered and called are the routes that the plugins are yet to be told of, and are being told of.
	ordered, called []*route
}

// update is a change on its way to the proxy.
type update struct {
	object metav1.Object
	// confirmAt is when a router that reports will have taken it in. It is zero once it has, or if it never says.
	confirmAt time.Time
	applyAt   time.Time
}

func (c *Cluster) notifyProxy(object metav1.Object) {
	u := update{object: object, applyAt: c.now.Add(c.options.RouterLag)}
	if r, ok := object.(*route); ok && r.Reports {
		u.confirmAt = c.now.Add(c.options.ConfirmLag)
	}
	c.proxy.pending = append(c.proxy.pending, u)
}

func (u update) dueAt() time.Time {
	if u.confirmAt.IsZero() {
		return u.applyAt
	}
	return u.confirmAt
}

// blocked reports whether an earlier update of the same object is in the way of the nth.
func (p *proxy) blocked(n int) bool {
	u := p.pending[n]
	return slices.ContainsFunc(p.pending[:n], func(o update) bool {
		return o.object.GetUID() == u.object.GetUID() && (u.confirmAt.IsZero() || !o.confirmAt.IsZero())
	})
}

// advance takes the nth pending update one stage on, unless it is blocked.
func (c *Cluster) advance(n int) bool {
	p := &c.proxy
	if p.blocked(n) {
		return false
	}
	u := p.pending[n]
	if !u.confirmAt.IsZero() {
		p.pending[n] = update{object: u.object, applyAt: c.now.Add(c.options.RouterLag)}
		stored, _ := named(c.stored.routes, u.object.GetName())
		confirmed := stored.copy()
		confirmed.Confirmed = u.object.GetGeneration()
		c.storeRoute(confirmed)
		return true
	}
	p.pending = slices.Delete(p.pending, n, n+1)
	switch object := u.object.(type) {
	case *route:
		p.routes = replaced(p.routes, object)
	case *corev1.Service:
		p.services = replaced(p.services, object)
	}
	c.changedAt = c.now
	c.checker.measure(c)
	return true
}

// runProxy advances the updates that are due, and reports whether there were any.
func (c *Cluster) runProxy() (changed bool) {
	for n := 0; n < len(c.proxy.pending); n++ {
		if !c.now.Before(c.proxy.pending[n].dueAt()) && c.advance(n) {
			changed, n = true, -1
		}
	}
	return changed
}

func (c *Cluster) nextProxyEvent() (next time.Time) {
	for n, u := range c.proxy.pending {
		if !c.proxy.blocked(n) {
			next = earlier(next, u.dueAt())
		}
	}
	return next
}

// laneServices names the Service of each lane.
func laneServices(spec *v1alpha1.RolloutSpec) [2]string {
	switch canary := spec.Strategy.Canary; {
	case spec.Strategy.BlueGreen != nil:
		return [2]string{spec.Strategy.BlueGreen.ActiveService}
	case canary == nil || canary.TrafficRouting == nil:
		return [2]string{}
	case router.UsesPingPong(canary):
		return [2]string{canary.PingPong.PongService, canary.PingPong.PingService}
	default:
		return [2]string{canary.StableService, canary.CanaryService}
	}
}

// shares is the most traffic that each hash can get from any mix of these objects, which may hold several
// versions of each. A lane that selects every pod counts for none, and a header route for a weight of 1.
func shares(spec *v1alpha1.RolloutSpec, routes []*route, services []*corev1.Service) map[string]int {
	if spec.Strategy.BlueGreen == nil && len(routes) == 0 {
		return nil
	}
	out, whole := map[string]int{}, limitsOf(spec).maxWeight
	for lane, name := range laneServices(spec) {
		weight, hashes := 0, map[string]bool{}
		if spec.Strategy.BlueGreen != nil {
			weight = whole
		}
		for _, r := range routes {
			weight = max(weight, r.Weights[lane], int(one(len(r.Managed) > 0 && r.ManagedLane == lane)))
			if r.Subsets != nil {
				hashes[r.Subsets[lane]] = true
			}
		}
		for _, service := range services {
			if service.Name == name {
				hashes[service.Spec.Selector[v1alpha1.HashLabel]] = true
			}
		}
		for hash := range hashes {
			if hash != "" && weight > 0 {
				out[hash] = min(whole, out[hash]+weight)
			}
		}
	}
	return out
}

// Shares is the weight that really reaches each revision now, by its hash. It is empty without a router.
func (c *Cluster) Shares() map[string]int {
	if c.stored.rollout == nil {
		return nil
	}
	return shares(&c.stored.rollout.Spec, c.proxy.routes, c.proxy.services)
}

// sharesInFlight is the most that can reach each revision from now on, with nothing more written.
func (c *Cluster) sharesInFlight() map[string]int {
	routes, services := c.proxy.inFlight()
	return shares(&c.stored.rollout.Spec, routes, services)
}

// inFlight is every version of a route or a Service that the proxy has or will have.
func (p *proxy) inFlight() ([]*route, []*corev1.Service) {
	routes, services := slices.Concat(p.routes, p.ordered, p.called), slices.Clone(p.services)
	for _, u := range p.pending {
		switch object := u.object.(type) {
		case *route:
			routes = append(routes, object)
		case *corev1.Service:
			services = append(services, object)
		}
	}
	return routes, services
}
