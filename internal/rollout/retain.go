package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// deadline is the time until which a revision that no longer serves keeps its pods.
func (r *revision) deadline() (time.Time, bool) {
	text, ok := r.rs.Annotations[v1alpha1.ScaleDownDeadlineAnnotation]
	if !ok {
		return time.Time{}, false
	}
	deadline, err := time.Parse(time.RFC3339, text)
	return deadline, err == nil
}

// retain keeps the former stable revision, and an aborted one, at their sizes for their delays. These
// run alongside the drain, which holds the pods by other means.
func (t *target) retain(v *view, c course) {
	if !v.routed && v.blueGreen == nil {
		return
	}
	// Kept pods must never use up the room that a release needs.
	crowded := v.capped && (c.stable.asked < t.pods[c.stable] || v.current.asked < t.pods[v.current])
	t.deadlines = map[*revision]time.Time{}
	kept := 0
	for _, r := range slices.SortedFunc(slices.Values(v.revisions), func(a, b *revision) int { return cmp.Compare(b.number, a.number) }) {
		deadline, timed := r.deadline()
		keep := false
		switch {
		case r == c.stable || r.asked == 0:
			continue
		case r == v.current && !c.status.Abort:
			timed = c.fastRollback(v)
		case r == v.current && v.abortDelay != nil:
			// The delay starts when stable has taken over. An explicit 0 keeps the pods for good.
			if !timed && *v.abortDelay != 0 && v.shareOf(r) == 0 && c.stable.serving() >= v.Quorum() {
				deadline, timed = v.stamp().Add(*v.abortDelay), true
			}
			keep = !timed || v.now.Before(deadline)
		case r != v.current:
			if r == c.former && v.scaleDownDelay > 0 {
				deadline, timed = v.stamp().Add(v.scaleDownDelay), true
			}
			keep = timed && v.now.Before(deadline) && kept < v.retainLimit
			kept += count(keep)
		}
		if timed {
			t.deadlines[r] = deadline
		}
		if keep && !crowded {
			t.pods[r] = r.asked
		}
	}
}

// schedule stores a revision's deadline while it has pods.
func (e *edit) schedule(t target) {
	if deadline, ok := t.deadlines[e.revision]; ok && *e.after.Spec.Replicas > 0 {
		e.annotate(v1alpha1.ScaleDownDeadlineAnnotation, deadline.UTC().Format(time.RFC3339), "kept for a quick way back")
	} else if *e.after.Spec.Replicas == 0 {
		e.unannotate(v1alpha1.ScaleDownDeadlineAnnotation, "")
	} else {
		e.unannotate(v1alpha1.ScaleDownDeadlineAnnotation, "it is in use again")
	}
}
