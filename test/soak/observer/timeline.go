package observer

import (
	"net/http"
	"slices"
	"time"
)

// moment is a change, and the App just after it.
type moment struct {
	Change
	state
	// write is the controller's request that made the change, if one did.
	write *Request
	// evicted is the pod, as it was, that the write removed.
	evicted *Pod
}

// timeline is the history of one App.
type timeline struct {
	app     string
	moments []moment
	// requests are in the order of their arrival.
	requests []*Request
	answers  []Answer
}

// replay builds the moments, and finds the write behind each.
func (t *timeline) replay(changes []Change) {
	type object struct{ resource, name string }
	writes := map[object][]*Request{}
	for _, r := range t.requests {
		if r.Writes() {
			writes[object{r.Resource, r.Name}] = append(writes[object{r.Resource, r.Name}], r)
		}
	}
	var app App
	previous := map[object]int64{}
	// The first moment is the empty App, so that every change has one before it.
	t.moments = make([]moment, 1, len(changes)+1)
	for _, c := range changes {
		id, m := object{c.Resource, c.Name}, moment{Change: c}
		was := app.pods[c.Name]
		app.Apply(c)
		is := app.pods[c.Name]
		ends := c.Object == nil
		if c.Resource == Pods {
			ends = was != nil && !was.Terminating && (is == nil || is.Terminating)
		}
		m.state, m.write = app.state, author(writes[id], c, previous[id], ends)
		if m.write != nil && m.write.Subresource == "eviction" {
			m.evicted = was
		}
		if previous[id] = c.Revision; c.Object == nil {
			delete(previous, id)
		}
		t.moments = append(t.moments, m)
	}
}

// author picks, from the writes to an object, the one that made a change. ends means that the change removes the object.
func author(writes []*Request, c Change, previous int64, ends bool) (found *Request) {
	for _, w := range writes {
		removal := w.Method == http.MethodDelete || w.Subresource == "eviction"
		switch {
		case w.Seen >= c.Revision:
		case removal:
			if ends && w.succeeded() {
				found = w
			}
		case w.succeeded() && w.Result == c.Revision:
			return w
		// With no answer, the guard tells. But a person may have written a Rollout first, and Kubernetes a pod.
		case w.inDoubt() && w.Guard == previous && c.Resource != Rollouts && c.Resource != Pods:
			found = w
		}
	}
	return found
}

// at returns the index of the moment that was current at a revision.
func (t *timeline) at(revision int64) int {
	i, exact := slices.BinarySearchFunc(t.moments, revision, func(m moment, revision int64) int { return int(m.Revision - revision) })
	if exact {
		return i
	}
	return max(i-1, 0)
}

// readsLast is the longest that a read can stand for. No pass takes as long, since its term would have ended.
const readsLast = 30 * time.Second

// window is a write, and the moments that its process may have had in mind. A write answers for the world
// as it was at its reads, so it is in the right if the kindest of those moments allows it.
type window struct {
	*timeline
	// first is the moment at which the ReplicaSets were read, and last that of the write itself.
	first, last   int
	before, after *moment
	// rollouts are the versions that the process may have acted on.
	rollouts []*Rollout
}

func (t *timeline) windowOf(last int) window {
	w := window{timeline: t, last: last, before: &t.moments[last-1], after: &t.moments[last]}
	write := w.after.write
	setsRead, rolloutRead := w.reads()
	w.first = min(t.at(setsRead), last-1)
	if write.Resource == Rollouts {
		rolloutRead = w.before.Revision // Its guard proves that.
	}
	for _, m := range t.moments[min(t.at(rolloutRead), last-1):last] {
		if m.rollout != nil && !slices.Contains(w.rollouts, m.rollout) {
			w.rollouts = append(w.rollouts, m.rollout)
		}
	}
	return w
}

