package observer

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Verdict is what a History shows.
type Verdict struct {
	// Violations are in the order of their time.
	Violations []Violation
	// Judged is how many writes each guarantee had a say in. AtLimit is how many of those had no pod to spare.
	Judged, AtLimit map[string]int
	// Promoted and Aborted count releases, first deploys aside.
	Promoted, Aborted int
	// Writes are the controllers' requests to change something, other than Leases and Events.
	Writes int
	// Late is how many of those were under way when their shard was lost, and Raced how many were not held to
	// G1 to G4 because they crossed such a one.
	Late, Raced int
}

// Violation is a broken guarantee.
type Violation struct {
	Guarantee, App, Detail string
	At                     time.Time
	// Story is what led up to it, a line for each change.
	Story []string
}

// Judge checks every write of a History.
func Judge(h History) Verdict {
	v := Verdict{Judged: map[string]int{}, AtLimit: map[string]int{}}
	timelines, changes := map[string]*timeline{}, map[string][]Change{}
	of := func(app string) *timeline {
		if timelines[app] == nil {
			timelines[app] = &timeline{app: app}
		}
		return timelines[app]
	}
	var leases []Change
	for _, c := range h.Changes {
		if c.Resource == Leases {
			leases = append(leases, c)
		} else {
			app := of(AppOf(c.Name)).app
			changes[app] = append(changes[app], c)
		}
	}
	for i := range h.Requests {
		if r := &h.Requests[i]; r.Resource != Leases {
			of(r.App).requests = append(of(r.App).requests, r)
		}
	}
	for _, a := range h.Answers {
		of(a.App).answers = append(of(a.App).answers, a)
	}

	holders := tenuresOf(leases)
	for _, app := range slices.Sorted(maps.Keys(timelines)) {
		j := judge{timeline: timelines[app], verdict: &v}
		slices.SortStableFunc(j.requests, func(a, b *Request) int { return a.Received.Compare(b.Received) })
		j.replay(changes[app])
		j.checkChanges()
		j.checkRequests(h, holders)
		delete(timelines, app) // The moments are large.
	}
	slices.SortStableFunc(v.Violations, func(a, b Violation) int { return a.At.Compare(b.At) })
	return v
}

// judge goes through one App's timeline.
type judge struct {
	*timeline
	verdict *Verdict
	attempt attempt
}

func (j *judge) checkChanges() {
	for i := 1; i < len(j.moments); i++ {
		before, m := &j.moments[i-1], &j.moments[i]
		if before.rollout == nil || m.rollout == nil {
			continue
		}
		j.followRelease(before, m)
		if m.write == nil {
			j.checkUnclaimed(i)
			continue
		}
		w := j.windowOf(i)
		if m.Resource == Rollouts {
			j.checkAbortKept(w)
			j.checkVerdicts(w)
			j.checkPlaceKept(w)
			continue
		}
		j.checkAbortedStaysDown(w)
		j.checkSwitch(w)
		j.checkPodsKept(w)
		if w.raced() {
			j.verdict.Raced++
			continue
		}
		j.checkCeiling(w)
		j.checkAvailability(w)
		j.checkRise(w)
		j.checkShrink(w)
	}
}

// checkUnclaimed keeps a write that the proxy missed from escaping every check. Only a controller moves pods or traffic.
func (j *judge) checkUnclaimed(i int) {
	before, m := &j.moments[i-1], &j.moments[i]
	was, known := before.shares()
	is, _ := m.shares()
	resized := m.Resource == ReplicaSets && m.Object != nil && m.sets[m.Name].Asked != before.sets[m.Name].Asked
	if resized || (known && m.Object != nil && !maps.Equal(was, is)) {
		j.report("The observer", i, m.At, fmt.Sprintf("no request is known to have changed %s/%s", m.Resource, m.Name))
	}
}

// expect counts a write as judged, and reports it unless ok.
func (j *judge) expect(w window, guarantee string, ok bool, format string, args ...any) {
	if j.verdict.Judged[guarantee]++; !ok {
		write := w.after.write
		j.report(guarantee, w.last, write.Received, fmt.Sprintf("%s, which read at revision %d and landed at %d, %s",
			write, j.moments[w.first].Revision, w.after.Revision, fmt.Sprintf(format, args...)))
	}
}

// expectSpare is expect for a limit in pods. spare is how far within it the write stays, under one version of the Rollout.
func (j *judge) expectSpare(w window, guarantee string, spare func(*Rollout) int, format string, args ...any) {
	most := spare(w.rollouts[0])
	for _, r := range w.rollouts[1:] {
		most = max(most, spare(r))
	}
	if most == 0 {
		j.verdict.AtLimit[guarantee]++
	}
	j.expect(w, guarantee, most >= 0, format, args...)
}

func (j *judge) report(guarantee string, last int, at time.Time, detail string) {
	j.verdict.Violations = append(j.verdict.Violations, Violation{Guarantee: guarantee, App: j.app, Detail: detail, At: at, Story: j.story(last)})
}
