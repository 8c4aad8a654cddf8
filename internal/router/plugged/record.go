// Package plugged is the router for the plugins under trafficRouting.plugins.
//
// A plugin can be told but not read. So its routing object is a record on the Rollout: the orders are
// written there before any call is made, and a receipt is added once the plugins have taken them. Until then
// the router is Pending, and pods are kept for every order since the last receipt. A crash between a call
// and its receipt therefore costs only another call.
package plugged

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// Annotation holds the record.
const Annotation = v1alpha1.KeyPrefix + "plugin-routes"

// Orders are all that the plugins are to do with the traffic.
type Orders struct {
	// Weight is the canary lane's share out of Whole.
	Weight int `json:"weight"`
	Whole  int `json:"of"`
	// Stable and Canary are the hashes of the lanes' pods.
	Stable string `json:"stable,omitempty"`
	Canary string `json:"canary,omitempty"`
	// Shares and Hashes are those of the experiments' Services.
	Shares map[string]int    `json:"shares,omitempty"`
	Hashes map[string]string `json:"hashes,omitempty"`
	Routes []router.Route    `json:"routes,omitempty"`
	// Ping means that the stable lane is the ping Service of a pair.
	Ping bool `json:"ping,omitempty"`
}

type receipt struct {
	// Basis is the Call's.
	Basis    string `json:"basis"`
	Verified bool   `json:"verified,omitempty"`
	// Shown is the canary's weight in the status at the time. Another there is another controller's.
	Shown int `json:"shown"`
}

// former is what the status shows of the earlier orders, until it is next written.
type former struct {
	Weight int    `json:"weight"`
	Stable string `json:"stable,omitempty"`
	Canary string `json:"canary,omitempty"`
}

type stored struct {
	Orders
	Former  *former  `json:"former,omitempty"`
	Receipt *receipt `json:"receipt,omitempty"`
}

// Record is what is known of the plugins of one Rollout. They all get the same orders.
type Record struct {
	ro      *v1alpha1.Rollout
	plugins []string
	basis   string

	orders Orders
	// written means that the annotation has these orders. Only then may they be sent.
	written bool
	receipt *receipt
	former  *former
	// pinned means that a promotion has left managed routes on what is now the stable lane.
	pinned bool
}

// Names lists the router plugins of a Rollout, but for those that are built in.
func Names(ro *v1alpha1.Rollout) []string {
	canary := ro.Spec.Strategy.Canary
	if canary == nil || canary.TrafficRouting == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(canary.TrafficRouting.Plugins)), func(name string) bool { return name == router.GatewayAPI })
}

// Read returns nil for a Rollout without router plugins. alone says that it has no other router, so that
// the weights in its status are the plugins'.
func Read(ro *v1alpha1.Rollout, alone bool) *Record {
	plugins := Names(ro)
	if len(plugins) == 0 {
		return nil
	}
	r, shown := &Record{ro: ro, plugins: plugins, basis: basisOf(ro)}, shownBy(ro)
	if s, ok := parse(ro); ok {
		r.orders, r.former, r.receipt, r.written = s.Orders, s.Former, s.Receipt, true
		r.heed(shown, alone)
	} else {
		r.orders = shown
	}

	o := &r.orders
	if whole := router.MaxWeight(ro.Spec.Strategy.Canary); o.Whole != whole {
		o.Weight, o.Whole, r.written = (o.Weight*whole+o.Whole-1)/o.Whole, whole, false
	}
	if o.Ping != stableIsPing(ro) {
		o.Weight, o.Stable, o.Canary, o.Ping = o.rest(), o.Canary, o.Stable, !o.Ping
		r.pinned, o.Routes, r.written = len(o.Routes) > 0, nil, false
	}
	if !r.written || (r.receipt != nil && r.receipt.Basis != r.basis) {
		r.receipt = nil
	}
	return r
}

func parse(ro *v1alpha1.Rollout) (s stored, ok bool) {
	err := json.Unmarshal([]byte(ro.Annotations[Annotation]), &s)
	for _, share := range s.Shares {
		if share < 0 || share > math.MaxInt32 {
			return s, false
		}
	}
	return s, err == nil && s.Whole > 0 && s.Whole <= math.MaxInt32 && s.Weight >= 0 && s.Weight <= s.Whole &&
		!slices.ContainsFunc(s.Routes, func(r router.Route) bool { return (r.Header == nil) == (r.Mirror == nil) })
}

// heed lets the status overrule a record that it has outlived, as when Argo Rollouts has had the Rollout
// in between. The status is written before the record, so of our own doing it shows only what the receipt
// says or, without one, these orders or the former.
func (r *Record) heed(shown Orders, alone bool) {
	status, o := &r.ro.Status, r.orders
	if status.Canary.Weights == nil {
		return
	}
	weight := o.Weight
	if r.receipt != nil {
		weight = r.receipt.Shown
	}
	was := cmp.Or(r.former, &former{weight, o.Stable, o.Canary})
	reweighed := (shown.Weight != weight && shown.Weight != was.Weight) || shown.Ping != o.Ping
	repointed := shown.Ping == o.Ping &&
		((shown.Stable == status.StableRS && shown.Stable != o.Stable && shown.Stable != was.Stable) ||
			(shown.Canary == status.CurrentPodHash && shown.Canary != o.Canary && shown.Canary != was.Canary))
	switch {
	case alone && (reweighed || repointed):
		if r.orders, r.written = shown, false; shown.Ping == o.Ping {
			r.orders.Stable, r.orders.Canary, r.orders.Routes = cmp.Or(shown.Stable, o.Stable), cmp.Or(shown.Canary, o.Canary), o.Routes
			r.orders.Hashes = union(shown.Hashes, o.Hashes)
		}
	case repointed:
		r.orders.Stable, r.orders.Canary, r.written = cmp.Or(shown.Stable, o.Stable), cmp.Or(shown.Canary, o.Canary), false
	case reweighed:
		// The weight in the status may be another router's, so it only casts doubt.
		r.receipt = nil
	}
}

