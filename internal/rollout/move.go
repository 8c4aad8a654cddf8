package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// moves are the writes that bring a release closer to its target.
type moves struct {
	// prepare comes before the status write, because the status refers to it. actions come after.
	prepare, actions []Action
	// held says why a guarantee keeps the release where it is.
	held *condition

	need    *Need
	waiting string
	wakeAt  time.Time
}

// maxPodWrites bounds one plan, so that a large Rollout neither holds a worker nor acts on an old Snapshot.
const maxPodWrites = 50

func move(v *view, c course, t target) moves {
	z := resize(v, t)
	if z.need != nil {
		return moves{need: z.need}
	}
	re := restart(v, c, t, z)
	m := moves{
		held:    held(v, c),
		waiting: cmp.Or(re.waiting, z.waiting),
		wakeAt:  earliest(z.wakeAt, re.wakeAt),
	}
	if m.waiting == "" && (c.promoted(v) || c.status.Abort) && !t.frozen {
		m.waiting = settling(v, c, t)
	}

	var replicaSets, relabels []Action
	for _, r := range v.revisions {
		if r.leaving() {
			continue
		}
		e := newEdit(r)
		e.describe(v, c, t)
		relabels = append(relabels, e.relabel(v, c)...)
		if re.shrink == r {
			e.scale(v, r.asked-1, "restart: its replacement is asked for once it has exited")
		} else {
			e.scale(v, z.sizes[r], t.why)
		}
		e.recount(v, re.evicts[r])
		if e.unsettled() {
			m.wakeAt = earliest(m.wakeAt, v.nextPodCheck())
		}

		switch action := e.action(v); {
		case action == nil:
		case r.planned:
			m.prepare = append(m.prepare, *action)
		case re.shrink == r:
			re.actions = append(re.actions, *action)
		default:
			replicaSets = append(replicaSets, *action)
		}
	}

	// A Service leaves a revision before that shrinks. Evictions come last, since a refusal ends the plan.
	m.actions = slices.Concat(numberRollout(v), switchServices(v, t), replicaSets, trimHistory(v, c),
		relabels[:min(len(relabels), maxPodWrites)], re.actions)
	return m
}

// settling says what a release that has no more steps to pass is still waiting for.
func settling(v *view, c course, t target) string {
	if want := t.pods[c.stable]; c.stable.serving() < want {
		return fmt.Sprintf("%s of %s to be available, not %d", podCount(want), c.stable.name(), c.stable.serving())
	}
	return ""
}

// held explains an abort that cannot finish (G5).
func held(v *view, c course) *condition {
	if !c.status.Abort {
		return nil
	}
	if c.stable == nil {
		return heldBy(reasonStableCannotServe, "The stable ReplicaSet is gone, so the pods of the aborted revision are kept. Retry, or apply a template that works.")
	}
	others := slices.ContainsFunc(v.revisions, func(r *revision) bool { return r != c.stable && r.serving() > 0 })
	if have := c.stable.serving(); others && have < v.Quorum() {
		return heldBy(reasonStableCannotServe, fmt.Sprintf("Stable ReplicaSet %q has %d of the %d available pods that it needs to serve alone, so healthy pods of other revisions are kept.",
			c.stable.name(), have, v.Quorum()))
	}
	return nil
}

// numberRollout copies the current revision's number to the Rollout.
func numberRollout(v *view) []Action {
	number := strconv.Itoa(v.currentNumber())
	if v.ro.Annotations[v1alpha1.RevisionAnnotation] == number {
		return nil
	}
	after := *v.ro
	after.Annotations = with(v.ro.Annotations, v1alpha1.RevisionAnnotation, number)
	return []Action{{Verb: Update, Before: v.ro, Object: &after, Why: "revision " + number}}
}

// trimHistory deletes the oldest revisions beyond the limit, once they are empty.
func trimHistory(v *view, c course) []Action {
	old := slices.DeleteFunc(slices.Clone(v.revisions), func(r *revision) bool { return r == v.current || r == c.stable || r.leaving() })
	var actions []Action
	for _, r := range old[:max(0, len(old)-v.historyLimit)] {
		// A marked ReplicaSet may have pods that its status does not show, and is about to be written to.
		if r.empty() && !r.marked(v1alpha1.RecountAnnotation) && !r.marked(v1alpha1.RelabelAnnotation) && !r.marked(v1alpha1.EphemeralMetadataAnnotation) {
			actions = append(actions, Action{Verb: Delete, Object: r.rs, Why: fmt.Sprintf("revisionHistoryLimit is %d", v.historyLimit)})
		}
	}
	return actions
}
