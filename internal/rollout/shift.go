package rollout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// shifting is the next safe change to the traffic.
type shifting struct {
	actions []Action
	// exposures allow for the actions, and so must be stored before any of them.
	exposures map[*revision]exposure
}

// shift moves traffic toward the target as far as G3 allows. A plan changes either what the lanes select
// or their weights, never both, so that the state after each write is safe.
func shift(v *view, t target, d detours) shifting {
	if v.main == nil {
		return shifting{}
	}
	// ahead is the worst of each lane before, between and after the writes.
	ahead := map[*lane]*lane{}
	for _, l := range v.lanes() {
		copied := *l
		ahead[l] = &copied
	}
	var s shifting
	if t.main != nil {
		if s.actions = repoint(v, t, d, ahead); len(s.actions) == 0 {
			s.actions = reweigh(v, t, d, ahead)
		}
	}

	worst := slices.Collect(maps.Values(ahead))
	s.exposures = make(map[*revision]exposure, len(v.revisions))
	for _, r := range v.revisions {
		e := r.exposure.raised(v, r, worst)
		if len(s.actions) == 0 && v.unconfirmed() == "" {
			e = e.lowered(v, r)
		}
		s.exposures[r] = e
	}
	return s
}

// repoint gives lanes to the revisions that should have them.
func repoint(v *view, t target, d detours, ahead map[*lane]*lane) []Action {
	var actions []Action
	next := map[*lane]*revision{}
	for _, l := range v.lanes() {
		r := t.successor(v, l)
		if r == nil {
			continue
		}
		next[l] = r
		ahead[l].hashes, ahead[l].weight = append(slices.Clone(l.hashes), r.hash), v.inFlight(l)
		for _, service := range l.unpointed(r) {
			actions = append(actions, selectRevision(v.ro, service, r.hash,
				fmt.Sprintf("%s has %s available for weight %d", r.name(), podCount(r.serving()), l.weight)))
		}
	}
	for i, state := range v.states {
		if state.Subsets == nil {
			continue
		}
		want := *state.Subsets
		if r := next[v.main]; r != nil {
			want.Stable = r.hash
		}
		if r := next[v.trial]; r != nil {
			want.Canary = r.hash
		}
		if change := v.routers[i].Steer(router.Want{Subsets: want, Additional: d.subsets}); change != nil {
			why := fmt.Sprintf("the stable subset is %q and the canary subset %q", want.Stable, want.Canary)
			if len(d.subsets) > 0 {
				why += fmt.Sprintf(", beside %d for experiments", len(d.subsets))
			}
			actions = append(actions, routeActions(change, why)...)
		}
	}
	return actions
}

// successor returns the revision to point a lane at now, or nil to leave it.
func (t target) successor(v *view, l *lane) *revision {
	want := t.main
	if l == v.trial {
		want = t.trial
	}
	switch {
	case want == nil, l.gone, l.selects(want) && len(l.unpointed(want)) == 0:
		return nil
	case t.mayTake(v, l, want):
		return want
	// An interrupted canary's lane waits on stable, so that it never leads to pods that are gone.
	case l == v.trial && !l.selects(want) && !l.selects(t.main) && t.mayTake(v, l, t.main):
		return t.main
	}
	return nil
}

// mayTake reports whether a revision can answer, and is allowed, all that may be coming down a lane.
func (t target) mayTake(v *view, l *lane, r *revision) bool {
	inFlight := v.inFlight(l)
	switch {
	case l == v.trial && r == t.main && l.load() > 0 && !l.open():
		return false // The weight goes to 0 first.
	case l == v.trial && r == t.main && v.pingPong && slices.ContainsFunc(v.revisions, func(o *revision) bool { return o != r && l.reaches(o) && t.pods[o] > 0 }):
		return false // The idle Service of a pair stays on its revision for as long as that is kept.
	case l == v.trial && r != t.main && inFlight > t.rise:
		return false
	case l == v.trial && r != t.main && v.pingPong && inFlight == 0:
		return true // Load balancers want the Service to select the pods before they start.
	case l == v.main && l.open() && r.serving() > 0 && v.lastSelected(r):
		return true // It only gets back what a revert has spread over pods that nobody approved.
	case r.serving() < max(t.podsToSwitch(v, l.service, r), t.podsToSwitch(v, l.paired, r)):
		return false
	case l == v.main && l.open() && r.serving() >= v.Quorum():
		return true
	}
	total := inFlight
	for name, weight := range r.exposure.Lanes {
		if name != l.name {
			total += weight
		}
	}
	return min(total, v.maxWeight) <= max(v.shareOf(r), t.gains(v, r))
}

// lastSelected reports whether the main lane is known to have led to a revision before it lost its hash.
func (v *view) lastSelected(r *revision) bool {
	status := &v.ro.Status
	if v.blueGreen != nil {
		return status.BlueGreen.ActiveSelector == r.hash
	}
	return status.StableRS == r.hash && findCondition(status.Conditions, v1alpha1.RolloutHealthy) != nil
}

