package rollout

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// unroutable lists the header and mirror steps that some routing object has no place for. It asks each
// object for the route and sees whether that makes a difference.
func unroutable(v *view) []string {
	var out []string
	probe := func(path *field.Path, route router.Route) {
		var deaf []string
		for i, r := range v.routers {
			with, without := r.Steer(router.Want{Weight: 1, Routes: []router.Route{route}}), r.Steer(router.Want{Weight: 1})
			if v.states[i].Split != nil && slices.EqualFunc(with.Writes(), without.Writes(), func(a, b *router.Change) bool { return equal.Semantic(a.After, b.After) }) {
				deaf = append(deaf, v.states[i].Name)
			}
		}
		if len(deaf) > 0 {
			out = append(out, path.String()+": has no effect on "+strings.Join(deaf, ", "))
		}
	}
	for i, step := range v.steps {
		if header := step.SetHeaderRoute; header != nil && len(header.Match) > 0 {
			probe(canaryPath.Child("steps").Index(i).Child("setHeaderRoute"), router.Route{Header: header})
		}
		if mirror := step.SetMirrorRoute; mirror != nil && len(mirror.Match) > 0 {
			probe(canaryPath.Child("steps").Index(i).Child("setMirrorRoute"), router.Route{Mirror: mirror})
		}
	}
	return out
}
