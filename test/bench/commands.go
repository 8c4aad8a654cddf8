package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// timeCommands pauses Rollouts that this controller has never written, one after the other, and then stops it.
// It returns the milliseconds from sending each command until it was stored, and until its answer was seen.
func (p *population) timeCommands(ctx context.Context, c *controller, count int) (writes, answers []float64, err error) {
	o, err := p.observe(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer o.stop()
	// Neither the original nor the last, which the start has changed. Each subject gets the same ones.
	var chosen []app
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(p.size - 2)[:min(count, p.size-2)] {
		chosen = append(chosen, app(i+1))
	}
	finishProfile := c.profileCPU(ctx, fmt.Sprint("commands-", p.size))
	defer finishProfile()
	for _, a := range chosen {
		sent := time.Now()
		generation, err := p.patch(ctx, a, `{"spec":{"paused":true}}`)
		if err != nil {
			return nil, nil, err
		}
		writes = append(writes, 1000*time.Since(sent).Seconds())
		seen, err := o.await(ctx, a, func(seen sighting) bool { return seen.answers(generation) && seen.Status.Phase == "Paused" })
		if err == nil {
			err = delay.Sleep(ctx, 20*time.Millisecond) // Or the next would be timed against this one's Event.
		}
		if err != nil {
			return nil, nil, err
		}
		answers = append(answers, 1000*seen.Sub(sent).Seconds())
	}
	log.Printf("  %d commands, the slowest in %.0f ms", len(answers), slices.Max(answers))
	finishProfile()
	c.stop()
	o.stop()
	// The next size must find them settled.
	return writes, answers, p.store(ctx, len(chosen), func(i int) ([]stored, error) { return p.prototype.copyAs(chosen[i]) })
}
