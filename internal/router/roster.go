package router

import (
	"cmp"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// RosterAnnotation is on a routing object while it has destinations or subsets of experiments. It is a JSON
// object that lists their names under each Rollout's "namespace/name".
const RosterAnnotation = v1alpha1.KeyPrefix + "experiments"

// Roster tells the experiments' destinations in one object from the user's own. It is stored in the same
// write as they are, so they are recognised whatever becomes of the Experiment or the controller.
type Roster struct {
	rollout string
	names   []string
}

// ReadRoster also takes in those of the Rollout's status that inherit accepts. That is the only record
// of what Argo Rollouts has added.
func ReadRoster(ro *v1alpha1.Rollout, object *unstructured.Unstructured, inherit func(v1alpha1.WeightDestination) bool) Roster {
	r := Roster{rollout: ro.Namespace + "/" + ro.Name}
	r.names = rosters(object)[r.rollout]
	if weights := ro.Status.Canary.Weights; weights != nil {
		for _, d := range weights.Additional {
			if inherit == nil || inherit(d) {
				r.names = append(r.names, d.ServiceName)
			}
		}
	}
	return r
}

func rosters(object *unstructured.Unstructured) (all map[string][]string) {
	if json.Unmarshal([]byte(object.GetAnnotations()[RosterAnnotation]), &all) != nil || all == nil {
		return map[string][]string{}
	}
	return all
}

// Has reports whether a Service or a subset is an experiment's.
func (r Roster) Has(name string) bool { return name != "" && slices.Contains(r.names, name) }

// With returns the roster with these destinations too.
func (r Roster) With(destinations []Destination) Roster {
	r.names = slices.Clone(r.names)
	for _, d := range destinations {
		r.names = append(r.names, d.Service)
	}
	return r
}

// Store records that the object has these destinations of the Rollout's experiments, and no others.
func (r Roster) Store(object *unstructured.Unstructured, destinations []Destination) {
	all, names := rosters(object), Roster{}.With(destinations).names
	if slices.Sort(names); slices.Equal(all[r.rollout], names) {
		return
	}
	if all[r.rollout] = names; len(names) == 0 {
		delete(all, r.rollout)
	}
	annotations := object.GetAnnotations()
	switch text, _ := json.Marshal(all); { // Strings always encode.
	case len(all) > 0 && annotations == nil:
		annotations = map[string]string{RosterAnnotation: string(text)}
	case len(all) > 0:
		annotations[RosterAnnotation] = string(text)
	case len(annotations) == 1:
		annotations = nil
	default:
		delete(annotations, RosterAnnotation)
	}
	object.SetAnnotations(annotations)
}

// Weighted are the additional destinations that an object with weights lists.
func (w Want) Weighted() []Destination {
	return slices.DeleteFunc(slices.Clone(w.Additional), func(d Destination) bool { return d.Weight <= 0 })
}

// Port is the port of the destination's Service that stands for one of the canary lane's.
func (d Destination) Port(lane int64) int64 { return cmp.Or(d.Ports[lane], d.Ports[0], lane) }

// Total adds up the weights.
func Total(destinations []Destination) (total int) {
	for _, d := range destinations {
		total += d.Weight
	}
	return total
}

// Highest adds a destination to a list, or raises the weight of the one that has its Service.
func Highest(destinations []Destination, d Destination) []Destination {
	i := slices.IndexFunc(destinations, func(o Destination) bool { return o.Service == d.Service })
	if i < 0 {
		return append(destinations, d)
	}
	destinations[i].Weight = max(destinations[i].Weight, d.Weight)
	return destinations
}
