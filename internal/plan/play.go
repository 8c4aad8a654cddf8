package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

// play is one release in the simulator.
type play struct {
	*subject
	cluster *sim.Cluster
	// old is the hash that was stable when it began.
	old string
	// onWrite is told of each of the controller's writes. asked is the pods that all ReplicaSets ask for.
	onWrite func(rollout.Action)
	asked   int
	// workBefore is the subject's work when it began.
	workBefore int

	began time.Time
	// waited is the time spent waiting for a person, which no figure counts. promotes is when each wait ended.
	waited   time.Duration
	promotes []time.Time
	// runs has each AnalysisRun's last state, in the order in which they began.
	runs []*v1alpha1.AnalysisRun
}

// begin deploys the Rollout, and then gives it a new template.
func (s *subject) begin(ctx context.Context, ro *v1alpha1.Rollout) (*play, error) {
	if hopeless(&ro.Spec) {
		return nil, errTooMuchWork
	}
	p := &play{subject: s, workBefore: s.work, onWrite: func(rollout.Action) {}}
	p.cluster = sim.New(sim.Options{
		PodStart: s.podStart, PodStop: s.podStop, Unchecked: true,
		OnWrite: p.noteWrite, OnRun: p.noteRun, DecideRun: p.decideRun,
	})
	for _, service := range s.services {
		p.cluster.ApplyService(service)
	}
	for ref, template := range s.templates {
		p.cluster.ApplyTemplate(ref, template)
	}
	p.cluster.Apply(ro)
	p.began = p.cluster.Now()
	if err := p.until(ctx, func() bool { return false }); err != nil {
		return nil, err
	}
	if p.status().Phase != v1alpha1.RolloutPhaseHealthy {
		return nil, p.stuck()
	}
	p.old, p.began = p.status().StableRS, p.cluster.Now()
	p.cluster.Edit(func(spec *v1alpha1.RolloutSpec) {
		metav1.SetMetaDataAnnotation(&spec.Template.ObjectMeta, v1alpha1.KeyPrefix+"planned-after", p.old)
	})
	return p, nil
}

func (p *play) status() *v1alpha1.RolloutStatus { return &p.cluster.Rollout().Status }

func (p *play) promoted() bool { return p.status().StableRS != p.old }

func (p *play) elapsed() time.Duration { return p.cluster.Now().Sub(p.began) - p.waited }

func (p *play) noteWrite(action rollout.Action) {
	if resizes(action) {
		p.asked = 0
		for _, size := range p.cluster.Sizes() {
			p.asked += max(size.Asked, size.Live)
		}
	}
	p.onWrite(action)
}

// resizes reports whether a write can change the extremes.
func resizes(action rollout.Action) bool {
	_, ok := action.Object.(*appsv1.ReplicaSet)
	return ok
}

func (p *play) noteRun(_, run *v1alpha1.AnalysisRun) {
	if i := slices.IndexFunc(p.runs, func(r *v1alpha1.AnalysisRun) bool { return r.UID == run.UID }); i >= 0 {
		p.runs[i] = run
	} else {
		p.runs = append(p.runs, run)
	}
}

// decideRun stops measuring once a run has shown all that anything waits for. Every measurement succeeds,
// so the rest would change nothing, and a month's pause would be a month of them.
func (p *play) decideRun(run *v1alpha1.AnalysisRun, outcomes []analysis.Outcome, now time.Time) analysis.Plan {
	decided := analysis.Decide(run, outcomes, now)
	if !run.Spec.Terminate && analysis.Lacks(run) == "" && p.onlyWatches(run) {
		decided.Tasks, decided.WakeAt = nil, time.Time{}
	}
	return decided
}

// onlyWatches reports whether the release goes on without waiting for a run to end.
func (p *play) onlyWatches(run *v1alpha1.AnalysisRun) bool {
	for _, e := range p.cluster.Experiments() {
		for _, started := range e.Status.AnalysisRuns {
			if started.AnalysisRun == run.Name {
				return !slices.ContainsFunc(e.Spec.Analyses, func(a v1alpha1.ExperimentAnalysisTemplateRef) bool {
					return a.Name == started.Name && a.RequiredForCompletion
				})
			}
		}
	}
	background := p.status().Canary.CurrentBackgroundAnalysisRunStatus
	return background != nil && background.Name == run.Name
}

