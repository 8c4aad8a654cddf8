package plugin

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	firstDelay = 250 * time.Millisecond
	// A download costs more than a start, and its failures take longer to mend.
	maxFetchDelay = 2 * time.Minute
	maxStartDelay = 30 * time.Second
	// steady is how long a process must have lasted for its end to count as the first.
	steady = 30 * time.Second
)

// supervisor looks after one plugin for as long as its entry stays the same.
type supervisor struct {
	host   *Host
	id     id
	entry  entry
	log    *slog.Logger
	output *output

	cancel context.CancelFunc
	done   chan struct{}
	// want closes wanted. A replica that never calls a plugin never pays for its process.
	want   func()
	wanted chan struct{}
	// onDemand puts off the download until then, too.
	onDemand bool

	// The host's lock guards these.
	state   State
	process *process
}

// supervise is called under the host's lock. The earlier process ends before the new one starts.
func (h *Host) supervise(which id, e entry, earlier *supervisor) *supervisor {
	s := &supervisor{
		host: h, id: which, entry: e, log: h.options.Logger.With("plugin", which.name, "kind", which.kind),
		done: make(chan struct{}), wanted: make(chan struct{}), state: which.state(Starting, "is being fetched"),
	}
	s.output = &output{log: s.log}
	s.want = sync.OnceFunc(func() { close(s.wanted) })
	switch {
	case e.Disabled:
		s.state = which.state(Disabled, "is disabled in the ConfigMap %s", ConfigMapName)
	case e.problem != "":
		s.state = which.state(Broken, "has a bad entry under %s in the ConfigMap %s: %s", which.kind.Key(), ConfigMapName, e.problem)
		s.log.Error(s.state.Message)
	}
	usable := s.state.Phase == Starting
	if s.onDemand = usable && slices.Contains(h.options.OnDemand, e.Name); s.onDemand {
		s.state = State{Phase: Ready}
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(h.ctx)
	h.running.Go(func() {
		defer close(s.done)
		if earlier != nil {
			earlier.cancel()
			<-earlier.done
		}
		if usable {
			s.run(ctx)
		}
	})
	return s
}

func (s *supervisor) run(ctx context.Context) {
	if s.onDemand {
		if !s.awaitCall(ctx) {
			return
		}
		s.set(s.id.state(Starting, "is being fetched"), nil)
	}
	program, ok := s.obtain(ctx)
	if !ok {
		return
	}
	defer program.discard()
	s.set(State{Phase: Ready}, nil)
	if !s.awaitCall(ctx) {
		return
	}
	for wait := firstDelay; ; wait = min(2*wait, maxStartDelay) {
		if s.serve(ctx, program.path) {
			wait = firstDelay
		}
		if !delay.Passed(ctx, wait) {
			return
		}
	}
}

func (s *supervisor) awaitCall(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-s.wanted:
		return true
	}
}

func (s *supervisor) obtain(ctx context.Context) (program, bool) {
	for wait := firstDelay; ; wait = min(2*wait, maxFetchDelay) {
		fetched, err := s.host.fetch(ctx, &s.entry)
		if err == nil {
			s.log.Info("The plugin is in place", "checksumVerified", s.entry.SHA256 != "")
			return fetched, true
		}
		if ctx.Err() == nil {
			s.log.Error("Could not fetch the plugin", "err", err, "retryIn", wait)
			s.set(s.id.state(Broken, "cannot be fetched: %v", err), nil)
		}
		if !delay.Passed(ctx, wait) {
			return program{}, false
		}
	}
}

// serve runs one process to its end, and reports whether the next should follow at once. It should if a call
// may have been the cause: that caller backs off by itself, and must not keep the plugin from the others (G9).
func (s *supervisor) serve(ctx context.Context, path string) (again bool) {
	p, err := s.start(ctx, path)
	if err != nil {
		if ctx.Err() == nil {
			s.log.Error("Could not start the plugin", "err", err)
			s.set(s.id.state(Broken, "cannot start: %v", err), nil)
		}
		return false
	}
	defer p.stop()
	began := time.Now()
	s.log.Info("Started the plugin", "pid", p.child.PID())
	s.set(State{Phase: Ready}, p)
	cause := p.watch(ctx)
	if ctx.Err() == nil {
		s.log.Warn("Restarting the plugin", "cause", cause)
	}
	s.set(s.id.state(Starting, "is being restarted: %v", cause), nil)
	return p.called.Load() || time.Since(began) >= steady
}

func (s *supervisor) set(state State, p *process) {
	s.host.change(func() { s.state, s.process = state, p })
}
