package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

const (
	// callsPerPlugin keeps a takeover of many Rollouts from timing a plugin out.
	callsPerPlugin = 32
	// handOverGrace is how long a call may go on once its shard is being handed over, or its Rollout has
	// gone. Then the plugin is killed, so that the call cannot land after a successor's.
	handOverGrace = 2 * time.Second
)

// caller makes the calls to router and step plugins, outside the workers.
type caller struct {
	host *plugin.Host
	// slots has a semaphore for each pluginID that the host has listed.
	slots sync.Map
}

type pluginID struct {
	kind plugin.Kind
	name string
}

// calls is one Rollout's conversation with its plugins in one term.
type calls struct {
	mu      sync.Mutex
	answers rollout.Answers
	// over is closed when the Rollout is forgotten.
	over chan struct{}
}

func (c *calls) abandon() {
	if c != nil {
		close(c.over)
	}
}

func (c *calls) read() rollout.Answers {
	if c == nil {
		return rollout.Answers{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers
}

func (c *calls) change(edit func(*rollout.Answers)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.answers)
}

// recorded drops a step's answer that an applied Plan has taken in.
func (c *calls) recorded(s rollout.Snapshot) {
	if s.Live && s.Answers.Step != nil {
		c.change(func(a *rollout.Answers) {
			if a.Step == s.Answers.Step {
				a.Step = nil
			}
		})
	}
}

// startCalls returns at once. Each answer brings another pass.
func (p *pass) startCalls(wanted rollout.Calls) {
	if wanted == (rollout.Calls{}) {
		return
	}
	if p.memory.calls == nil {
		p.memory.calls = &calls{over: make(chan struct{})}
	}
	talk, caller, ro, term := p.memory.calls, p.caller, p.snapshot.Rollout, p.memory.term
	log, events := p.log.With("rollout", p.key.String()), p.events

	if call := wanted.Router; call != nil {
		talk.change(func(a *rollout.Answers) { a.RouterBusy = true })
		p.inBackground(func(ctx context.Context) {
			last := talk.read().Router
			answer := rollout.AnswerRouter(*call, caller.route(ctx, ro, *call), last, time.Now())
			if ctx.Err() != nil {
				return
			}
			talk.change(func(a *rollout.Answers) { a.Router, a.RouterBusy = answer, false })
			if answer.Err != nil && (last == nil || last.Err == nil || answer.Setbacks == 1) && term.Open() {
				log.Warn("A router plugin failed", "cause", answer.Err.Error())
				for _, event := range routingEvents(answer.Err) {
					events.record(rolloutKind, keyOf(ro), ro.UID, event)
				}
			}
		})
	}
	if call := wanted.Step; call != nil {
		talk.change(func(a *rollout.Answers) { a.StepBusy = true })
		p.inBackground(func(ctx context.Context) {
			if answer := caller.step(ctx, ro, *call); ctx.Err() == nil {
				talk.change(func(a *rollout.Answers) { a.Step, a.StepBusy = &answer, false })
			}
		})
	}
}

// inBackground runs work within the term. If that ends first, so does all memory of the work.
func (p *pass) inBackground(work func(context.Context)) {
	term, over, bell, key := p.memory.term, p.memory.calls.over, &p.caches.wake.rollouts, p.key
	ctx, done, ok := term.Begin(context.Background())
	if !ok {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-term.Stopping():
		case <-over:
		case <-ctx.Done():
		}
		delay.Passed(ctx, handOverGrace)
		cancel()
	}()
	go func() {
		defer done()
		defer cancel()
		work(ctx)
		bell.ring(key)
	}()
}

// admit waits for one of a plugin's slots.
func (c *caller) admit(ctx context.Context, id pluginID) (leave func()) {
	if phase := c.host.State(id.kind, id.name).Phase; phase != plugin.Ready && phase != plugin.Starting {
		return func() {} // The call fails at once, and says why.
	}
	stored, _ := c.slots.LoadOrStore(id, make(chan struct{}, callsPerPlugin))
	slots := stored.(chan struct{})
	select {
	case slots <- struct{}{}:
		return func() { <-slots }
	case <-ctx.Done():
		return func() {}
	}
}

// route tells the plugins side by side, so that one that hangs does not keep an abort from the others.
func (c *caller) route(ctx context.Context, ro *v1alpha1.Rollout, call plugged.Call) []plugged.Result {
	results := make([]plugged.Result, len(call.Plugins))
	var all sync.WaitGroup
	for i, name := range call.Plugins {
		all.Go(func() {
			defer c.admit(ctx, pluginID{plugin.Router, name})()
			confirmation, err := call.Deliver(ctx, ro, routerPlugin{c.host.Router(name)})
			results[i] = plugged.Result{Plugin: name, Confirmation: confirmation, Err: err}
		})
	}
	all.Wait()
	return results
}

func (c *caller) step(ctx context.Context, ro *v1alpha1.Rollout, call rollout.StepCall) rollout.StepAnswer {
	defer c.admit(ctx, pluginID{plugin.Step, call.Name})()
	client := c.host.Step(call.Name)
	operate := client.Run
	switch call.Operation {
	case v1alpha1.StepPluginOperationTerminate:
		operate = client.Terminate
	case v1alpha1.StepPluginOperationAbort:
		operate = client.Abort
	}
	result, err := operate(ctx, plugged.Without(ro), call.Config, call.State)
	unavailable, unsent := errors.AsType[*plugin.UnavailableError](err)
	return rollout.StepAnswer{
		Call: call, Phase: result.Phase, Message: result.Message, RequeueAfter: result.RequeueAfter, State: result.Status,
		Err: err, Unanswered: err != nil && !isAnswer(err), Disabled: unsent && unavailable.State.Phase == plugin.Disabled,
	}
}

func isAnswer(err error) bool {
	_, own := errors.AsType[*plugin.AnswerError](err)
	return own
}

// routerPlugin is the host's client as a plugged.Plugin.
type routerPlugin struct{ plugin.RouterClient }

func (routerPlugin) Answered(err error) bool { return isAnswer(err) }

func (r routerPlugin) Verify(ctx context.Context, ro *v1alpha1.Rollout, weight int32, additional []v1alpha1.WeightDestination) (router.Confirmation, error) {
	switch verification, err := r.VerifyWeight(ctx, ro, weight, additional); {
	case err != nil:
		return router.Pending, router.WithReason(reasonWeightVerifyError, err)
	case verification == plugin.Verified:
		return router.Confirmed, nil
	case verification == plugin.NotImplemented:
		return router.Unreported, nil
	default:
		return router.Pending, nil
	}
}
