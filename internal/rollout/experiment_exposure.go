package rollout

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// experimentExposure is stored on an Experiment that traffic may be reaching, and makes it keep its pods
// and Services. It is there before a route leads to them, and until the proxies have let go (G3).
type experimentExposure struct {
	// Services has the hash of each one's subset, or nothing for one that has none.
	Services map[string]string `json:"services"`
	// From is when the proxies have had time to learn of the subsets.
	From time.Time `json:"from,omitzero"`
	// Until is when they have had time to learn that no route leads here.
	Until time.Time `json:"until,omitzero"`
}

// detours are the experiments' part in the next change to the traffic.
type detours struct {
	goals []router.Destination
	// open means that a weight may rise toward its goal.
	open bool
	// subsets are all that a proxy may be using.
	subsets []router.Destination
	// expose must come before the routes are written. release can wait until after.
	expose, release []Action

	waiting wait
	wakeAt  time.Time
}

func planDetours(v *view, c course) detours {
	d := detours{goals: experimentGoals(v, c)}
	if len(d.goals) == 0 {
		d.waiting = experimentTrafficLacks(v, &c)
	}
	stored, next := map[*v1alpha1.Experiment]experimentExposure{}, map[*v1alpha1.Experiment]experimentExposure{}
	for _, e := range v.experiments {
		var x experimentExposure
		text, marked := e.Annotations[v1alpha1.ExposureAnnotation]
		if json.Unmarshal([]byte(text), &x) != nil {
			x = experimentExposure{}
		}
		stored[e] = x

		switch used := d.inUse(v, c, e, x); {
		case len(used) > 0:
			if used = merged(maps.Clone(x.Services), used); !maps.Equal(used, x.Services) {
				x.From = time.Time{}
			}
			x.Services, x.Until = used, time.Time{}
		case !marked:
			continue
		case (x.Until.IsZero() || v.overlong(x.Until)) && v.unconfirmed() == "":
			x.Until = v.drainEnd()
		}
		if !x.Until.IsZero() && (v.drain == 0 || !v.now.Before(x.Until)) {
			after := *e
			after.Annotations = maps.Clone(e.Annotations)
			delete(after.Annotations, v1alpha1.ExposureAnnotation)
			d.release = append(d.release, Action{Verb: Update, Before: e, Object: &after, Why: "no traffic can reach it"})
			continue
		}
		next[e] = x
		for _, service := range slices.Sorted(maps.Keys(x.Services)) {
			d.subsets = router.Highest(d.subsets, router.Destination{Service: service, Hash: x.Services[service]})
		}
	}
	for _, listed := range v.additional {
		d.subsets = router.Highest(d.subsets, router.Destination{Service: listed.Service})
	}

	for _, e := range v.experiments {
		x, exposed := next[e]
		if !exposed {
			continue
		}
		if e == c.experiment && len(d.goals) > 0 {
			x.From = d.awaitSubsets(v, x.From)
		}
		if !x.Until.IsZero() {
			d.waiting, d.wakeAt = OnExperiment.wait("Experiment %s to drain", e.Name), earliest(d.wakeAt, x.Until)
		}
		if old := stored[e]; maps.Equal(old.Services, x.Services) && old.From.Equal(x.From) && old.Until.Equal(x.Until) {
			continue
		}
		text, _ := json.Marshal(x) // Strings and times always encode.
		after := *e
		after.Annotations = with(e.Annotations, v1alpha1.ExposureAnnotation, string(text))
		if x.Until.IsZero() {
			d.expose = append(d.expose, Action{Verb: Update, Before: e, Object: &after, Why: "traffic may reach it"})
		} else {
			d.release = append(d.release, Action{Verb: Update, Before: e, Object: &after, Why: "draining: no route leads to it"})
		}
	}
	return d
}

// inUse are the Experiment's Services that a route leads to or is about to, with their subsets' hashes.
func (d detours) inUse(v *view, c course, e *v1alpha1.Experiment, stored experimentExposure) map[string]string {
	used := map[string]string{}
	for _, listed := range v.additional {
		if hash, known := stored.Services[listed.Service]; known {
			used[listed.Service] = hash
		}
		for i := range e.Spec.Templates {
			if spec, status := setOf(e, e.Spec.Templates[i].Name); spec != nil && status.ServiceName == listed.Service {
				used[listed.Service] = v.destination(spec, status).Hash
			}
		}
	}
	if e == c.experiment {
		for _, goal := range d.goals {
			used[goal.Service] = goal.Hash
		}
	}
	return used
}

// awaitSubsets opens the way once the proxies know the subsets, since a route to one that they do not
// know fails every request. It returns when that is, or zero if the wait has not begun or is not needed.
func (d *detours) awaitSubsets(v *view, from time.Time) time.Time {
	needed := false
	for i, state := range v.states {
		if state.Subsets == nil {
			continue
		}
		if needed = true; v.routers[i].Steer(router.Want{Subsets: *state.Subsets, Additional: d.subsets}) != nil {
			return time.Time{}
		}
	}
	switch {
	case !needed || v.drain == 0:
		d.open = true
		return time.Time{}
	case from.IsZero(), v.overlong(from):
		from = v.drainEnd()
	}
	if d.open = !v.now.Before(from); !d.open {
		d.wakeAt = earliest(d.wakeAt, from)
	}
	return from
}