// until plays until done, which is asked whenever the clock is about to move, or until nothing more will
// happen without a person.
func (p *play) until(ctx context.Context, done func() bool) error {
	for {
		if err := p.spend(); err != nil {
			return err
		}
		switch acted, err := p.cluster.Turn(); {
		case err != nil:
			return fmt.Errorf("the simulator failed: %w", err)
		case ctx.Err() != nil:
			return ctx.Err()
		case acted:
		case done() || !p.cluster.Tick():
			return nil
		}
	}
}

// toPerson plays until the release is promoted, or has come to rest where only a person can take it on.
func (p *play) toPerson(ctx context.Context) error {
	var since time.Time
	err := p.until(ctx, func() bool {
		if !p.awaitsPerson() {
			since = time.Time{}
			return p.promoted()
		}
		if since.IsZero() {
			since = p.cluster.Now()
		}
		return p.cluster.AtRest()
	})
	switch {
	case err != nil || p.promoted():
		return err
	case !since.IsZero():
		p.waited += p.cluster.Now().Sub(since)
	case p.status().Abort || p.status().Canary.CurrentExperiment == "" || p.awaitsChange():
		return p.stuck()
	}
	// Otherwise it is an experiment with no end of its own.
	return nil
}

func (p *play) awaitsPerson() bool {
	d := p.status().Duration
	return !p.promoted() && (d != nil && d.ManualPauseStartedAt != nil || strings.HasPrefix(p.cluster.Waiting(), rollout.ForPromote))
}

func (p *play) awaitsChange() bool {
	return strings.HasPrefix(p.cluster.Waiting(), rollout.ForSpecChange)
}

func (p *play) promote() {
	p.promotes = append(p.promotes, p.cluster.Now())
	p.cluster.Promote()
}

// stuck says, in the controller's words, why the release goes no further.
func (p *play) stuck() error {
	status := p.status()
	for _, c := range status.Conditions {
		if c.Type == v1alpha1.InvalidSpec && c.Status == corev1.ConditionTrue {
			_, cause, _ := strings.Cut(c.Message, " is invalid: ")
			if field, message, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(field, "spec.") {
				return &fault{field, message}
			}
			return &fault{"spec", c.Message}
		}
	}
	switch {
	case status.Abort:
		return &fault{"spec.strategy", "the release aborts although nothing fails: " + strings.TrimPrefix(status.Message, "RolloutAborted: ")}
	case status.CurrentStepIndex != nil && int(*status.CurrentStepIndex) < len(p.steps()):
		return &fault{stepField(int(*status.CurrentStepIndex)), "the release never gets past this step, and waits for " + p.cluster.Waiting()}
	}
	return &fault{"spec.strategy", "the release never ends, and waits for " + p.cluster.Waiting()}
}

// pods is what the two sides ask for.
func (p *play) pods() (stable, canary int) {
	for _, size := range p.cluster.Sizes() {
		switch {
		case size.Experimental:
		case size.Hash == p.old:
			stable += size.Asked
		default:
			canary += size.Asked
		}
	}
	return stable, canary
}

// extremes are the worst that the writes so far allow: every ReplicaSet grows before any shrinks, or the
// other way round.
func (p *play) extremes() (e Extremes) {
	for _, size := range p.cluster.Sizes() {
		if most := max(size.Asked, size.Live); size.Experimental {
			e.PeakExperimentPods += most
		} else {
			e.PeakPods += most
			e.PeakWithTerminating += most + size.Terminating
			e.MinAvailable += min(size.Asked, size.Available)
		}
	}
	e.PeakExtraPods = max(0, e.PeakPods+e.PeakExperimentPods-int(*p.cluster.Rollout().Spec.Replicas))
	return e
}

// finish plays until done, and then until all is over. It fills in what that took.
func (p *play) finish(ctx context.Context, cost *Cost, done func() bool) error {
	if err := p.until(ctx, done); err != nil {
		return err
	}
	if !done() {
		return p.stuck()
	}
	cost.ShortestSeconds = p.elapsed().Seconds()
	cost.SettledSeconds = cost.ShortestSeconds
	count := func() (pods int) {
		for _, size := range p.cluster.Sizes() {
			pods += size.Live + size.Terminating
		}
		return pods
	}
	last := count()
	return p.until(ctx, func() bool {
		if pods := count(); pods != last {
			last, cost.SettledSeconds = pods, p.elapsed().Seconds()
		}
		return false
	})
}
