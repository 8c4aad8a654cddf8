package observer

import (
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	plain     = Rules{Replicas: 4, Ceiling: 5, Floor: 3, Steps: []Step{{Weight: 50}, {Weight: 50, Approval: true}, {Weight: 50, Gate: StepGate}}}
	consumer  = Rules{Replicas: 4, Ceiling: 4, Floor: 3, WaitForExit: true, Steps: plain.Steps}
	routed    = Rules{Replicas: 4, Floor: 3, Main: "web-stable", Trial: "web-canary", Drain: 5 * time.Second, Steps: plain.Steps}
	floored   = Rules{Replicas: 4, Floor: 3, MinPods: 2, Main: routed.Main, Trial: routed.Trial, Steps: plain.Steps}
	watched   = Rules{Replicas: 4, Floor: 3, Background: true}
	blueGreen = Rules{Replicas: 4, Floor: 3, Main: routed.Main, Drain: 5 * time.Second}
	gated     = Rules{Replicas: 4, Floor: 3, Main: routed.Main, Pre: true, Post: true}
	manual    = Rules{Replicas: 4, Floor: 3, Main: routed.Main, Approval: true}
)

func step(n int) func(*Rollout) { return func(r *Rollout) { r.Step = n } }
func abort(r *Rollout)          { r.Abort = true }
func seeAbort(r *Rollout)       { r.Abort, r.AbortSeen, r.PromoteFull, r.Step = true, true, false, 0 }
func retry(r *Rollout)          { r.Abort = false }
func seeRetry(r *Rollout)       { r.AbortSeen = false }
func promote(r *Rollout)        { r.Stable = r.Current }
func promoteFull(r *Rollout)    { r.PromoteFull = true }
func pause(r *Rollout)          { r.AtPause, r.ControllerPause = true, true }
func approve(r *Rollout)        { r.AtPause = false }

func restart(r *Rollout) { r.RestartAt, r.Restarted = start.Add(time.Hour), false }

// when does something only in the faulty telling of a story, or only in the sound one.
func when(faulty bool, do func()) {
	if faulty {
		do()
	}
}

func either[T any](faulty bool, wrong, right T) T {
	if faulty {
		return wrong
	}
	return right
}

