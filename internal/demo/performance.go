package demo

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// tick is how often the picture is refreshed. The extremes do not depend on it.
const tick = 100 * time.Millisecond

// performance is one run of the acts.
type performance struct {
	stage   stage
	display display
	input   *input
	tracks  []*track

	act string
	// cast is the tracks that take part in the current act.
	cast    []*track
	started time.Time
	timeout time.Duration
	// deadline is the current act's, counted from the start.
	deadline time.Duration
	verdict  verdict
}

func newPerformance(where stage, screen display, in *input, timeout time.Duration) *performance {
	p := &performance{stage: where, display: screen, input: in, timeout: timeout}
	for _, s := range in.subjects {
		p.tracks = append(p.tracks, &track{subject: s})
	}
	return p
}

func (p *performance) play(ctx context.Context) error {
	p.started = p.stage.Now()
	acts := p.input.acts
	total, used := 0, 0
	for _, a := range acts {
		total += a.share
	}
	for i, next := range acts {
		used += next.share
		p.cast = slices.DeleteFunc(slices.Clone(p.tracks), func(t *track) bool { return next.cast != nil && !slices.Contains(next.cast, t.subject) })
		if len(p.running()) == 0 {
			continue
		}
		p.deadline = p.timeout / time.Duration(total) * time.Duration(used)
		p.act = fmt.Sprintf("Act %d of %d: %s", i+1, len(acts), next.title)
		p.show()
		if err := next.play(ctx, p); err != nil {
			return err
		}
	}
	p.verdict = verdict{stage: p.stage.Name()}
	for _, t := range p.tracks {
		p.verdict.outcomes = append(p.verdict.outcomes, t.outcome())
	}
	return nil
}

func (p *performance) elapsed() time.Duration { return p.stage.Now().Sub(p.started) }

// running returns those of the cast that have not failed. One Rollout's failure does not stop the others.
func (p *performance) running() []*track {
	return slices.DeleteFunc(slices.Clone(p.cast), func(t *track) bool { return t.failure != nil })
}

func (p *performance) apply(ctx context.Context, t *track, v *version) error {
	t.applied, t.arrived, t.pause = v, false, pauseWatch{}
	return p.stage.Apply(ctx, t.subject, v)
}

// follow shows the Rollouts until each has arrived at the version last applied, or has failed.
func (p *performance) follow(ctx context.Context) error {
	for {
		underWay := false
		for _, t := range p.running() {
			if err := p.look(ctx, t); err != nil {
				return err
			}
			underWay = underWay || (t.failure == nil && !t.arrived)
		}
		p.show()
		if !underWay {
			return nil
		}
		if err := p.stage.Wait(ctx, tick); err != nil {
			return err
		}
	}
}

func (p *performance) look(ctx context.Context, t *track) error {
	seen, err := p.stage.Observe(ctx, t.subject)
	if err != nil {
		return err
	}
	t.update(seen)
	if err := p.advanceFailover(ctx, t); err != nil {
		return err
	}
	switch {
	case t.failure != nil, t.arrived:
		return nil
	case p.elapsed() >= p.deadline:
		t.failure = fmt.Errorf("out of time after %s (--timeout gives more): %s", p.deadline.Round(tick), t.activity())
		return nil
	case t.drain != nil && !t.drain.done:
		return p.advanceDrain(ctx, t)
	case t.rollback != nil:
		return nil // Nobody may act.
	}
	return p.standIn(ctx, t)
}

func (p *performance) show() {
	b := board{act: p.act, elapsed: p.elapsed()}
	for _, t := range p.cast {
		if t.seen.rollout != nil {
			b.panels = append(b.panels, t.panel())
		}
	}
	p.display.Show(b)
}
