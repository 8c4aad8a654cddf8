package rollout

import "fmt"

// target is where a release should be. It says nothing of how to get there.
type target struct {
	// stable is nil if it is the current revision or is gone.
	stable *revision
	// pods is the size of each revision. One that is not listed goes to 0.
	pods map[*revision]int
	// why gives the reason for the sizes.
	why string
	// frozen keeps every size as it is.
	frozen bool
	// floor is the fewest available pods that a scale-down may leave.
	floor int

	// services says which revision each Service should select.
	services []binding
}

type binding struct {
	service  string
	revision *revision
}

// aim turns a course into a target.
func aim(v *view, c course) target {
	aborted := c.status.Abort
	t := target{pods: map[*revision]int{}, floor: v.Floor(), frozen: v.ro.Spec.Paused && !aborted}
	serving, trial := c.stable, v.current

	switch {
	case c.stable == nil:
		t.frozen, t.why = true, "aborted, with no stable revision to return to"
		return t
	case c.promoted(v):
		t.pods[v.current] = v.Replicas
		t.why = fmt.Sprintf("all %d replicas run the stable revision", v.Replicas)
	case aborted:
		t.stable, trial = c.stable, c.stable
		t.pods[c.stable] = v.Replicas
		t.why = fmt.Sprintf("aborted: all %d replicas return to stable", v.Replicas)
		// Even with maxUnavailable at 100%, the last healthy pod stays until stable has one (G5),
		// unless there is no room for both.
		if v.Ceiling() > 1 {
			t.floor = v.Quorum()
		}
	default:
		weight := v.weightAt(c.step)
		t.stable = c.stable
		t.pods[v.current], t.pods[c.stable] = Split(v.Replicas, weight, v.MaxSurge > 0)
		t.why = fmt.Sprintf("weight %d of %d replicas is %d canary and %d stable", weight, v.Replicas, t.pods[v.current], t.pods[c.stable])
	}

	for _, b := range []binding{{v.stableService, serving}, {v.updateService, trial}} {
		if b.service != "" {
			t.services = append(t.services, b)
		}
	}
	return t
}

// size is the number of pods that a revision should have.
func (t target) size(r *revision) int {
	if t.frozen || r.leaving() {
		return r.asked
	}
	return t.pods[r]
}

// currentLacks says what the current revision has yet to do to be at the target.
func (t target) currentLacks(v *view) string {
	r, want := v.current, t.pods[v.current]
	if r.asked != want || r.running > want || !r.acknowledged() || r.planned {
		return fmt.Sprintf("%s to be at %s", r.name(), podCount(want))
	}
	if need := v.enough(want); r.serving() < need {
		return fmt.Sprintf("%s of %s to be available, not %d", podCount(need), r.name(), r.serving())
	}
	return ""
}

// lacks says what keeps the target from being reached. Stable's pods only have to exist: a broken
// stable revision must not hold up the release that mends it.
func (t target) lacks(v *view) string {
	if lack := t.currentLacks(v); lack != "" {
		return lack
	}
	for _, r := range v.revisions {
		switch want := t.pods[r]; {
		case r == v.current:
		case r == t.stable && (r.asked != want || r.running != want || !r.acknowledged()):
			return fmt.Sprintf("%s to be at %s", r.name(), podCount(want))
		case r != t.stable && r.available > 0:
			return fmt.Sprintf("the pods of %s to go", r.name())
		}
	}
	return ""
}

func podCount(n int) string {
	if n == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", n)
}
