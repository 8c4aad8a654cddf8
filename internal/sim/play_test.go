package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

type decider = func(rollout.Snapshot, time.Time) rollout.Plan

// play runs a story with the options' decisions and the actors shuffled, then lets it end. The error has the story's transcript.
func play(s story, options Options) error { return playCounting(s, options, &totals{}) }

// world adds the story's timings to the options.
func (s story) world(options Options) Options {
	// The proxies are as late as the drain allows.
	drain := time.Duration(ptr.Deref(ptr.Deref(s.Spec.Strategy.Canary, v1alpha1.CanaryStrategy{}).DrainSeconds, 5)) * time.Second
	options.PodStart, options.PodStop, options.RouterLag, options.ConfirmLag = s.PodStart, s.PodStop, drain, s.ConfirmLag
	return options
}

func playCounting(s story, options Options, counts *totals) error {
	options = s.world(options)
	options.OnWrite = func(rollout.Action) { counts.writes++ }
	options.OnRun = func(_, _ *v1alpha1.AnalysisRun) { counts.writes++ }
	if err := s.run(New(options), counts, func(beat) {}); err != nil {
		return fmt.Errorf("%w\n%s", err, s.transcript(options))
	}
	return nil
}

// transcript plays the story again, which costs less than taking notes of all that never fail.
func (s story) transcript(options Options) string {
	var b strings.Builder
	var c *Cluster
	note := func(text string) {
		if text != "" {
			b.WriteString(c.now.Format("04:05.0 ") + text + "\n")
		}
	}
	options.OnWrite = func(a rollout.Action) { note(describe(a)) }
	options.OnRun = func(before, after *v1alpha1.AnalysisRun) { note(strings.Join(describeRun(before, after), "; ")) }
	options.OnCall = note
	c = New(options)
	_ = s.run(c, &totals{}, func(b beat) { note(fmt.Sprintf("== %s %d", b.Kind, b.N)) }) // The caller has the error.

	s.Spec.Selector, s.Spec.Template, s.Beats = nil, corev1.PodTemplateSpec{}, nil
	setting, _ := json.Marshal(s)
	return fmt.Sprintf("%s\n%s%s", setting, b.String(), summary(c))
}

func (s story) run(c *Cluster, counts *totals, announce func(beat)) error {
	ro := newRollout()
	ro.Spec = s.Spec
	if s.Source != nil {
		s.Source.adopt(c, &ro.Spec)
	}
	setUp(c, ro)
	c.Apply(ro)
	// The extremes say nothing of a story that begins with no pods.
	calm := s.Source == nil || !s.Source.Early
	if calm {
		if err := c.Settle(time.Minute, time.Hour); err != nil {
			return err
		}
	}
	c.ResetExtremes()

	for _, b := range s.Beats {
		announce(b)
		b.perform(c)
		b.count(counts)
		calm = calm && (slices.Contains(calmBeats, b.Kind) || slices.Contains(calmGateBeats, b.Kind))
		counts.crashes += shuffle(c, rand.New(rand.NewPCG(b.Seed, 0)), b.Turns)
		if c.checker.err != nil {
			return c.checker.err
		}
	}

	announce(beat{Kind: "the faults end"})
	if err := finish(c); err != nil {
		return err
	}
	if calm {
		if err := checkExtremes(c, s); err != nil {
			return err
		}
	}
	return errors.Join(checkOutcome(c), checkQuiet(c))
}

func setUp(c *Cluster, ro *v1alpha1.Rollout) {
	applyTemplates(c)
	for _, name := range rollout.ServiceNames(ro) {
		c.ApplyService(newService(name))
	}
}

