package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// moves are the writes that bring a release closer to its target.
type moves struct {
	// prepare comes before the status write, because the status relies on it. actions come after.
	prepare, actions []Action
	// held says why a guarantee keeps the release where it is, and unprotected why a node drain could hurt it.
	held, unprotected *condition
	// released means that pods go which a timer had kept.
	released bool
	// givenUp is how many available pods go with these scale-downs, and with those that are under way.
	givenUp int

	routerCall *plugged.Call

	need    *Need
	waiting wait
	wakeAt  time.Time
}

// maxPodWrites bounds one plan, so that a large Rollout neither holds a worker nor acts on an old Snapshot.
const maxPodWrites = 50

func move(v *view, c course, t target) moves {
	if c.promotion != "" && v.main != nil {
		return handOver(v, c, t)
	}
	d := planDetours(v, c)
	s := shift(v, t, d)
	z := resize(v, t, s.exposures)
	if z.need != nil {
		return moves{need: z.need}
	}
	enrolments, barred := enrol(v)
	if barred {
		z.sizes[v.current] = min(z.sizes[v.current], v.current.asked)
		z.waiting = OnTraffic.wait("the former canary to drain, since the mesh has a place for only one")
	}
	re := restart(v, c, t, z, s.exposures)
	told := tell(v, c, s)
	m := moves{
		routerCall: told.call,

		held:    cmp.Or(held(v, c, t), z.held, c.stepPluginHold()),
		waiting: cmp.Or(re.waiting, z.waiting, settling(v, c, t), d.waiting),
		wakeAt:  earliest(z.wakeAt, re.wakeAt, d.wakeAt, told.wakeAt),
	}

	var replicaSets, relabels []Action
	if v.current.planned {
		m.prepare = enrolments
	} else {
		replicaSets = enrolments
	}
	for _, r := range v.revisions {
		if r.leaving() || (r.planned && v.refused != "") {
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
		e.schedule(t)
		e.expose(v, s.exposures[r])

		m.wakeAt = earliest(m.wakeAt, s.exposures[r].At)
		if deadline := t.deadlines[r]; v.now.Before(deadline) {
			m.wakeAt = earliest(m.wakeAt, deadline)
		}
		if e.unsettled() {
			m.wakeAt = earliest(m.wakeAt, v.nextPodCheck())
		}
		m.givenUp += r.available - r.availableAt(z.sizes[r])
		m.released = m.released || (z.sizes[r] < r.asked && (!r.drainedAt.IsZero() || r.marked(v1alpha1.ScaleDownDeadlineAnnotation)))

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
	budgets, unprotected := protect(v, t, z.sizes, s.exposures)
	m.unprotected = unprotected

	// A plain Service leaves a revision before that shrinks. Lanes move after the ReplicaSets and
	// Experiments, which store the exposures. What is only housekeeping follows, so that its failure holds
	// up no traffic, and evictions come last, since a refusal ends the plan.
	m.actions = slices.Concat(numberRollout(v), switchServices(v, t), replicaSets, d.expose, s.actions, told.actions,
		d.release, d.start(v, c, s), budgets, trimHistory(v, c), relabels[:min(len(relabels), maxPodWrites)], c.errands(v), re.actions)
	if len(re.actions) == 0 {
		m.actions = append(m.actions, scaleWorkload(v, c, z.available)...)
	}
	return m
}

// handOver is all that goes with a promotion where there are lanes, whose roles were read as they were
// before it. The former stable revision gets its deadline first: afterwards nothing tells it from an
// interrupted canary.
func handOver(v *view, c course, t target) moves {
	m := moves{unprotected: storedCondition(v.ro.Status.Conditions, v1alpha1.RolloutUnprotected), waiting: OnController.wait("the promotion to be stored")}
	for _, r := range v.revisions {
		e := newEdit(r)
		switch {
		case r.planned:
			e.describe(v, c, t)
			e.relabel(v, c)
		case r == c.former:
			e.schedule(t)
		}
		if action := e.action(v); action != nil {
			m.prepare = append(m.prepare, *action)
		}
	}
	return m
}

// numberRollout copies the current revision's number, and the workload's generation and UID, to the Rollout.
func numberRollout(v *view) []Action {
	number, generation, uid := strconv.Itoa(v.currentNumber()), v.workloadGeneration(), v.workloadUID()
	if has := v.ro.Annotations; has[v1alpha1.RevisionAnnotation] == number &&
		has[v1alpha1.WorkloadGenerationAnnotation] == generation && has[v1alpha1.WorkloadUIDAnnotation] == uid {
		return nil
	}
	after := *v.ro
	after.Annotations = with(v.ro.Annotations, v1alpha1.RevisionAnnotation, number)
	if after.Annotations[v1alpha1.WorkloadGenerationAnnotation] = generation; generation == "" {
		delete(after.Annotations, v1alpha1.WorkloadGenerationAnnotation)
	}
	if after.Annotations[v1alpha1.WorkloadUIDAnnotation] = uid; uid == "" {
		delete(after.Annotations, v1alpha1.WorkloadUIDAnnotation)
	}
	return []Action{{Verb: Update, Before: v.ro, Object: &after, Why: "revision " + number}}
}

// trimHistory deletes the oldest revisions beyond the limit, once they are empty.
func trimHistory(v *view, c course) []Action {
	old := slices.DeleteFunc(slices.Clone(v.revisions), func(r *revision) bool { return r == v.current || r == c.stable || r.leaving() })
	var actions []Action
	for _, r := range old[:max(0, len(old)-v.historyLimit)] {
		// It may have pods that its status does not show, or be the only record that a lane leads nowhere.
		inUse := r.marked(v1alpha1.RecountAnnotation) || len(r.exposure.Lanes) > 0
		if r.empty() && !inUse {
			actions = append(actions, Action{Verb: Delete, Object: r.rs, Why: fmt.Sprintf("revisionHistoryLimit is %d", v.historyLimit)})
		}
	}
	return actions
}
