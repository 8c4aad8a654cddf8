package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/test/bench/report"
)

// settled grows one population through the sizes, and starts a new controller at each.
func (b *bench) settled(ctx context.Context, s *site) error {
	sizes := b.sizes
	compared := 0
	if i, _ := slices.BinarySearch(sizes, b.peerLimit+1); i > 0 {
		compared = sizes[i-1]
	}
	if s.subject.name == report.Peer {
		if compared == 0 {
			return fmt.Errorf("every size is above -peer-limit, %d", b.peerLimit)
		}
		sizes = []int{compared}
	}
	p, err := s.populate(ctx, sizes[0])
	if err != nil {
		return err
	}
	starts := make([]start, len(sizes))
	for i, size := range sizes {
		if err := p.grow(ctx, size); err != nil {
			return err
		}
		if starts[i], err = b.settledAt(ctx, p, size == compared, size == compared || i == len(sizes)-1); err != nil {
			return err
		}
		if size == compared && i < len(sizes)-1 {
			s.giveWay() // The peer finishes, and frees the machine for the larger sizes.
		}
	}
	if last := len(sizes) - 1; last > 0 {
		linear := report.AtMost(float64(sizes[last]) / float64(sizes[0]))
		section := b.report.Section("From %d to %d Rollouts", sizes[0], sizes[last])
		grew := func(name string, from, to float64) {
			section.Set(report.Figure{Name: name, Unit: "×", Decimals: 1, Target: linear}, s.subject.name, to/from)
		}
		grew("Growth of anonymous memory at rest", starts[0].memory, starts[last].memory)
		grew("Growth of CPU from start until at rest", starts[0].cpu, starts[last].cpu)
	}
	return nil
}

// settledAt measures a start, and in depth also a scrape and commands.
func (b *bench) settledAt(ctx context.Context, p *population, compared, inDepth bool) (start, error) {
	var answered, listed []float64
	var earlierWrites float64
	for compared && len(answered) < b.rounds-1 {
		p.giveWay()
		c, cost, err := p.start(ctx, 0, fmt.Sprint("start-", p.size))
		if err != nil {
			return cost, err
		}
		c.stop()
		answered, listed = append(answered, cost.answered.Seconds()), append(listed, cost.listed.Seconds())
		earlierWrites = max(earlierWrites, cost.writes)
	}
	if compared {
		p.giveWay()
	}
	c, cost, err := p.start(ctx, b.rest, fmt.Sprint("start-", p.size))
	if err != nil {
		return cost, err
	}
	defer c.stop()
	// A controller that has skipped Rollouts gets no figures.
	scraped, err := c.measureScrape(ctx)
	if err != nil {
		return cost, err
	}
	if scraped.reconciled < p.size {
		return cost, fmt.Errorf("the controller fell idle when, by its metrics, it had looked at %d of %d Rollouts", scraped.reconciled, p.size)
	}

	var none, memoryTarget, startTarget, commandTarget report.Target
	switch p.size {
	case comparedSize:
		memoryTarget, startTarget = report.OfPeer(1, 3), report.OfPeer(1, 5)
	case largeSize:
		memoryTarget, commandTarget = report.Under(400), report.AtMost(100)
	}
	section := b.report.Section("%d settled Rollouts", p.size)
	set := func(name, unit string, decimals int, target report.Target, value float64) {
		section.Set(report.Figure{Name: name, Unit: unit, Decimals: decimals, Target: target}, p.subject.name, value)
	}
	set("Start until a changed Rollout is acted on", "s", 2, startTarget, report.Median(append(answered, cost.answered.Seconds())))
	set("The API server's lists of Rollouts and ReplicaSets alone", "s", 2, none, report.Median(append(listed, cost.listed.Seconds())))
	set("CPU from start until at rest", "s", 2, none, cost.cpu)
	set("Anonymous memory at rest", "MiB", 0, memoryTarget, cost.memory)
	set("Its peak until then", "MiB", 0, none, cost.peak)
	set("Writes until then, Events included", "", 0, report.AtMost(0), max(earlierWrites, cost.writes))

	if err := c.profileHeap(ctx, fmt.Sprint("settled-", p.size)); err != nil || !inDepth {
		return cost, err
	}
	set("Resident memory at rest, with the binary's pages", "MiB", 0, none, cost.resident)
	set("CPU of one scrape", "s", 2, none, scraped.cpu)
	set("Peak of anonymous memory in that scrape", "MiB", 0, none, scraped.peak)

	writes, answers, err := p.timeCommands(ctx, c, b.commands)
	if err != nil {
		return cost, err
	}
	set("A command acted on, median", "ms", 0, none, report.Median(answers))
	set("Of that, the user's own write", "ms", 0, none, report.Median(writes))
	set("A command acted on, 99th percentile", "ms", 0, commandTarget, report.Percentile(answers, 99))
	return cost, nil
}

type scrape struct {
	cpu, peak  float64
	reconciled int
}

func (c *controller) measureScrape(ctx context.Context) (scrape, error) {
	peak, before := c.watchPeak(ctx), c.cpu()
	defer peak()
	page, err := c.scrape(ctx)
	if err == nil {
		err = delay.Sleep(ctx, 200*time.Millisecond) // A collection that the scrape has set off is part of it.
	}
	if err != nil {
		return scrape{}, err
	}
	cost := scrape{cpu: c.cpu() - before, peak: peak()}
	passes, err := passesOn(page)
	cost.reconciled = len(passes)
	return cost, err
}