// shuffle gives turns to actors at random. Each burst has its own odds, so that some starve an actor
// throughout: a watch that is seconds late, or a ReplicaSet controller that is. It returns how often the
// controller crashed or lost its plan.
func shuffle(c *Cluster, r *rand.Rand, turns int) (crashes int) {
	actors := []func(){
		func() { c.stepController() },
		func() { c.stepController() },
		func() { c.runKubelet() },
		func() { c.seePods() },
		func() {
			if sets := c.stored.allSets(); len(sets) > 0 {
				c.syncReplicaSet(sets[r.IntN(len(sets))])
			}
		},
		func() { c.deliver(r.IntN(1+2*len(c.controller.undelivered)), watchAll) },
		func() { c.deliver(r.IntN(1+len(c.controller.undelivered)), watched(1+r.IntN(int(watchAll)))) },
		func() {
			if n := len(c.proxy.pending); n > 0 && r.IntN(4) == 0 {
				c.advance(r.IntN(n))
			}
		},
		func() { c.now = c.now.Add(time.Duration(r.IntN(1500)) * time.Millisecond) },
	}
	crash := func() { c.crash(); crashes++ }
	odds := []func(){func() { c.controller.dropPlan(); crashes++ }}
	if spec := &c.Rollout().Spec; len(rollout.TemplateRefs(c.Rollout())) > 0 || hasExperiment(spec) {
		cache := &c.controller.cache
		actors = append(actors, func() {
			if n := len(cache.runs); n > 0 {
				_ = c.stepAnalyst(cache.runs[r.IntN(n)]) || slices.ContainsFunc(cache.runs, c.stepAnalyst)
			}
		}, func() {
			if n := len(cache.experiments); n > 0 {
				_ = c.stepExperimenter(cache.experiments[r.IntN(n)]) || slices.ContainsFunc(cache.experiments, c.stepExperimenter)
			}
		})
		odds[0] = crash
		// A release has further to go, so a burst begins at some point of a fair run.
		for steps := r.IntN(1 + turns); steps > 0 && c.checker.err == nil; steps-- {
			if !c.step() {
				c.now = c.now.Add(time.Second)
			}
		}
	}
	if usesPlugins(c.Rollout()) {
		actors, odds = append(actors, func() { c.stepPlugins() }), append(odds, crash)
	}
	for _, actor := range actors {
		odds = append(odds, slices.Repeat([]func(){actor}, []int{1, 4, 8, 8}[r.IntN(4)])...)
	}
	for range turns {
		odds[r.IntN(len(odds))]()
		c.runProxy()
	}
	return crashes
}

func hasExperiment(spec *v1alpha1.RolloutSpec) bool {
	canary := spec.Strategy.Canary
	return canary != nil && slices.ContainsFunc(canary.Steps, func(s v1alpha1.CanaryStep) bool { return s.Experiment != nil })
}

// finish mends everything and promotes through the pauses, as a patient user would.
func finish(c *Cluster) error {
	if err := checkRetreat(c); err != nil {
		return err
	}
	mend(c)
	makeValid(c)
	for range 4 + len(stepsOf(c.Rollout())) {
		if err := c.Settle(time.Minute, time.Hour); err != nil {
			return err
		}
		if len(c.Rollout().Status.PauseConditions) == 0 {
			return nil
		}
		// Whatever was inconclusive is put right first.
		clear(c.answers)
		c.Promote()
	}
	return errors.New("the release keeps pausing")
}

func makeValid(c *Cluster) {
	c.Edit(func(spec *v1alpha1.RolloutSpec) {
		spec.Paused = false
		// Scaling or a new step may have made the ceiling too low.
		for len(rollout.Validate(spec)) > 0 {
			spec.Strategy.Canary.MaxSurge = new(intstr.FromInt(rollout.BudgetOf(spec).MaxSurge + 1))
		}
	})
}

