package observer

import (
	"fmt"
	"time"
)

// attempt is one try at a release. A new template or an abort ends it, and its evidence and approvals with it.
type attempt struct {
	// began is no later than its true beginning.
	began time.Time
	// approved has the steps at whose pause a person has promoted. Blue-green's is 0.
	approved map[int]bool
	// waived means that it needs no evidence: a person has promoted it fully, or it goes back to pods that are still kept.
	waived bool
}

// followRelease keeps the observer's own record of the attempt.
func (j *judge) followRelease(before, m *moment) {
	was, is := before.rollout, m.rollout
	if is.Stable != was.Stable && was.Stable != "" {
		j.verdict.Promoted++
	}
	aborted := is.AbortSeen && (!was.AbortSeen || is.Current != was.Current)
	if aborted {
		j.verdict.Aborted++
	}
	// The evidence for an abort is looked at afterwards, so the attempt ends only at the retry.
	if retried := was.AbortSeen && !is.AbortSeen; retried || is.Current != was.Current {
		j.attempt = attempt{began: j.attempt.began}
		if m.write != nil {
			j.attempt.began = m.write.Received
		}
		j.attempt.waived = is.Current == was.Current && was.PromoteFull
	}
	if m.Resource == Rollouts && m.write == nil {
		j.attempt.waived = j.attempt.waived || (is.PromoteFull && !was.PromoteFull)
		if (was.AtPause || was.Step != is.Step) && !is.AtPause && is.ControllerPause {
			j.attempt.approved = map[int]bool{is.Step: true}
		}
	}
	current, stable := m.sets[m.revision(is.Current)], m.sets[m.revision(is.Stable)]
	j.attempt.waived = j.attempt.waived || (is.blueGreen() && current.Kept && !current.Created.After(stable.Created))
}

// measured counts the provider's answers in this attempt, up to a write.
func (j *judge) measured(w window, hash string, counts func(Answer) bool) (n int) {
	for _, a := range j.answers {
		if a.Hash == hash && a.At.After(j.attempt.began) && a.At.Before(w.after.write.Received) && counts(a) {
			n++
		}
	}
	return n
}

func (j *judge) needEvidence(w window, hash, gate string, needed int) {
	good := j.measured(w, hash, func(a Answer) bool { return a.Gate == gate && a.Good })
	j.expect(w, "G6", j.attempt.waived || good >= needed, "passes the %s gate on %d good measurements, and needs %d", gate, good, needed)
}

func (j *judge) needApproval(w window, step int) {
	j.expect(w, "G6", j.attempt.waived || j.attempt.approved[step], "passes the pause at step %d, which nobody has promoted", step)
}

// checkVerdicts is G6 for a status: the gates that it passes, and an abort.
func (j *judge) checkVerdicts(w window) {
	was, is := w.before.rollout, w.after.rollout
	if is.Abort && !was.Abort {
		j.expect(w, "G6", j.measured(w, is.Current, func(a Answer) bool { return !a.Good }) > 0, "aborts, and no measurement speaks against the release")
	}
	if was.Stable == "" || was.Stable == is.Current {
		return
	}
	from, to, promoted := was.Step, is.Step, is.Stable == is.Current
	if is.Current != was.Current {
		from = 0
	}
	if promoted {
		to = len(is.Steps)
	}
	for i := from; i < min(to, len(is.Steps)); i++ {
		if step := is.Steps[i]; step.Approval {
			j.needApproval(w, i)
		} else if step.Gate != "" {
			j.needEvidence(w, is.Current, step.Gate, Measurements)
		}
	}
	if promoted && is.Background {
		j.needEvidence(w, is.Current, BackgroundGate, 1)
	}
	if promoted && is.Post {
		j.needEvidence(w, is.Current, PostGate, Measurements)
	}
}

// checkSwitch is G6 for blue-green's active Service.
func (j *judge) checkSwitch(w window) {
	r := w.after.rollout
	was, is := w.before.services[r.Main], w.after.services[r.Main]
	if !r.blueGreen() || was == nil || is == nil || was.Hash == "" || is.Hash == was.Hash || w.allows(func(r *Rollout) bool { return r.Stable == is.Hash }) {
		return
	}
	if r.Pre {
		j.needEvidence(w, is.Hash, PreGate, Measurements)
	}
	if r.Approval {
		j.needApproval(w, 0)
	}
}

// checkAbortKept is G5 for a status.
func (j *judge) checkAbortKept(w window) {
	was, is := w.before.rollout, w.after.rollout
	if !was.Abort || was.Current != is.Current || was.Current == was.Stable || (was.PromoteFull && was.AbortSeen) {
		return
	}
	problem := ""
	switch {
	case !is.Abort:
		problem = "loses the abort"
	case is.PromoteFull:
		problem = "leaves a full promotion pending beside the abort"
	case is.Stable != was.Stable:
		problem = "promotes the aborted revision"
	}
	j.expect(w, "G5", problem == "", "%s", problem)
}

// checkAbortedStaysDown is G5 for a ReplicaSet.
func (j *judge) checkAbortedStaysDown(w window) {
	name, s := w.after.Name, w.after.sets[w.after.Name]
	aborted := func(r *Rollout) bool { return r.Abort && r.Current == s.Hash && r.Stable != s.Hash }
	if w.after.Resource == ReplicaSets && s.Experiment == "" && s.Asked != w.before.sets[name].Asked && w.allows(aborted) {
		j.expect(w, "G5", w.grown() == "" || w.allows(func(r *Rollout) bool { return !aborted(r) }), "grows the aborted revision")
	}
}

// checkPlaceKept is G8 for a status: whichever process has the Rollout, it loses no step and gives no command.
func (j *judge) checkPlaceKept(w window) {
	was, is := w.before.rollout, w.after.rollout
	problem := ""
	switch {
	case is.Generation != was.Generation:
		problem = "changes the spec"
	case is.PromoteFull && !was.PromoteFull:
		problem = "asks for a full promotion"
	case is.Step < was.Step && is.Current == was.Current && !is.Abort:
		problem = fmt.Sprintf("goes back from step %d to %d", was.Step, is.Step)
	}
	j.expect(w, "G8", problem == "", "%s", problem)
}
