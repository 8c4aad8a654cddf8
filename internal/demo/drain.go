package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/census"
)

// evictionRetry is how often a refused eviction is tried again. kubectl drain waits 5 s.
const evictionRetry = 500 * time.Millisecond

// drain empties one node while a Rollout is at its first pause.
type drain struct {
	node string
	// next is when to act, and zero until the pause.
	next        time.Time
	begun, done bool
	// refused holds the pods whose eviction was refused at least once.
	evicted, refused map[string]bool
}

// releaseThroughDrain stages the worst case for a drain: every canary pod is on the one node.
func releaseThroughDrain(ctx context.Context, p *performance) error {
	t := p.running()[0]
	node := p.nodeToDrain(t)
	t.drain = &drain{node: node, evicted: map[string]bool{}, refused: map[string]bool{}}
	p.display.Say(fmt.Sprintf("For the worst case, the demo cordons every node but %s, so that all canary pods land there.", node))
	if err := p.stage.Cordon(ctx, func(other string) bool { return other != node }); err != nil {
		return err
	}
	if err := release(ctx, p); err != nil {
		return err
	}
	// A cluster that is kept should be whole.
	return p.stage.Cordon(ctx, func(string) bool { return false })
}

// nodeToDrain has the most of this Rollout's pods, among the nodes that have no other's.
func (p *performance) nodeToDrain(t *track) string {
	score := map[string]int{}
	for _, other := range p.tracks {
		for _, pod := range other.seen.pods {
			if other == t {
				score[pod.Node]++
			} else {
				score[pod.Node] -= maxReplicas
			}
		}
	}
	return slices.MaxFunc(t.seen.pods, func(a, b census.Pod) int { return cmp.Compare(score[a.Node], score[b.Node]) }).Node
}

// advanceDrain does what kubectl drain does, a round at a time, so that the picture keeps moving.
func (p *performance) advanceDrain(ctx context.Context, t *track) error {
	d, now := t.drain, p.stage.Now()
	if d.next.IsZero() {
		if what, patience := p.pauseOf(t); what != "" {
			d.next = now.Add(patience)
		}
		return nil
	}
	if now.Before(d.next) {
		return nil
	}
	d.next = now.Add(evictionRetry)
	if !d.begun {
		return p.beginDrain(ctx, t)
	}

	pods := t.podsOn(d.node)
	if d.done = len(pods) == 0; d.done {
		p.display.Say(fmt.Sprintf("%s: %s.", t.subject, d))
	}
	for _, pod := range pods {
		if d.evicted[pod.Name] || pod.State == census.Terminating {
			continue
		}
		allowed, err := p.stage.Evict(ctx, t.subject, pod.Name)
		switch {
		case err != nil:
			return fmt.Errorf("evict pod %s: %w", pod.Name, err)
		case allowed:
			d.evicted[pod.Name] = true
			p.display.Say(fmt.Sprintf("%s: evict %s (%s): allowed", t.subject, pod.Name, t.versionOf(pod.Hash)))
		case !d.refused[pod.Name]:
			d.refused[pod.Name] = true
			p.display.Say(fmt.Sprintf("%s: evict %s (%s): refused by its disruption budget", t.subject, pod.Name, t.versionOf(pod.Hash)))
		}
	}
	return nil
}

func (p *performance) beginDrain(ctx context.Context, t *track) error {
	d := t.drain
	isOld := func(pod census.Pod) bool { return pod.Hash == t.oldHash }
	here := t.podsOn(d.node)
	canaries, all := len(slices.DeleteFunc(slices.Clone(here), isOld)), len(slices.DeleteFunc(slices.Clone(t.seen.pods), isOld))
	if canaries == 0 {
		t.failure = fmt.Errorf("no canary pod landed on %s, so draining it would prove nothing", d.node)
		return nil
	}
	d.begun = true
	p.display.Say(fmt.Sprintf("%s: draining %s, which has %d of the %d canary pods and %d stable. The other nodes are open again.",
		t.subject, d.node, canaries, all, len(here)-canaries))
	return p.stage.Cordon(ctx, func(node string) bool { return node == d.node })
}

func (t *track) podsOn(node string) []census.Pod {
	return slices.DeleteFunc(slices.Clone(t.seen.pods), func(pod census.Pod) bool { return pod.Node != node })
}

// String is empty if there is no drain to tell of.
func (d *drain) String() string {
	switch {
	case d == nil || !d.begun:
		return ""
	case d.done:
		return fmt.Sprintf("%s is drained: %d evicted, %d of them refused at first", d.node, len(d.evicted), len(d.refused))
	}
	waiting := 0
	for name := range d.refused {
		if !d.evicted[name] {
			waiting++
		}
	}
	return fmt.Sprintf("%s is draining: %d evicted, %d refused for now", d.node, len(d.evicted), waiting)
}
