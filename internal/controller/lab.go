package controller

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const (
	// slotHold is how long a measurement keeps its slot. After that it is only waiting for an answer, up to
	// its own time limit. So the slots bound how many can be under way, and hanging ones cannot keep them.
	slotHold = time.Second
	// maxFlights is the most measurements of one run that are under way at once.
	maxFlights = 16
)

// lab takes one cluster's measurements, outside the passes.
type lab struct {
	// A metric whose last measurement outlasted its slot queues for a slow one, out of the others' way.
	quick, slow chan struct{}

	// ctx outlives the passes, and carries the term at home of a managed cluster.
	ctx     context.Context
	running *sync.WaitGroup
	take    func(context.Context, *v1alpha1.AnalysisRun, analysis.Task) analysis.Outcome
}

func newLab(slots int) *lab {
	return &lab{quick: make(chan struct{}, slots), slow: make(chan struct{}, slots)}
}

// open must be called before the first pass.
func (l *lab) open(ctx context.Context, running *sync.WaitGroup, take func(context.Context, *v1alpha1.AnalysisRun, analysis.Task) analysis.Outcome) {
	l.ctx, l.running, l.take = ctx, running, take
}

// flight is one Task, from when it is queued until its Outcome is in the run's status.
type flight struct {
	run  *v1alpha1.AnalysisRun
	task analysis.Task
	// withdraw stops it if it has not begun, and cancel whether it has or not.
	withdraw, cancel context.CancelFunc

	// landed is closed once the fields below are set. A flight that was stopped has no outcome.
	landed  chan struct{}
	outcome *analysis.Outcome
	slow    bool
}

// launch returns at once, with nil if the term is ending. It calls wake when the flight has landed.
func (l *lab) launch(term *shard.Term, run *v1alpha1.AnalysisRun, task analysis.Task, slow bool, wake func()) *flight {
	f := &flight{run: run, task: task, landed: make(chan struct{})}
	ctx, done, ok := term.Begin(l.ctx)
	if !ok {
		return nil
	}
	ctx, f.cancel = context.WithCancel(ctx)
	var queued context.Context
	queued, f.withdraw = context.WithCancel(ctx)
	// A hand-over does not wait for a provider. The next owner measures again.
	go func() {
		defer done()
		select {
		case <-term.Stopping():
		case <-ctx.Done():
		}
	}()
	l.running.Go(func() {
		defer wake()
		defer close(f.landed)
		defer f.cancel()
		release, ok := l.admit(queued, slow)
		if !ok {
			return
		}
		overdue := time.AfterFunc(slotHold, release)
		outcome := l.take(ctx, run, task)
		if f.slow = !overdue.Stop(); !f.slow {
			release()
		}
		// What a cancelled request returns says nothing about the metric.
		if ctx.Err() == nil && term.Open() {
			f.outcome = &outcome
		}
	})
	return f
}

func (l *lab) admit(ctx context.Context, slow bool) (release func(), ok bool) {
	slots := l.quick
	if slow {
		slots = l.slow
	}
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, true
	case <-ctx.Done():
		return nil, false
	}
}

// flights are one run's, by metric. Only its passes touch them.
type flights struct {
	current map[string]*flight
	// slow has the metrics whose last measurement outlasted its slot.
	slow map[string]bool
	// jobs has the version of each metric's Job as of its last flight.
	jobs map[string]string
	// turns has the number of each metric's last flight, and launched that of the last of all.
	turns    map[string]int
	launched int
}

// inTurn puts first the tasks whose metrics have waited longest. Polls fall due together, so in the
// spec's order the metrics after the first maxFlights would never have one.
func (fs *flights) inTurn(tasks []analysis.Task) []analysis.Task {
	slices.SortStableFunc(tasks, func(a, b analysis.Task) int { return cmp.Compare(fs.turns[a.Metric], fs.turns[b.Metric]) })
	return tasks
}

// start does nothing while the metric has a flight, landed or not, and reports whether it started one.
func (fs *flights) start(l *lab, term *shard.Term, run *v1alpha1.AnalysisRun, task analysis.Task, wake func()) bool {
	if fs.current[task.Metric] != nil || len(fs.current) >= maxFlights {
		return false
	}
	f := l.launch(term, run, task, fs.slow[task.Metric], wake)
	if f == nil {
		return false
	}
	if fs.current == nil {
		*fs = flights{current: map[string]*flight{}, slow: map[string]bool{}, jobs: map[string]string{}, turns: map[string]int{}}
	}
	fs.launched++
	fs.current[task.Metric], fs.turns[task.Metric] = f, fs.launched
	return true
}

// landed returns the flights that are over, and their outcomes. They stay until they are settled.
func (fs *flights) landed() (landed []*flight, outcomes []analysis.Outcome) {
	for _, f := range fs.current {
		select {
		case <-f.landed:
			if landed = append(landed, f); f.outcome != nil {
				outcomes = append(outcomes, *f.outcome)
			}
		default:
		}
	}
	return landed, outcomes
}

// settle is for once the status has all that it will take from these flights.
func (fs *flights) settle(landed []*flight) {
	for _, f := range landed {
		fs.slow[f.task.Metric] = f.slow
		delete(fs.current, f.task.Metric)
	}
}

// abandon stops every flight and drops the outcomes.
func (fs *flights) abandon() {
	for _, f := range fs.current {
		f.cancel()
	}
	*fs = flights{}
}
