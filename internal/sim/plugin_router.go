package sim

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// pluginRouter is what the router plugins have made of their calls. The proxy follows it, and Decide cannot see it.
// A plugin verifies weights unless its name ends in "silent".
type pluginRouter struct {
	weights, hashes *route
	// settled is when the last change can be verified.
	settled time.Time
	// reverted lasts from a sync from Git until the next SetWeight, and healed is when the proxy has that.
	reverted bool
	healed   time.Time
}

func pluginRoute(name string, r route) *route {
	r.Name, r.UID = name, types.UID(name)
	return &r
}

// routesOfOrders are the routes that the plugins will have once they have obeyed. With ping-pong they go by Services alone.
func routesOfOrders(ro *v1alpha1.Rollout, o plugged.Orders) []*route {
	canary := 1 - int(one(o.Ping))
	weights := pluginRoute("plugin", route{})
	weights.Weights[canary], weights.Weights[1-canary] = o.Weight, o.Whole-o.Weight
	for _, service := range slices.Sorted(maps.Keys(o.Shares)) {
		weights.Additional = append(weights.Additional, router.Destination{Service: service, Weight: o.Shares[service]})
		weights.Weights[1-canary] -= o.Shares[service]
	}
	if len(o.Routes) > 0 {
		weights.Managed, weights.ManagedLane = []string{"any"}, canary
	}
	if router.UsesPingPong(ro.Spec.Strategy.Canary) {
		return []*route{weights}
	}
	return []*route{weights, pluginRoute("plugin's hashes", route{Subsets: &[2]string{o.Stable, o.Canary}})}
}

// storeOrders shows the checks a write of the plugins' orders as the write of a route. That is when the
// controller answers for them: the call may follow at any time.
func (c *Cluster) storeOrders() {
	record := plugged.Read(c.stored.rollout, false)
	if record == nil || record.Call() == nil {
		return
	}
	c.proxy.ordered = routesOfOrders(c.stored.rollout, record.Call().Orders)
	for _, r := range c.proxy.ordered {
		c.storeRoute(r)
	}
}

// installPluginRoutes puts all traffic on stable, as the routes' owner wrote them.
func (c *Cluster) installPluginRoutes() {
	ro := c.stored.rollout
	if len(plugged.Names(ro)) == 0 {
		return
	}
	p := &c.plugins.router
	routes := routesOfOrders(ro, plugged.Orders{Whole: router.MaxWeight(ro.Spec.Strategy.Canary), Ping: canaryLane(ro) == 0})
	p.reverted, p.weights = p.weights != nil, routes[0]
	if len(routes) > 1 {
		p.hashes = routes[1]
	}
	for _, r := range routes {
		c.notifyProxy(r)
	}
}

// unseenRevert reports whether the proxy may have routes that the controller cannot know of.
func (c *Cluster) unseenRevert() bool {
	return c.plugins.router.reverted || c.now.Before(c.plugins.router.healed)
}

// routerClient is one plugin during one delivery.
type routerClient struct {
	c    *Cluster
	name string
	mood Mood
}

// change makes an edit and has the proxy follow it.
func (k *routerClient) change(current **route, edit func(*route)) error {
	if k.mood == Refusing || k.mood == Missing {
		return k.mood.err()
	}
	if *current == nil || k.mood == Stalling {
		return nil
	}
	c, next := k.c, (*current).copy()
	if edit(next); next.sendsAs(*current) {
		return nil
	}
	*current, c.changedAt = next, c.now
	if c.plugins.router.settled = c.now; k.verifies() {
		c.plugins.router.settled = c.now.Add(c.options.ConfirmLag)
	}
	c.proxy.pending = append(c.proxy.pending, update{object: next, applyAt: c.plugins.router.settled.Add(c.options.RouterLag)})
	c.noteCall("%s sets %s", k.name, next)
	return nil
}

func (k *routerClient) verifies() bool { return !strings.HasSuffix(k.name, "silent") }

func (k *routerClient) UpdateHash(_ context.Context, _ *v1alpha1.Rollout, canary, stable string, _ []v1alpha1.WeightDestination) error {
	return k.change(&k.c.plugins.router.hashes, func(r *route) { r.Subsets = &[2]string{stable, canary} })
}

func (k *routerClient) SetWeight(_ context.Context, ro *v1alpha1.Rollout, weight int32, additional []v1alpha1.WeightDestination) error {
	p, options := &k.c.plugins.router, k.c.options
	return k.change(&p.weights, func(r *route) {
		canary, rest := canaryLane(ro), router.MaxWeight(ro.Spec.Strategy.Canary)-int(weight)
		r.Additional = nil
		for _, d := range additional {
			r.Additional, rest = append(r.Additional, router.Destination{Service: d.ServiceName, Weight: int(d.Weight)}), rest-int(d.Weight)
		}
		r.Weights[canary], r.Weights[1-canary] = int(weight), rest
		if p.reverted {
			p.reverted, p.healed = false, k.c.now.Add(options.ConfirmLag+options.RouterLag)
		}
	})
}

func (k *routerClient) manage(ro *v1alpha1.Rollout, name string, wanted bool) error {
	return k.change(&k.c.plugins.router.weights, func(r *route) {
		if !wanted {
			r.Managed = slices.DeleteFunc(r.Managed, func(n string) bool { return n == name })
		} else if r.ManagedLane = canaryLane(ro); !slices.Contains(r.Managed, name) {
			r.Managed = append(r.Managed, name)
		}
	})
}

func (k *routerClient) SetHeaderRoute(_ context.Context, ro *v1alpha1.Rollout, r *v1alpha1.SetHeaderRoute) error {
	return k.manage(ro, r.Name, len(r.Match) > 0)
}

func (k *routerClient) SetMirrorRoute(_ context.Context, ro *v1alpha1.Rollout, r *v1alpha1.SetMirrorRoute) error {
	return k.manage(ro, r.Name, len(r.Match) > 0)
}

func (k *routerClient) RemoveManagedRoutes(context.Context, *v1alpha1.Rollout) error {
	return k.change(&k.c.plugins.router.weights, func(r *route) { r.Managed = nil })
}

func (k *routerClient) Verify(context.Context, *v1alpha1.Rollout, int32, []v1alpha1.WeightDestination) (router.Confirmation, error) {
	switch {
	case k.mood == Hanging, k.mood == Stalling, k.c.now.Before(k.c.plugins.router.settled):
		return router.Pending, k.mood.err()
	case k.verifies():
		return router.Confirmed, nil
	}
	return router.Unreported, nil
}

func (k *routerClient) Answered(err error) bool { return errors.Is(err, errPluginsOwn) }
