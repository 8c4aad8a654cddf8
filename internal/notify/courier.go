package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/argoproj/notifications-engine/pkg/services"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	// The most notifications that may be queued or unanswered. Each level leaves room for its neighbours.
	maxPerReceiver, maxPerService, maxPerConfigMap = 500, 2000, 10000
	// maxCalls is how many calls to one service are waited for at once.
	maxCalls = 16
	// answerWait is how long a receiver's next notification waits for a call, which cannot be cancelled.
	// maxUnanswered is how many calls it may have open.
	answerWait, maxUnanswered = 30 * time.Second, 4
	// firstBackoff doubles before each further attempt.
	maxAttempts, firstBackoff = 4, 2 * time.Second
	// maxAge is when a notification that is still queued is no longer news.
	maxAge = 15 * time.Minute
	// drainWait is how long Events' notifications are still sent after a hand-over, and a stopping replica waits for them.
	drainWait, drainPoll = 5 * time.Second, 20 * time.Millisecond
)

// drop is why a notification was given up while it was queued.
type drop struct{ label, why string }

func (d drop) Error() string { return "dropped, because " + d.why }

var (
	dropFull    = drop{"queue_full", "too many notifications are waiting for this receiver"}
	dropExpired = drop{"expired", fmt.Sprintf("it waited %s for this receiver", maxAge)}
	dropLost    = drop{"not_owner", "this replica no longer has the Rollout"}
)

// Courier delivers in the background, in order for each receiver. It has no goroutine while nothing is queued.
type Courier struct {
	ctx     context.Context
	log     *slog.Logger
	metrics *metrics

	mu     sync.Mutex
	lanes  map[receiver]*lane
	gates  map[*service]*gate
	loadOf map[string]int // By tenant.
}

// receiver differs between two loads of a ConfigMap, so that a repaired service does not queue behind its past.
type receiver struct {
	service   *service
	recipient string
}

// lane is one receiver's queue. It and a gate last for as long as they have a load.
type lane struct {
	queue   []*parcel
	load    int
	driving bool
	open    chan struct{}
	gate    *gate
}

// gate limits the calls to one service.
type gate struct {
	load  int
	calls chan struct{}
}

type parcel struct {
	Notice
	allowed func() bool
	// report gives the outcome. For a call that goes unanswered and succeeds later, it gives both.
	report  func(took time.Duration, err error)
	expires time.Time
}

// NewCourier returns a Courier that starts no call after ctx has ended.
func NewCourier(ctx context.Context, log *slog.Logger, registry prometheus.Registerer) (*Courier, error) {
	m, err := newMetrics(registry)
	return &Courier{ctx: ctx, log: log, metrics: m, lanes: map[receiver]*lane{}, gates: map[*service]*gate{}, loadOf: map[string]int{}}, err
}

func (p *parcel) receiver() receiver {
	return receiver{p.Config.services[p.To.Service], p.To.Recipient}
}

func (c *Courier) post(p *parcel) {
	p.expires = time.Now().Add(maxAge)
	if !c.admit(p) {
		c.finish(p, 0, dropFull)
	}
}

func (c *Courier) admit(p *parcel) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	to := p.receiver()
	g, l := c.gates[to.service], c.lanes[to]
	if g == nil {
		g = &gate{calls: make(chan struct{}, maxCalls)}
	}
	if l == nil {
		l = &lane{gate: g, open: make(chan struct{}, maxUnanswered)}
	}
	if l.load >= maxPerReceiver || g.load >= maxPerService || c.loadOf[p.Config.tenant] >= maxPerConfigMap {
		return false
	}
	c.gates[to.service], c.lanes[to] = g, l
	l.load++
	g.load++
	c.loadOf[p.Config.tenant]++
	l.queue = append(l.queue, p)
	if !l.driving {
		l.driving = true
		go c.drive(l)
	}
	return true
}

func (c *Courier) release(l *lane, p *parcel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.load--; l.load == 0 {
		delete(c.lanes, p.receiver())
	}
	if l.gate.load--; l.gate.load == 0 {
		delete(c.gates, p.receiver().service)
	}
	if c.loadOf[p.Config.tenant]--; c.loadOf[p.Config.tenant] == 0 {
		delete(c.loadOf, p.Config.tenant)
	}
}

func (c *Courier) drive(l *lane) {
	for {
		c.mu.Lock()
		if l.driving = len(l.queue) > 0; !l.driving {
			c.mu.Unlock()
			return
		}
		p := l.queue[0]
		l.queue[0], l.queue = nil, l.queue[1:]
		c.mu.Unlock()
		c.deliver(l, p)
	}
}

// answer is the result of one attempt, without secrets.
type answer struct {
	took  time.Duration
	err   error
	final bool
}

func (c *Courier) deliver(l *lane, p *parcel) {
	ctx, cancel := context.WithDeadlineCause(c.ctx, p.expires, dropExpired)
	defer cancel()
	for attempt, backoff := 1, firstBackoff; ; attempt, backoff = attempt+1, 2*backoff {
		a, late := c.attempt(ctx, l, p)
		if late != nil {
			// The receiver may have it already, so another attempt could be a repeat.
			c.finish(p, answerWait, fmt.Errorf("no answer after %s", answerWait))
			go func() {
				defer c.release(l, p)
				if a := <-late; a.err == nil {
					c.finish(p, a.took, nil)
				}
			}()
			return
		}
		if a.err == nil || a.final || attempt == maxAttempts {
			c.release(l, p)
			c.finish(p, a.took, a.err)
			return
		}
		delay.Passed(ctx, backoff)
	}
}

// attempt returns the answer, or else where it will arrive.
func (c *Courier) attempt(ctx context.Context, l *lane, p *parcel) (answer, <-chan answer) {
	if !enter(ctx, l.open) {
		return dropped(ctx), nil
	}
	if !enter(ctx, l.gate.calls) {
		<-l.open
		return dropped(ctx), nil
	}
	defer func() { <-l.gate.calls }()
	answered := make(chan answer, 1)
	go func() {
		a := p.call(ctx)
		<-l.open
		answered <- a
	}()
	select {
	case a := <-answered:
		return a, nil
	case <-time.After(answerWait):
		return answer{}, answered
	}
}

func enter(ctx context.Context, slots chan<- struct{}) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func dropped(ctx context.Context) answer {
	if errors.Is(context.Cause(ctx), dropExpired) {
		return answer{err: dropExpired, final: true}
	}
	return answer{err: dropLost, final: true}
}

func (p *parcel) call(ctx context.Context) answer {
	began := time.Now()
	message, err := p.Render(ctx)
	switch {
	case !p.allowed():
		return answer{err: dropLost, final: true}
	case err != nil:
		return answer{err: err, final: true}
	}
	err = p.send(message)
	_, final := errors.AsType[*services.TooManyGitHubCommitStatusesError](err)
	return answer{took: time.Since(began), err: p.Config.Hide(err), final: final}
}

func (c *Courier) finish(p *parcel, took time.Duration, err error) {
	if cause, ok := errors.AsType[drop](err); ok {
		c.metrics.dropped.WithLabelValues(cause.label).Inc()
	}
	p.report(took, err)
}

// Drain waits briefly for the queues to empty, and returns how many notifications are left.
func (c *Courier) Drain() int {
	for end := time.Now().Add(drainWait); c.pending() > 0 && time.Now().Before(end); {
		time.Sleep(drainPoll)
	}
	return c.pending()
}

// pending counts the notifications that are queued or unanswered.
func (c *Courier) pending() (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, load := range c.loadOf {
		count += load
	}
	return count
}
