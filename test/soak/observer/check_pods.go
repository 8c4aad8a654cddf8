package observer

import "math"

// checkCeiling is G1.
func (j *judge) checkCeiling(w window) {
	if w.grown() == "" || w.after.rollout.Ceiling == 0 {
		return
	}
	fewest := math.MaxInt
	for _, m := range w.moments[w.first:w.last] {
		pods := 0
		for name, s := range w.after.sets {
			if then := m.sets[name]; s.Experiment == "" {
				if pods += max(s.Asked, then.live); w.after.rollout.WaitForExit {
					pods += then.terminating
				}
			}
		}
		fewest = min(fewest, pods)
	}
	j.expectSpare(w, "G1", func(r *Rollout) int { return r.Ceiling - fewest }, "makes %d pods, and the ceiling is %d", fewest, w.after.rollout.Ceiling)
}

// checkAvailability is G2.
func (j *judge) checkAvailability(w window) {
	name, costly := w.shrunk()
	evicted := w.after.evicted
	if evicted != nil {
		name, costly = evicted.Owner, evicted.Ready
	}
	if !costly || w.before.sets[name].Experiment != "" {
		return
	}
	left := 0
	for name, s := range w.after.sets {
		if s.Experiment == "" {
			left += w.credit(name)
		}
	}
	j.expectSpare(w, "G2", func(r *Rollout) int {
		if evicted != nil || r.restartsByScaling() {
			return left - min(r.Floor, r.Replicas-1)
		}
		return left - r.Floor
	}, "leaves %d available pods, and the floor is %d", left, w.after.rollout.Floor)
}

func (r *Rollout) restartsByScaling() bool { return r.WaitForExit && !r.Restarted }

// checkPodsKept is G8 for pods: whichever process has the Rollout, none is replaced unless a person asked.
func (j *judge) checkPodsKept(w window) {
	name := w.after.Name
	s := w.after.sets[name]
	if pod := w.after.evicted; pod != nil {
		j.expect(w, "G8", w.allows(func(r *Rollout) bool { return pod.Created.Before(r.RestartAt) }), "evicts a pod that no restart is meant for")
	}
	if w.after.Resource != ReplicaSets || s.Experiment != "" {
		return
	}
	if _, existed := w.before.sets[name]; !existed {
		twin := ""
		for other, candidate := range w.before.sets {
			if candidate.Image == s.Image && candidate.Experiment == "" && !candidate.deleted {
				twin = other
			}
		}
		j.expect(w, "G8", twin == "", "creates a revision for the template that %s has", twin)
	}
	if shrunk, _ := w.shrunk(); shrunk != "" && w.allows(func(r *Rollout) bool { return r.Stable == s.Hash && r.Current == s.Hash }) {
		j.expect(w, "G8", w.allows(func(r *Rollout) bool {
			return r.Stable != s.Hash || r.Current != s.Hash || s.Asked >= r.Replicas || r.restartsByScaling()
		}), "takes the only revision down to %d pods", s.Asked)
	}
}
