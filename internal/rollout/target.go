package rollout

import (
	"fmt"
	"time"

	"github.com/outrigger-cd/outrigger/internal/router"
)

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
	// deadlines are when the revisions that are kept for a quick way back may go.
	deadlines map[*revision]time.Time

	// main and trial are the revisions that the lanes, or the Services, should lead to. Nil leaves one alone.
	main, trial *revision
	// weight is the canary's share, and rise as much of it as its pods allow now.
	weight, rise int
	routes       []router.Route
	// withdrawn means that the canary no longer covers a weight that it had reached.
	withdrawn bool
	// vouched is the share that a revision covers by a rule other than its number of pods.
	vouched map[*revision]int
	// finishing means that a quorum of the current revision is enough to promote it.
	finishing bool
}

// aim turns a course into a target.
func aim(v *view, c course) target {
	aborted := c.status.Abort
	t := target{pods: map[*revision]int{}, vouched: map[*revision]int{}, floor: v.Floor(), main: c.stable, trial: v.current}
	t.frozen = v.ro.Spec.Paused && !aborted && v.blueGreen == nil
	if !c.promoted(v) {
		t.stable = c.stable
	}

	switch {
	case c.stable == nil:
		t.frozen, t.trial, t.why = true, nil, "aborted, with no stable revision to return to"
		return t
	case c.promoted(v):
		t.allOnStable(v)
		t.why = fmt.Sprintf("all %d replicas run the stable revision", v.Replicas)
	case aborted:
		t.allOnStable(v)
		t.why = fmt.Sprintf("aborted: all %d replicas return to stable", v.Replicas)
		// Even with maxUnavailable at 100%, the last healthy pod stays until stable has one (G5),
		// unless there is no room for both.
		if !v.capped || v.Ceiling() > 1 {
			t.floor = v.Quorum()
		}
	case v.barred():
		t.allOnStable(v)
		clear(t.vouched) // Nothing is ending, so a quorum does not cover everything.
		t.why = fmt.Sprintf("all %d replicas stay on stable while the new revision cannot start", v.Replicas)
	case v.blueGreen != nil:
		t.aimBlueGreen(v, c)
	case v.routed:
		t.aimRouted(v, c)
	default:
		weight := v.weightAt(c.step)
		t.pods[v.current], t.pods[c.stable] = Split(v.Replicas, weight, v.MaxSurge > 0)
		t.why = fmt.Sprintf("weight %d of %d replicas is %d canary and %d stable", weight, v.Replicas, t.pods[v.current], t.pods[c.stable])
	}
	if v.blueGreen != nil && v.ro.Spec.Paused && !aborted && !v.main.open() {
		t.main, t.trial = nil, nil
	}
	t.retain(v, c)
	t.doubleForRestart(v, c)
	return t
}

// allOnStable is how every release ends, whether by promotion or by abort.
func (t *target) allOnStable(v *view) {
	t.pods[t.main] = v.Replicas
	if t.main.serving() >= v.Quorum() {
		t.vouched[t.main] = v.maxWeight
	}
	switch {
	case v.blueGreen != nil && v.barred():
		t.trial = nil
	case v.blueGreen == nil:
		t.trial = t.main
	}
}

// size is the number of pods that a revision should ask for.
func (t target) size(v *view, r *revision) int {
	switch {
	case t.frozen && t.withdrawn && v.dynamic && r == t.stable && !r.leaving():
		// A pause must not leave traffic on a canary that has no pods for it.
		return max(r.asked, t.pods[r])
	case t.frozen || r.leaving():
		return r.asked
	case v.cramped && r == v.current && t.stable != nil:
		return min(t.pods[r], r.asked, max(0, v.Ceiling()-t.pods[t.stable]))
	case v.capped && v.routed && r == v.current && t.stable != nil:
		// Stable has first call on the room, so that a canary that is down can hand its share back.
		return min(t.pods[r], v.Ceiling()-t.pods[t.stable])
	}
	return t.pods[r]
}

// covers is the share of the traffic that a revision's available pods can take.
func (t target) covers(v *view, r *revision) int {
	if v.Replicas == 0 {
		return v.maxWeight
	}
	return max(t.vouched[r], min(r.serving(), v.Replicas)*v.maxWeight/v.Replicas)
}

// gains is the share that a revision may be raised to. A canary that has yet to grow to its floor keeps
// what it has and gets no more (G4). Stable is not held so: it must always be able to take traffic back.
func (t target) gains(v *view, r *revision) int {
	if r == v.current && r != t.main && r.asked < v.floored(1) {
		return 0
	}
	return t.covers(v, r)
}

// unserved reports whether the canary is without the traffic that its step gives it. With no router that
// is when it has no pod to take any.
func (t target) unserved(v *view) bool {
	return t.withdrawn || (t.pods[v.current] > 0 && v.current.serving() == 0)
}

// currentLacks says what the current revision has yet to do to be at the target.
func (t target) currentLacks(v *view) wait {
	r, want := v.current, t.pods[v.current]
	need := v.enough(want)
	if t.finishing {
		need = min(need, v.Quorum())
	}
	switch {
	case r.serving() < need:
		return OnPods.wait("%s of %s to be available, not %d", podCount(need), r.name(), r.serving())
	case r.asked != want || r.running > want || !r.acknowledged() || r.planned:
		return OnPods.wait("%s to be at %s", r.name(), podCount(want))
	}
	return t.trafficLacks(v)
}

func (t target) trafficLacks(v *view) wait {
	if v.trial == nil {
		return noWait
	}
	if t.trial == v.current && t.trial != t.main && t.pods[v.current] > 0 && !v.trial.selects(v.current) {
		return OnTraffic.wait("the %s lane to move to %s", v.trial.name, v.current.name())
	}
	if v.trial.weight != t.weight || v.main.weight > v.maxWeight-t.weight {
		return OnTraffic.wait("the weight to go from %d to %d", v.trial.weight, t.weight)
	}
	if name := v.unconfirmed(); name != "" {
		return OnTraffic.wait("%s to be confirmed", name)
	}
	return t.routesLack(v)
}

// routesLack says why the header and mirror routes cannot be added yet.
func (t target) routesLack(v *view) wait {
	if len(t.routes) == 0 || v.trial == nil || v.trial.extra {
		return noWait
	}
	if r := t.deadEnd(v); r != nil {
		return OnTraffic.wait("the %s lane to drain from %s", v.trial.name, r.name())
	}
	return noWait
}

// lacks says what keeps the target from being reached. Stable's pods only have to exist: a broken
// stable revision must not hold up the release that mends it.
func (t target) lacks(v *view) wait {
	if lack := t.currentLacks(v); lack != noWait {
		return lack
	}
	for _, r := range v.revisions {
		switch want := t.pods[r]; {
		case r == v.current:
		case r == t.stable && !v.dynamic && (r.asked != want || r.running != want || !r.acknowledged()):
			return OnPods.wait("%s to be at %s", r.name(), podCount(want))
		case r != t.stable && !v.routed && r.available > 0:
			return OnPods.wait("the pods of %s to go", r.name())
		}
	}
	return noWait
}

func podCount(n int) string {
	if n == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", n)
}
