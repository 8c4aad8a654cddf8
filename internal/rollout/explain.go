package rollout

import (
	"fmt"
	"slices"
)

// settling says what a release that has no more steps to pass is still waiting for.
func settling(v *view, c course, t target) string {
	if t.frozen || (!c.promoted(v) && !c.status.Abort) {
		return ""
	}
	if c.stable.serving() < v.Replicas {
		return fmt.Sprintf("%s of %s to be available, not %d", podCount(v.Replicas), c.stable.name(), c.stable.serving())
	}
	if v.main != nil && t.main != nil && !v.main.selects(t.main) {
		return fmt.Sprintf("the %s lane to move to %s", v.main.name, t.main.name())
	}
	if lack := t.trafficLacks(v); lack != "" {
		return lack
	}
	for _, r := range v.revisions {
		if deadline := t.deadlines[r]; t.pods[r] > 0 && v.now.Before(deadline) {
			return fmt.Sprintf("the scale-down delay of %s to end", r.name())
		}
	}
	return ""
}

// held says which guarantee keeps a release from its next move, if one does.
func held(v *view, c course, t target) *condition {
	switch {
	case t.withdrawn:
		return heldBy(reasonTrafficWithdrawn, fmt.Sprintf("Canary ReplicaSet %q has %d of %s available, which covers weight %d of %d. "+
			"Until it has the others, the rest of its traffic goes to stable, as far as stable covers it.",
			v.current.name(), v.current.serving(), podCount(t.pods[v.current]), t.rise, t.weight))
	case v.refused != "" && !c.status.Abort:
		return heldBy(reasonCreateError, refusal(v).message)
	case c.stable == nil:
		return heldBy(reasonStableCannotServe, "The stable ReplicaSet is gone, so the pods of the aborted revision are kept. Retry, or apply a template that works.")
	case v.unconfirmed() != "":
		return heldBy(reasonRouteUnconfirmed, fmt.Sprintf("%s has not been accepted in its latest version, so pods are kept for its earlier weights. See its status.", v.unconfirmed()))
	}

	// Stable has to take over from an aborted revision, or from an interrupted one that still has a share.
	need, kept := v.Quorum(), func(r *revision) bool { return r != c.stable && (r.serving() > 0 || v.shareOf(r) > 0) }
	if !c.status.Abort {
		kept = func(r *revision) bool { return r != c.stable && r != v.current && v.shareOf(r) > 0 }
		if !c.promoted(v) {
			need = v.Replicas
		}
	}
	if have := c.stable.serving(); have < need && slices.ContainsFunc(v.revisions, kept) {
		return heldBy(reasonStableCannotServe, fmt.Sprintf("Stable ReplicaSet %q has %d of the %d available pods that it needs to serve alone, "+
			"so other revisions keep their healthy pods, and the traffic that it does not cover.", c.stable.name(), have, need))
	}
	return nil
}