// reweigh moves each router's weight toward the target, and keeps its managed routes.
func reweigh(v *view, t target, d detours, ahead map[*lane]*lane) []Action {
	goal, routes := 0, []router.Route(nil)
	if v.trial != nil && t.trial != t.main && v.trial.selects(t.trial) {
		goal = t.rise
		if t.trial.serving() > 0 {
			routes = t.routes
		}
	}

	var actions []Action
	for i, state := range v.states {
		split := state.Split
		if split == nil {
			continue
		}
		weight, why := split.Canary, "repair: it no longer says what it should"
		if goal > weight {
			weight = min(goal, max(weight, t.capacity(v, v.trial)))
		} else {
			weight = min(weight, max(goal, v.maxWeight-router.Total(split.Additional)-max(split.Stable, t.capacity(v, v.main))))
		}
		routes := routes
		if !split.Extra && t.deadEnd(v) != nil {
			routes = nil
		}
		additional := d.allot(v, t, split, weight)
		change := v.routers[i].Steer(router.Want{Weight: weight, Draining: v.inFlight(v.trial) > 0, Routes: routes, Additional: additional})
		if change == nil {
			continue
		}
		var events []Event
		if weight != split.Canary {
			gainer := t.main
			if weight > split.Canary {
				gainer = t.trial
			}
			why = fmt.Sprintf("weight %d, with %s of %s available", weight, podCount(gainer.serving()), gainer.name())
			events = []Event{{Reason: "TrafficWeightUpdated", Message: fmt.Sprintf("Traffic weight updated from %d to %d", split.Canary, weight)}}
		} else if shares := describeShares(additional); shares != describeShares(split.Additional) {
			why = "experiment weights: " + shares
			events = []Event{{Reason: "TrafficWeightUpdated", Message: "Traffic weights of the experiment updated to " + shares}}
		} else if len(routes) > 0 || split.Extra {
			why = fmt.Sprintf("header and mirror routes: %d", len(routes))
		} else if change.Before != nil && change.After == nil {
			why = "no traffic takes it"
		}
		writes := routeActions(change, why)
		if !slices.ContainsFunc(actions, func(a Action) bool { return len(events) > 0 && slices.Contains(a.Events, events[0]) }) {
			writes[0].Events = append(writes[0].Events, events...)
		}
		actions = append(actions, writes...)

		main, trial := ahead[v.main], ahead[v.trial]
		main.weight, trial.weight = max(main.weight, v.maxWeight-weight), max(trial.weight, weight)
		trial.extra = trial.extra || len(routes) > 0
	}
	return actions
}

// capacity is the highest share that a lane may be raised to: what the weakest revision that it may lead
// to covers. Just after a switch that includes the one it has left, whose endpoints a proxy may still have.
func (t target) capacity(v *view, l *lane) int {
	if v.mayNotRise(l) {
		return 0
	}
	other := v.trial
	if l == v.trial {
		other = v.main
	} else if !l.selects(t.main) && !l.open() {
		return 0
	}
	capacity := v.maxWeight
	for _, r := range v.revisions {
		// What a revision gains on one lane it cannot also gain on the other.
		if _, exposed := r.exposure.Lanes[l.name]; exposed && !other.selects(r) {
			capacity = min(capacity, t.gains(v, r))
		}
	}
	return capacity
}

// deadEnd returns a revision with no available pod that the trial lane has left too lately for every proxy to
// know, or nil. Header and mirror routes wait for that, as a weight does.
func (t target) deadEnd(v *view) *revision {
	for _, r := range v.revisions {
		if _, exposed := r.exposure.Lanes[v.trial.name]; exposed && r != t.trial && r.serving() == 0 {
			return r
		}
	}
	return nil
}

func routeActions(change *router.Change, why string) (actions []Action) {
	for _, write := range change.Writes() {
		actions = append(actions, routeAction(write, why))
	}
	return actions
}

func routeAction(change *router.Change, why string) Action {
	action := Action{Verb: Create, Object: change.After, Why: why, Failure: change.Failure}
	if change.Before != nil && change.After == nil {
		action.Verb, action.Object = Delete, change.Before
	} else if change.Before != nil {
		action.Verb, action.Before = Update, change.Before
	}
	if change.Reason != "" {
		action.Events = []Event{{Reason: change.Reason, Message: change.Message}}
	}
	return action
}

// weights is the traffic as the status shows it.
func weights(v *view) *v1alpha1.TrafficWeights {
	if v.trial == nil {
		return nil
	}
	describe := func(l *lane, weight int) v1alpha1.WeightDestination {
		d := v1alpha1.WeightDestination{Weight: narrow(weight)}
		if l.service != nil {
			d.ServiceName = l.service.Name
		}
		if len(l.hashes) > 0 {
			d.PodTemplateHash = l.hashes[0]
		}
		return d
	}
	w := &v1alpha1.TrafficWeights{
		Canary:     describe(v.trial, v.trial.weight),
		Stable:     describe(v.main, max(0, v.maxWeight-v.trial.weight-router.Total(v.additional))),
		Additional: additionalWeights(v),
	}
	if slices.ContainsFunc(v.states, func(s router.State) bool { return s.Split != nil && s.Split.Confirmation != router.Unreported }) {
		w.Verified = new(v.unconfirmed() == "")
	}
	return w
}
