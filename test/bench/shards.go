package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/test/bench/report"
)

const shardCount = 3

// shards changes every Rollout once under three replicas, and counts each one's reconciles.
func (b *bench) shards(ctx context.Context, s *site) error {
	p, err := s.populate(ctx, b.fleet)
	if err == nil {
		err = s.dropLeases(ctx)
	}
	if err != nil {
		return err
	}
	replicas := make([]*controller, shardCount)
	for i := range replicas {
		if replicas[i], err = s.launch(i, fmt.Sprint("--shards=", shardCount)); err != nil {
			return err
		}
		defer replicas[i].stop()
	}
	if err := eventually(ctx, time.Minute, func() error { return holdOneShardEach(ctx, replicas) }); err != nil {
		return err
	}
	before, err := passesAtRest(ctx, replicas)
	if err == nil {
		err = p.touchAll(ctx)
	}
	if err != nil {
		return err
	}
	after, err := passesAtRest(ctx, replicas)
	if err == nil {
		err = holdOneShardEach(ctx, replicas)
	}
	if err != nil {
		return err
	}

	total := 0.0
	for i := range after {
		after[i] -= before[i]
		total += after[i]
	}
	if total < float64(p.size) {
		return fmt.Errorf("the replicas count %v reconciles for %d changed Rollouts", after, p.size)
	}
	// An even hash of 1,000 names gives each shard 33.3%, with a standard deviation of 1.5.
	section := b.report.Section("%d shards, %d Rollouts changed once", shardCount, p.size)
	section.Set(report.Figure{Name: "Smallest share of the reconciles", Unit: "%", Decimals: 1, Target: report.AtLeast(28)}, s.subject.name, 100*slices.Min(after)/total)
	section.Set(report.Figure{Name: "Largest share", Unit: "%", Decimals: 1, Target: report.AtMost(38)}, s.subject.name, 100*slices.Max(after)/total)
	return nil
}

func holdOneShardEach(ctx context.Context, replicas []*controller) error {
	for i, c := range replicas {
		page, err := c.scrape(ctx)
		if err != nil {
			return err
		}
		held, err := seriesOf(page, "outrigger_shard_held", "shard")
		if err != nil {
			return err
		}
		if held[fmt.Sprint(i)] != 1 || sum(held) != 1 {
			return fmt.Errorf("replica %d should hold its own shard alone, and holds %v", i, held)
		}
	}
	return nil
}

func passesAtRest(ctx context.Context, replicas []*controller) ([]float64, error) {
	counts := make([]float64, len(replicas))
	return counts, inParallel(ctx, len(replicas), func(ctx context.Context, i int) error {
		if err := replicas[i].awaitIdle(ctx, idleController); err != nil {
			return err
		}
		page, err := replicas[i].scrape(ctx)
		if err != nil {
			return err
		}
		passes, err := passesOn(page)
		counts[i] = sum(passes)
		return err
	})
}

func (p *population) touchAll(ctx context.Context) error {
	o, err := p.observe(ctx)
	if err != nil {
		return err
	}
	defer o.stop()
	p.touches++
	generations := make([]int64, p.size)
	err = inParallel(ctx, p.size, func(ctx context.Context, i int) (err error) {
		generations[i], err = p.touch(ctx, app(i))
		return err
	})
	for a := app(0); err == nil && int(a) < p.size; a++ {
		_, err = o.awaitAnswer(ctx, a, generations[a])
	}
	return err
}

func sum(series map[string]float64) (total float64) {
	for _, value := range series {
		total += value
	}
	return total
}