// shownBy reads the orders from the status, which is all that Argo Rollouts keeps of them.
func shownBy(ro *v1alpha1.Rollout) Orders {
	canary, weights := ro.Spec.Strategy.Canary, ro.Status.Canary.Weights
	o := Orders{Whole: router.MaxWeight(canary), Ping: stableIsPing(ro)}
	if weights == nil {
		return o
	}
	o.Weight, o.Stable, o.Canary = min(max(0, int(weights.Canary.Weight)), o.Whole), weights.Stable.PodTemplateHash, weights.Canary.PodTemplateHash
	// The status that promotes still has the weights under the lanes' former roles.
	if stable, _ := router.Services(ro); router.UsesPingPong(canary) && weights.Canary.ServiceName == stable {
		o.Ping = !o.Ping
	}
	for _, d := range weights.Additional {
		if d.Weight > 0 {
			o.Shares = union(o.Shares, map[string]int{d.ServiceName: int(d.Weight)})
		}
		if d.PodTemplateHash != "" {
			o.Hashes = union(o.Hashes, map[string]string{d.ServiceName: d.PodTemplateHash})
		}
	}
	return o
}

func stableIsPing(ro *v1alpha1.Rollout) bool {
	return router.UsesPingPong(ro.Spec.Strategy.Canary) && ro.Status.Canary.StablePingPong == v1alpha1.PPPing
}

// basisOf is a digest of what plugins are known to read from the Rollout itself. When it changes, the same
// orders may mean something else to them.
func basisOf(ro *v1alpha1.Rollout) string {
	stable, canary := router.Services(ro)
	// The settings were decoded from JSON, so they encode.
	settings, _ := json.Marshal(ro.Spec.Strategy.Canary.TrafficRouting.Plugins)
	digest := fnv.New64a()
	fmt.Fprintln(digest, string(settings), stable, canary, ro.Status.StableRS, ro.Status.CurrentPodHash, ro.Status.Abort)
	return fmt.Sprintf("%x", digest.Sum64())
}

// union is nil if both are empty, as a map is once it has been through the annotation.
func union[V any](a, b map[string]V) map[string]V {
	if len(a)+len(b) == 0 {
		return nil
	}
	all := make(map[string]V, len(a)+len(b))
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}

// rest is the stable lane's share.
func (o Orders) rest() int {
	rest := o.Whole - o.Weight
	for _, share := range o.Shares {
		rest -= share
	}
	return max(0, rest)
}

func (o Orders) equal(other Orders) bool {
	return o.Weight == other.Weight && o.Whole == other.Whole && o.Stable == other.Stable && o.Canary == other.Canary && o.Ping == other.Ping &&
		maps.Equal(o.Shares, other.Shares) && maps.Equal(o.Hashes, other.Hashes) && len(o.Routes) == len(other.Routes) &&
		(reflect.DeepEqual(o.Routes, other.Routes) || encode(stored{Orders: o}) == encode(stored{Orders: other}))
}

func encode(s stored) string {
	text, _ := json.Marshal(s) // Numbers and strings always encode.
	return string(text)
}

// Name is how messages speak of the plugins.
func (r *Record) Name() string { return "plugin " + strings.Join(r.plugins, " and ") }

// Pending reports whether the plugins may have other orders than the latest.
func (r *Record) Pending() bool { return r.receipt == nil && !r.blank() }

// blank reports whether there is nothing to tell yet, as before a new Rollout has pods.
func (r *Record) blank() bool {
	return !r.written && r.orders.equal(Orders{Whole: r.orders.Whole, Ping: r.orders.Ping})
}

// Call returns the delivery of the orders, or nil while they are not written.
func (r *Record) Call() *Call {
	if !r.written {
		return nil
	}
	return &Call{Plugins: r.plugins, Orders: r.orders, Basis: r.basis}
}

// Acknowledge returns the write that makes the record say how the latest Call went, or nil if it does.
// shown is the canary's weight in the status, which must be stored first.
func (r *Record) Acknowledge(result router.Confirmation, shown int) *router.Change {
	next := stored{Orders: r.orders, Former: r.former}
	if result != router.Pending {
		next.Former, next.Receipt = nil, &receipt{Basis: r.basis, Verified: result == router.Confirmed, Shown: shown}
	}
	if encode(next) == r.ro.Annotations[Annotation] {
		return nil
	}
	return r.write(next)
}

// order returns the write of new orders.
func (r *Record) order(next Orders) *router.Change {
	return r.write(stored{Orders: next, Former: &former{r.orders.Weight, r.orders.Stable, r.orders.Canary}})
}

func (r *Record) write(s stored) *router.Change {
	after := *r.ro
	after.Annotations = union(r.ro.Annotations, map[string]string{Annotation: encode(s)})
	return &router.Change{Before: r.ro, After: &after}
}

// Without returns a shallow copy of the Rollout that has no record.
func Without(ro *v1alpha1.Rollout) *v1alpha1.Rollout {
	after := *ro
	after.Annotations = maps.Clone(ro.Annotations)
	delete(after.Annotations, Annotation)
	return &after
}