func checkExtremes(c *Cluster, s story) error {
	l, e := limitsOf(&s.Spec), c.Extremes()
	floor, peak := l.floor, e.Peak
	// Where nothing relaxes the rule, no pod ever gets more than its usual load.
	canary := ptr.Deref(s.Spec.Strategy.Canary, v1alpha1.CanaryStrategy{})
	strict := l.floor == l.replicas && canary.ReplicaProgressThreshold == nil &&
		!slices.ContainsFunc(canary.Steps, func(step v1alpha1.CanaryStep) bool { return step.SetCanaryScale != nil })
	if slices.ContainsFunc(s.Beats, func(b beat) bool { return b.Kind == "restart" }) {
		strict = false
		floor = min(floor, l.replicas-1)
	}
	if l.waitForExit {
		peak = e.PeakWithTerminating
	}
	switch {
	case math.IsInf(e.WorstLoad, 1), strict && e.WorstLoad > 1:
		return &Violation{"G3", fmt.Sprintf("a pod had %.2f times its usual load", e.WorstLoad)}
	case l.capped && peak > max(l.ceiling, limitsOf(&c.Rollout().Spec).ceiling):
		return &Violation{"G1", fmt.Sprintf("there were %d pods, and the ceiling is %d", peak, l.ceiling)}
	case e.LowestAvailable < floor:
		return &Violation{"G2", fmt.Sprintf("only %d pods were available, and the floor is %d", e.LowestAvailable, floor)}
	}
	return nil
}

// checkOutcome wants every pod on one revision: the stable one after an abort, and else the template's.
func checkOutcome(c *Cluster) error {
	ro := c.Rollout()
	status, replicas := &ro.Status, int(*ro.Spec.Replicas)
	switch {
	case c.checker.aborted != "" && !status.Abort:
		return &Violation{"G5", "the abort was lost"}
	case !status.Abort && status.Phase != v1alpha1.RolloutPhaseHealthy:
		return errors.New("the release did not end")
	case slices.ContainsFunc(c.stored.runs, func(run *v1alpha1.AnalysisRun) bool { return !ended(run.Status.Phase) }):
		return errors.New("it ended with a run still going")
	case slices.ContainsFunc(c.stored.experiments, func(ex *v1alpha1.Experiment) bool { return !ended(ex.Status.Phase) }), len(c.stored.experimentServices) > 0:
		return errors.New("it ended with an Experiment still going, or its Service")
	case len(c.pods) != replicas:
		return fmt.Errorf("it ended with %d pods, not %d", len(c.pods), replicas)
	}
	for _, p := range c.pods {
		switch labels := p.meta.Labels; {
		case labels[v1alpha1.HashLabel] != status.StableRS, !status.Abort && p.image != imageOf(c.template()):
			return fmt.Errorf("it ended with pod %s of image %s", p.meta.Name, p.image)
		case ro.Spec.RestartAt != nil && (status.RestartedAt == nil || status.RestartedAt.Unix() != ro.Spec.RestartAt.Unix()):
			return errors.New("the restart did not end")
		case labels["role"] == "canary":
			return fmt.Errorf("pod %s kept the canary's labels", p.meta.Name)
		}
	}
	for _, service := range c.stored.services {
		if hash := service.Spec.Selector[v1alpha1.HashLabel]; hash != status.StableRS && service.Name != "preview" {
			return fmt.Errorf("it ended with Service %s selecting %q", service.Name, hash)
		}
	}
	if want := int(one(ro.Spec.DisruptionBudget != nil && replicas > 0)); len(c.stored.budgets) != want {
		return fmt.Errorf("it ended with %d disruption budgets", len(c.stored.budgets))
	}
	return checkRoutesHome(c)
}

func checkRoutesHome(c *Cluster) error {
	for _, r := range c.proxy.routes {
		if r.Weights[canaryLane(c.Rollout())] != 0 || len(r.Managed)+len(r.Additional) > 0 {
			return &Violation{"G5", "it ended with the route " + r.String()}
		}
	}
	return nil
}

// checkQuiet is G9: a settled Rollout sets no timer, and a later look at it writes nothing.
func checkQuiet(c *Cluster) error {
	if !earlier(c.controller.wakeAt, earlier(c.nextAnalystEvent(), c.nextExperimenterEvent())).IsZero() {
		return &Violation{"G9", "a settled Rollout still has a timer"}
	}
	c.now = c.now.Add(24 * time.Hour)
	s := c.snapshot(c.stored)
	if plan := c.options.Decide(s, c.now); plan.Need != nil || len(plan.Actions) > 0 {
		return &Violation{"G9", fmt.Sprintf("a settled Rollout still has a plan: %+v", plan)}
	}
	return nil
}
