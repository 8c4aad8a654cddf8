package observer

import "time"

// podsFor is how many pods cover a share.
func (r *Rules) podsFor(share int) int { return (share*r.Replicas + whole - 1) / whole }

// checkRise is G3 and G4 on the way up.
func (j *judge) checkRise(w window) {
	was, known := w.before.shares()
	is, _ := w.after.shares()
	for name, share := range is {
		if !known || share <= was[name] {
			continue
		}
		s, pods := w.after.sets[name], w.credit(name)
		switch {
		case name == "":
			j.expect(w, "G3", false, "leaves weight %d leading to no ReplicaSet", share)
			continue
		case !w.allows(func(r *Rollout) bool { return share <= r.entitlement(s) }):
			j.expect(w, "G3", false, "gives %s weight %d, and it is allowed %d", name, share, w.after.rollout.entitlement(s))
			continue
		}
		j.expectSpare(w, "G3", func(r *Rollout) int { return pods - r.cover(s, share) }, "gives %s weight %d, with %d available pods", name, share, pods)

		// A ceiling or a pause may keep a side from its floor, and stable is there whatever its size.
		if w.after.rollout.MinPods > 0 && s.Experiment == "" && !w.allows(func(r *Rollout) bool { return r.Stable == s.Hash || r.Ceiling > 0 || r.Paused }) {
			j.expectSpare(w, "G4", func(r *Rollout) int { return s.Asked - r.MinPods }, "gives traffic to %s, which asks for %d pods", name, s.Asked)
		}
	}
}

// entitlement is the most traffic that a ReplicaSet may be given: unapproved code gets no extra.
func (r *Rollout) entitlement(s set) int {
	atStep := r.Step < len(r.Steps)
	switch {
	case s.Experiment != "":
		if !r.Abort && atStep && r.Steps[r.Step].Gate == ExperimentGate {
			return whole
		}
		return 0
	case s.Hash == r.Stable:
		return whole
	case s.Hash != r.Current || r.Abort:
		return 0
	case atStep:
		return r.Steps[r.Step].Weight
	}
	return whole
}

// cover is how many available pods a ReplicaSet needs before its share may rise to the one given.
func (r *Rollout) cover(s set, share int) int {
	pods := r.podsFor(share)
	endsAbort := s.Hash == r.Stable && r.Abort
	endsPromotion := s.Hash == r.Current && (r.Stable == r.Current || (!r.blueGreen() && r.Step == len(r.Steps)))
	switch {
	case s.Experiment != "":
		return min(pods, max(s.Asked, 1))
	case endsAbort, endsPromotion:
		return min(pods, max(r.Floor, 1))
	}
	return pods
}

// checkShrink is G3 and G4 on the way down.
func (j *judge) checkShrink(w window) {
	name, costly := w.shrunk()
	now, known := w.before.shares()
	if name == "" || !known {
		return
	}
	s, share := w.after.sets[name], w.inFlight(name)
	pods := s.Asked
	if costly {
		pods = w.credit(name)
	}
	j.expectSpare(w, "G3", func(r *Rollout) int { return pods - r.podsFor(share) }, "leaves %d pods while weight %d may reach them", pods, share)
	if w.after.rollout.MinPods > 0 && now[name] > 0 && s.Experiment == "" {
		j.expectSpare(w, "G4", func(r *Rollout) int { return s.Asked - r.MinPods }, "leaves a serving side %d pods", s.Asked)
	}
}

// inFlight is the highest share that a ReplicaSet has had within the drain time before the write. A share is
// taken to have ended at the earliest that it can have: when the request that ended it arrived, or when the
// gateway sent its confirmation, if it gives one.
func (w window) inFlight(name string) (share int) {
	since := w.after.write.Received.Add(-w.after.rollout.Drain)
	for i := w.last - 1; i > 0; i-- {
		m := &w.moments[i]
		shares, _ := m.shares()
		share = max(share, shares[name])
		route, reweighs := m.Object.(*Route)
		var began time.Time
		if m.write != nil {
			began = m.write.Received
		} else if reweighs {
			began = route.ConfirmedAt
		}
		if (reweighs || m.Resource == Services) && !m.route.pending() && began.Before(since) {
			break
		}
	}
	return share
}
