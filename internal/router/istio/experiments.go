package istio

import (
	"slices"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// experimentOf names the experiment's Service that an entry of a route stands for, if it stands for one.
func (l lanes) experimentOf(entry tree.Node) string {
	name := entry.Child("destination").Text("subset")
	if name == "" {
		name = hostOf(entry)
	} else if slices.Contains(l.usersSubsets, name) {
		return ""
	}
	if !l.roster.Has(name) {
		return ""
	}
	return name
}

// experimentEntry turns a copy of the canary's entry into an experiment's. A subset keeps the host's
// traffic policy, but finds no pods behind a host whose selector has a lane's hash.
func (l lanes) experimentEntry(entry tree.Node, d router.Destination) {
	destination, host := entry.Child("destination"), hostOf(entry)
	if d.Hash != "" && destination.Text("subset") != "" && host != l.stableHost && host != l.canaryHost && !slices.Contains(l.usersSubsets, d.Service) {
		destination["subset"] = d.Service
		return
	}
	delete(destination, "subset")
	destination["host"] = d.Service + strings.TrimPrefix(destination.Text("host"), host)
	if port := d.Port(destination.Child("port").Int("number", 0)); port != 0 {
		destination["port"] = tree.Object{"number": port}
	}
}

// readRoster takes a subset for one of Argo Rollouts' only if it selects the hash that the status gives.
func (d *destinationRule) readRoster(ro *v1alpha1.Rollout) {
	d.roster = router.ReadRoster(ro, d.object, func(w v1alpha1.WeightDestination) bool {
		return w.PodTemplateHash != "" && subset(specOf(d.object), w.ServiceName).Child("labels").Text(v1alpha1.HashLabel) == w.PodTemplateHash
	})
}

// usersSubsets are the names that an experiment cannot have.
func (d destinationRule) usersSubsets() []string {
	names := []string{d.names.StableSubsetName, d.names.CanarySubsetName}
	for _, s := range specOf(d.object).List("subsets") {
		if name := s.Text("name"); !d.roster.Has(name) {
			names = append(names, name)
		}
	}
	return append(names, d.names.AdditionalSubsetNames...)
}

// defineSubsets gives each experiment's pods a subset, and returns those that have one.
func (d destinationRule) defineSubsets(spec tree.Node, wanted []router.Destination) []router.Destination {
	users := d.usersSubsets()
	wanted = slices.DeleteFunc(slices.Clone(wanted), func(w router.Destination) bool {
		return slices.Contains(users, w.Service) || (w.Hash == "" && subset(spec, w.Service) == nil)
	})
	spec.SetList("subsets", filter(spec.List("subsets"), func(s tree.Node) bool {
		return slices.Contains(users, s.Text("name")) || slices.ContainsFunc(wanted, func(w router.Destination) bool { return w.Service == s.Text("name") })
	})...)
	for _, w := range wanted {
		if w.Hash != "" {
			selectHash(spec, w.Service, w.Hash)
		}
	}
	return wanted
}
