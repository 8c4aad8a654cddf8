package demo

import (
	"context"
	"fmt"
	"time"

	"k8s.io/utils/ptr"
)

// reactionTime lets a viewer see that a Rollout waits for a person before the demo answers.
const reactionTime = 3 * time.Second

// pauseWatch times the pause that a Rollout is in, on the stage's clock.
type pauseWatch struct {
	what  string
	since time.Time
}

// standIn promotes where a person would have to, or where a timer would outlast the demo.
func (p *performance) standIn(ctx context.Context, t *track) error {
	what, patience := p.pauseOf(t)
	if what != t.pause.what {
		t.pause = pauseWatch{what: what, since: p.stage.Now()}
	}
	if what == "" || p.stage.Now().Sub(t.pause.since) < patience {
		return nil
	}
	promoted, err := p.stage.Promote(ctx, t.subject, t.seen.rollout)
	if promoted {
		p.display.Say(fmt.Sprintf("%s: %s, so the demo stands in and promotes.", t.subject, what))
		t.pause = pauseWatch{}
	}
	return err
}

// pauseOf describes the pause that a Rollout is in, if any, and says how long to leave it.
func (p *performance) pauseOf(t *track) (what string, patience time.Duration) {
	ro, longest := t.seen.rollout, p.input.pace.pause
	steps, i, blueGreen := stepsOf(ro), t.step(), ro.Spec.Strategy.BlueGreen
	switch {
	case !t.current():
		return "", 0
	case ro.Spec.Paused:
		return "spec.paused waits for a person", min(reactionTime, longest)
	case len(ro.Status.PauseConditions) == 0:
		return "", 0
	case blueGreen != nil && ptr.Deref(blueGreen.AutoPromotionEnabled, true):
		return fmt.Sprintf("autoPromotionSeconds (%d) is too long for the demo", blueGreen.AutoPromotionSeconds), longest
	case blueGreen != nil:
		return "the preview waits for a person", min(reactionTime, longest)
	case i < len(steps) && steps[i].Pause != nil && steps[i].Pause.Duration != nil:
		return fmt.Sprintf("the pause at step %d (%s) is too long for the demo", i+1, steps[i].Pause.Duration), longest
	}
	return fmt.Sprintf("the pause at step %d waits for a person", i+1), min(reactionTime, longest)
}