// Each story is told twice, with one difference. It begins with 4 ready pods of "old", which is stable, and
// none of "new", which is current.
var stories = []struct {
	name, guarantee string
	rules           Rules
	tell            func(p *play, faulty bool)
}{
	{"growth past the ceiling", "G1", plain, func(p *play, faulty bool) { p.read().scale("new", either(faulty, 2, 1)) }},
	{"growth while a shrink is under way", "G1", plain, func(p *play, faulty bool) {
		p.read().scale("old", 3)
		when(!faulty, func() { p.settle("old") })
		p.read().scale("new", 2)
	}},
	{"growth beside a terminating pod", "G1", consumer, func(p *play, faulty bool) {
		p.read().scale("old", 3).pod("old", 3, Pod{Terminating: true})
		when(!faulty, func() { p.settle("old") })
		p.read().scale("new", 1)
	}},
	{"fewer replicas, before the reads or after", "G1", plain, func(p *play, faulty bool) {
		p.read().user(func(r *Rollout) { r.Replicas, r.Ceiling = 3, 4 })
		when(faulty, func() { p.read() })
		p.scale("new", 1)
	}},
	{"a write whose answer was lost", "G1", plain, func(p *play, faulty bool) {
		p.read().scale("new", either(faulty, 2, 1))
		p.last().Code, p.last().Result = 0, 0
	}},

	{"a shrink below the floor", "G2", plain, func(p *play, faulty bool) { p.read().scale("old", either(faulty, 2, 3)) }},
	{"a pod lost before the reads or after", "G2", plain, func(p *play, faulty bool) {
		p.read().scale("new", 1).settle("new").read().pod("new", 0, Pod{}).report("new")
		when(faulty, func() { p.read() })
		p.scale("old", 2)
	}},
	{"a loss that is reported or not", "G2", plain, func(p *play, faulty bool) {
		p.read().scale("new", 1).settle("new").pod("new", 0, Pod{})
		when(faulty, func() { p.report("new") })
		p.read().scale("old", 2)
	}},
	{"reads that are too old to excuse anything", "G2", plain, func(p *play, faulty bool) {
		p.read().scale("new", 1).settle("new").read().pod("new", 0, Pod{}).report("new")
		p.wait(either(faulty, time.Minute, time.Second)).scale("old", 2)
	}},
	{"an unreported eviction of its own", "G2", plain, func(p *play, faulty bool) {
		p.user(restart).read().scale("new", 1).settle("new").read().evict("new", 0)
		p.read().scale("old", either(faulty, 2, 3))
	}},
	{"pods that are not ready are free to go", "G2", plain, func(p *play, faulty bool) {
		p.pod("old", 2, Pod{}).pod("old", 3, Pod{}).report("old").read().scale("old", either(faulty, 1, 2))
	}},
	{"a shrink that crosses a late write, or follows it", "G2", plain, func(p *play, faulty bool) {
		p.canary(1).lease("b").process = "b"
		p.read().process = "a"
		p.scale("new", 0).process = "b"
		when(faulty, func() { p.read() })
		p.scale("old", 2)
	}},
	{"evictions share a budget", "G2", plain, func(p *play, faulty bool) {
		p.user(restart).read().evict("old", 0)
		when(faulty, func() { p.evict("old", 1) })
	}},

	{"traffic before pods", "G3", routed, func(p *play, faulty bool) { p.canary(1).weigh(either(faulty, 26, 25)) }},
	{"more than the step's weight", "G3", routed, func(p *play, faulty bool) { p.canary(4).weigh(either(faulty, 51, 50)) }},
	{"traffic for an aborted revision", "G3", routed, func(p *play, faulty bool) {
		p.canary(2).user(abort)
		when(faulty, func() { p.read() })
		p.weigh(50)
	}},
	{"a shrink under traffic", "G3", routed, func(p *play, faulty bool) { p.canary(3).weigh(50).read().scale("new", either(faulty, 1, 2)) }},
	{"a shrink within the drain", "G3", routed, func(p *play, faulty bool) {
		p.canary(2).weigh(50).wait(time.Minute).read().weigh(0).wait(either(faulty, 4*time.Second, 5*time.Second)).read().scale("new", 0)
	}},
	{"a shrink before the gateway has confirmed", "G3", routed, func(p *play, faulty bool) {
		p.canary(2).weigh(50).confirm().wait(time.Minute).weigh(0)
		when(!faulty, func() { p.confirm() })
		p.wait(time.Minute).read().scale("new", 0)
	}},
	{"a drain that began before the confirmation", "G3", routed, func(p *play, faulty bool) {
		p.canary(2).weigh(50).confirm().weigh(0).wait(time.Minute).confirm().wait(either(faulty, 4*time.Second, 5*time.Second)).read().scale("new", 0)
	}},
	{"an abort to a stable that cannot serve", "G3", routed, func(p *play, faulty bool) {
		p.canary(2).weigh(50).user(abort).status(seeAbort).pod("old", 0, Pod{})
		when(faulty, func() { p.pod("old", 1, Pod{}) })
		p.report("old").read().weigh(0)
	}},
	{"a switch to too few pods", "G3", blueGreen, func(p *play, faulty bool) { p.canary(either(faulty, 3, 4)).point("stable", "new") }},
	{"a switch to nothing", "G3", blueGreen, func(p *play, faulty bool) { p.canary(4).point("stable", either(faulty, "gone", "new")) }},

	{"traffic below the floor", "G4", floored, func(p *play, faulty bool) { p.canary(either(faulty, 1, 2)).weigh(10) }},
	{"a shrink below the floor", "G4", floored, func(p *play, faulty bool) { p.canary(3).weigh(10).read().scale("new", either(faulty, 1, 2)) }},

	{"an aborted revision grows", "G5", plain, func(p *play, faulty bool) {
		p.user(abort).status(seeAbort)
		when(!faulty, func() { p.user(retry).status(seeRetry) })
		p.read().scale("new", 1)
	}},
	{"an abort is lost", "G5", plain, func(p *play, faulty bool) { p.user(abort).status(either(faulty, retry, seeAbort)) }},
	{"a full promotion outlives an abort", "G5", plain, func(p *play, faulty bool) {
		p.user(promoteFull).user(abort).status(func(r *Rollout) { seeAbort(r); r.PromoteFull = faulty })
	}},

	{"a pause passed by itself", "G6", plain, func(p *play, faulty bool) {
		p.status(step(1)).status(pause)
		either(faulty, p.status, p.user)(approve).status(step(2))
	}},
	{"too few measurements", "G6", plain, func(p *play, faulty bool) {
		p.user(step(2)).answer(StepGate, true).answer(either(faulty, PreGate, StepGate), true).status(step(3))
	}},
	{"the measurements of an earlier attempt", "G6", plain, func(p *play, faulty bool) {
		p.answer(StepGate, true).answer(StepGate, true)
		when(faulty, func() { p.user(abort).status(seeAbort).user(retry).status(seeRetry) })
		p.user(step(2)).status(step(3))
	}},
	{"steps skipped with no command", "G6", plain, func(p *play, faulty bool) {
		when(!faulty, func() { p.user(promoteFull) })
		p.status(step(3))
	}},
	{"an abort for no reason", "G6", plain, func(p *play, faulty bool) { p.answer(StepGate, faulty).status(seeAbort) }},
	{"a promotion without the background analysis", "G6", watched, func(p *play, faulty bool) { p.answer(BackgroundGate, !faulty).status(promote) }},
	{"a switch without its analysis", "G6", gated, func(p *play, faulty bool) {
		p.answer(PreGate, true).answer(PreGate, !faulty).canary(4).point("stable", "new")
	}},
	{"a promotion without the analysis after the switch", "G6", gated, func(p *play, faulty bool) {
		p.answer(PostGate, true).answer(PostGate, !faulty).status(promote)
	}},
	{"a switch that nobody approved", "G6", manual, func(p *play, faulty bool) {
		p.status(pause)
		when(!faulty, func() { p.user(approve) })
		p.canary(4).point("stable", "new")
	}},

	{"a write without the Lease", "G7", plain, func(p *play, faulty bool) {
		when(!faulty, func() { p.lease("b") })
		p.process = "b"
		p.read().scale("new", 1)
	}},
	{"a second write after the Lease is lost", "G7", plain, func(p *play, faulty bool) {
		p.read().lease("b").status(step(1))
		when(faulty, func() { p.scale("new", 1) })
	}},
	{"a write long after the Lease is lost", "G7", plain, func(p *play, faulty bool) {
		p.lease("b").wait(either(faulty, time.Minute, time.Second)).status(step(1))
	}},
	{"a write with no guard", "G7", plain, func(p *play, faulty bool) {
		p.status(step(1))
		when(faulty, func() { p.last().Guard = 0 })
	}},

	{"an eviction without a restart", "G8", plain, func(p *play, faulty bool) {
		when(!faulty, func() { p.user(restart) })
		p.read().evict("old", 0)
	}},
	{"a second revision of one template", "G8", plain, func(p *play, faulty bool) {
		p.read().write(ReplicaSets, "web-third", &ReplicaSet{Hash: "third", Image: either(faulty, "old", "third")})
	}},
	{"a settled Rollout loses a pod", "G8", plain, func(p *play, faulty bool) {
		p.user(func(r *Rollout) { r.Current, r.Replicas = "old", either(faulty, 4, 3) }).read().scale("old", 3)
	}},
	{"a step is lost", "G8", plain, func(p *play, faulty bool) { p.status(step(1)).status(either(faulty, step(0), pause)) }},
	{"a pause is undone", "G8", plain, func(p *play, faulty bool) {
		p.user(func(r *Rollout) { r.Paused = true })
		either(faulty, p.status, p.user)(func(r *Rollout) { r.Paused, r.Generation = false, r.Generation+1 })
	}},

	{"a write that changes nothing", "G9", plain, func(p *play, faulty bool) {
		p.status(step(1))
		when(faulty, func() { p.last().Guard = p.last().Result })
	}},
	{"a write in the quiet period", "G9", plain, func(p *play, faulty bool) {
		p.QuietFrom = p.now.Add(time.Second)
		p.wait(either(faulty, time.Second, 0)).status(step(1))
	}},

	{"a change that no request explains", "The observer", plain, func(p *play, faulty bool) {
		p.read().scale("new", 1)
		when(faulty, func() { p.Requests = p.Requests[:len(p.Requests)-1] })
	}},
}

