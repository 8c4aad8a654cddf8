// Package weighted reads and sets lists of destinations that share traffic by their "weight" fields.
package weighted

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// List is the destinations of one rule, by lane.
type List struct {
	Stable, Canary, Others []tree.Node
	// Additional are the experiments' destinations, by Service.
	Additional map[string][]tree.Node
	// Unset is the weight of a destination that gives none.
	Unset int64
}

// ByName sorts destinations whose "name" is a Service's, and whose weight is 1 unless given.
func ByName(destinations []tree.Node, stable, canary string) List {
	list := By(func(destination tree.Node) string { return destination.Text("name") }, destinations, stable, canary)
	list.Unset = 1
	return list
}

// By sorts destinations by what nameOf says that they lead to.
func By(nameOf func(tree.Node) string, destinations []tree.Node, stable, canary string) (list List) {
	for _, destination := range destinations {
		switch nameOf(destination) {
		case stable:
			list.Stable = append(list.Stable, destination)
		case canary:
			list.Canary = append(list.Canary, destination)
		default:
			list.Others = append(list.Others, destination)
		}
	}
	return list
}

// SetAside moves the experiments' destinations out of Others. experimentOf gives each one's Service.
func (l List) SetAside(experimentOf func(tree.Node) string) List {
	others := l.Others
	l.Others, l.Additional = nil, map[string][]tree.Node{}
	for _, destination := range others {
		if service := experimentOf(destination); service != "" {
			l.Additional[service] = append(l.Additional[service], destination)
		} else {
			l.Others = append(l.Others, destination)
		}
	}
	return l
}

// Enlist returns all of a rule's destinations with the wanted ones, at their weights, as its only
// experiments. A missing one starts as a copy of the canary's, which adapt then points at the experiment.
func (l List) Enlist(all []tree.Node, wanted []router.Destination, adapt func(tree.Node, router.Destination)) []tree.Node {
	stale := maps.Clone(l.Additional)
	for _, d := range wanted {
		listed := l.Additional[d.Service]
		if len(listed) == 0 {
			listed = []tree.Node{l.Canary[0].Copy()}
			adapt(listed[0], d)
			all = append(all, listed[0])
		}
		l.Set(listed, int64(d.Weight))
		delete(stale, d.Service)
	}
	for _, listed := range stale {
		all = slices.DeleteFunc(all, func(node tree.Node) bool {
			return slices.ContainsFunc(listed, func(old tree.Node) bool { return tree.Equal(node, old) })
		})
	}
	return all
}

// Splits reports whether both lanes are there.
func (l List) Splits() bool { return len(l.Stable) > 0 && len(l.Canary) > 0 }

// Pins reports whether the stable lane is there without the canary's, and so keeps its traffic at any weight.
func (l List) Pins() bool { return len(l.Stable) > 0 && len(l.Canary) == 0 }

// Sum adds up the weights of some of its destinations.
func (l List) Sum(destinations []tree.Node) (sum int64) {
	for _, destination := range destinations {
		sum = Add(sum, max(destination.Int("weight", l.Unset), 0))
	}
	return sum
}

// Set gives a weight to some of its destinations, in even parts, unless they have it already.
func (l List) Set(destinations []tree.Node, weight int64) {
	if l.Sum(destinations) == weight {
		return
	}
	for i, destination := range destinations {
		part := weight / int64(len(destinations)-i)
		destination["weight"] = part
		weight -= part
	}
}

// Split returns the highest share that any of the lists gives each lane.
func Split(maxWeight int, lists ...List) *router.Split {
	var split router.Split
	for _, l := range lists {
		stable, canary := l.Sum(l.Stable), l.Sum(l.Canary)
		// Other destinations count only as far as they fill the lanes up to maxWeight. With 80, 20 and
		// a third of 50, the canary still has a fifth of the traffic that the Rollout's pods get.
		ours := Add(stable, canary)
		for _, listed := range l.Additional {
			ours = Add(ours, l.Sum(listed))
		}
		whole := min(Add(ours, l.Sum(l.Others)), max(ours, int64(maxWeight)))
		for _, service := range slices.Sorted(maps.Keys(l.Additional)) {
			split.Additional = router.Highest(split.Additional, router.Destination{Service: service, Weight: Share(l.Sum(l.Additional[service]), whole, maxWeight)})
		}
		split.Stable = max(split.Stable, Share(stable, whole, maxWeight))
		split.Canary = max(split.Canary, Share(canary, whole, maxWeight))
	}
	return &split
}

// Add sums two weights that are not negative. It stops at the largest number, so that a share of the
// sum errs upward.
func Add(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// Share is part/whole out of maxWeight, rounded up so that some traffic never reads as none.
func Share(part, whole int64, maxWeight int) int {
	if part <= 0 || whole <= 0 || maxWeight <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(min(part, whole)), uint64(maxWeight))
	share, rest := bits.Div64(high, low, uint64(whole))
	return int(share + min(rest, 1))
}
