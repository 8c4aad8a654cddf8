package demo

import (
	"context"
	"fmt"
)

// act is one part of the demo. It records what went wrong with a Rollout on that Rollout's track, and
// returns an error only if the demo cannot go on at all.
type act struct {
	title string
	// share is its part of the time limit, so that a Rollout that is stuck leaves time for the others.
	// What an act does not use goes to the next.
	share int
	play  func(context.Context, *performance) error
	// cast, if set, are the only Rollouts that take part.
	cast []*subject
}

// plainActs release all the Rollouts at once.
var plainActs = []act{
	{title: "Deploy the first version", share: 9, play: deploy},
	{title: "Release the new version", share: 18, play: release},
}

func deploy(ctx context.Context, p *performance) error {
	notes, err := p.stage.Prepare(ctx, p.input)
	for _, note := range notes {
		p.display.Note(note)
	}
	if err != nil {
		return err
	}
	return p.bringUp(ctx)
}

func (p *performance) bringUp(ctx context.Context) error {
	for _, t := range p.running() {
		if err := p.apply(ctx, t, t.before); err != nil {
			return err
		}
	}
	return p.follow(ctx)
}

func release(ctx context.Context, p *performance) error {
	tracks := p.running()
	for _, t := range tracks {
		// The climb from no pods is not part of the release.
		if _, err := p.stage.Measure(ctx, t.subject); err != nil {
			return err
		}
		t.oldHash = t.seen.rollout.Status.StableRS
		t.limits = new(limitsOf(t.subject, t.oldHash))
		p.display.Say(fmt.Sprintf("%s: %s.", t.subject, t.change))
		if t.limits.cover != nil {
			p.display.Say(fmt.Sprintf("%s: no proxy runs and no request is sent. Traffic is judged from %s.", t.subject, p.stage.TrafficSource(t.subject)))
		}
		if err := p.apply(ctx, t, t.after); err != nil {
			return err
		}
	}
	if err := p.follow(ctx); err != nil {
		return err
	}
	for _, t := range tracks {
		measured, err := p.stage.Measure(ctx, t.subject)
		if err != nil {
			return err
		}
		t.measured = &measured
	}
	return nil
}