func TestEachCheckTellsAFaultyHistoryFromASoundOne(t *testing.T) {
	for _, story := range stories {
		t.Run(story.guarantee+" "+story.name, func(t *testing.T) {
			for _, faulty := range []bool{false, true} {
				p := newPlay(story.rules)
				story.tell(p, faulty)
				var broken []string
				violations := Judge(p.History).Violations
				for _, v := range violations {
					broken = append(broken, v.Guarantee)
				}
				if want := either(faulty, []string{story.guarantee}, nil); !slices.Equal(slices.Compact(broken), want) {
					t.Errorf("with faulty=%t, want violations of %v, and got %+v", faulty, want, violations)
				}
			}
		})
	}
}

func TestVerdictCountsAndExplains(t *testing.T) {
	p := newPlay(plain)
	p.read().scale("new", 1).settle("new").read().scale("new", 2).scale("new", 3).user(promoteFull).status(promote)
	v := Judge(p.History)
	if len(v.Violations) != 2 || v.Judged["G1"] != 3 || v.AtLimit["G1"] != 1 || v.Writes != 4 || v.Promoted != 1 {
		t.Fatalf("want 2 violations among 3 growths, one growth at the limit, 4 writes and a promotion, and got %+v", v)
	}
	first := v.Violations[0]
	if end := first.Story[len(first.Story)-1]; !strings.Contains(first.Detail, "makes 6 pods, and the ceiling is 5") || !strings.Contains(end, "a: replicasets/web-new asks=2") {
		t.Errorf("got %q, with a story that ends %q", first.Detail, end)
	}
}

func TestEndedTakesMoreThanTheStatus(t *testing.T) {
	ended := func(p *play) error {
		var app App
		for _, c := range p.Changes {
			app.Apply(c)
		}
		return app.Ended()
	}
	p := newPlay(routed).canary(2).weigh(50).user(func(r *Rollout) { seeAbort(r); r.Phase = "Degraded" })
	for _, next := range []func(){func() { p.scale("new", 0) }, func() { p.settle("new") }, func() { p.weigh(0) }} {
		if ended(p) == nil {
			t.Fatalf("it has ended too early:\n%s", strings.Join(Story(p.History, "web"), "\n"))
		}
		next()
	}
	if err := ended(p); err != nil {
		t.Error(err)
	}
}