// reads returns the revisions at which the process last learnt of the ReplicaSets and of the Rollout. What it
// has not read lately, it answers for as it was when the write arrived.
func (w window) reads() (sets, rollout int64) {
	write := w.after.write
	unread := map[string]bool{}
	for name, s := range w.before.sets {
		if s.Experiment == "" && !s.deleted {
			unread[name] = true
		}
	}
	// An Experiment's own passes read the Rollout's metadata, which says nothing of what the Rollout's pass knows.
	hasExperiment := w.before.rollout != nil && slices.ContainsFunc(w.before.rollout.Steps, func(s Step) bool { return s.Gate == ExperimentGate })
	sets, rollout = write.Seen, 0
	end, _ := slices.BinarySearchFunc(w.requests, write.Received, func(r *Request, at time.Time) int { return r.Received.Compare(at) })
	for _, r := range slices.Backward(w.requests[:end]) {
		if write.Received.Sub(r.Received) > readsLast {
			break
		}
		switch {
		case r.Process != write.Process || !r.succeeded() || r.Answered.After(write.Received):
		case r.Resource == Rollouts && rollout == 0 && (!r.MetadataOnly || !hasExperiment):
			if rollout = r.Seen; r.Writes() {
				rollout = r.Result
			}
		case r.Resource == ReplicaSets && !r.Writes() && r.Name == "" && len(unread) > 0:
			sets = r.Seen
			clear(unread)
		case r.Resource == ReplicaSets && !r.Writes() && unread[r.Name]:
			sets = r.Seen
			delete(unread, r.Name)
		}
	}
	if rollout == 0 {
		rollout = sets
	}
	return sets, rollout
}

// raced reports whether a write that moves pods or traffic crossed another, which G7 allows of a request that
// was under way when its term ended. Neither could know of the other.
func (w window) raced() bool {
	write := w.after.write
	for i := w.first + 1; i < w.last; i++ {
		m := &w.moments[i]
		if m.write == nil || m.Resource == Rollouts {
			continue
		}
		if m.write.Process != write.Process || m.write.Seen < w.moments[w.first].Revision || m.write.Received.After(write.Received) {
			return true
		}
	}
	return false
}

// allows reports whether any version of the Rollout that the process may have acted on passes a test.
func (w window) allows(test func(*Rollout) bool) bool { return slices.ContainsFunc(w.rollouts, test) }

// credit is the most available pods that the process could count on a ReplicaSet to have after the write.
// A pod that the world took counts until that was reported and read. One that the controller took does not.
func (w window) credit(name string) (pods int) {
	reported, ready := 0, 0
	for _, m := range w.moments[w.first:w.last] {
		reported, ready = max(reported, m.sets[name].Reported), max(ready, m.sets[name].ready)
	}
	// A status that overstates was true once. All that the controller has done since then is charged to it.
	start := w.first
	for ready < reported && start > 0 {
		start--
		ready = w.moments[start].sets[name].ready
	}
	for _, m := range w.moments[start : w.last+1] {
		if m.evicted != nil && m.evicted.Owner == name && m.evicted.Ready {
			pods--
		}
		s := m.sets[name]
		pods = min(max(pods, s.ready), s.Asked)
	}
	return pods
}

// shrunk returns the ReplicaSet that the write scales down, and whether that is known to cost an available pod.
func (w window) shrunk() (name string, costly bool) {
	name = w.after.Name
	size := w.after.sets[name].Asked
	if w.after.Resource != ReplicaSets || size >= w.before.sets[name].Asked {
		return "", false
	}
	return name, !slices.ContainsFunc(w.moments[w.first:w.last], func(m moment) bool { return min(m.sets[name].ready, m.sets[name].Reported) <= size })
}

// grown returns the ReplicaSet of the Rollout's own that the write gives more pods.
func (w window) grown() string {
	name := w.after.Name
	if s := w.after.sets[name]; w.after.Resource == ReplicaSets && s.Experiment == "" && s.Asked > w.before.sets[name].Asked {
		return name
	}
	return ""
}
