package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// start is what it cost a new controller to take up a population and come to rest.
type start struct {
	// answered is when it acted on the Rollout that was changed while no controller ran.
	answered time.Duration
	// listed is the least that this can take.
	listed time.Duration
	// cpu is in seconds, and the next three in MiB.
	cpu                    float64
	memory, peak, resident float64
	// writes leaves out Leases and the one write of that answer.
	writes float64
}

// start changes the last Rollout, starts a controller, and returns it once it has been idle for the time of rest.
func (p *population) start(ctx context.Context, atRest time.Duration, profile string) (_ *controller, cost start, err error) {
	last := app(p.size - 1)
	p.touches++
	generation, err := p.touch(ctx, last)
	if err != nil {
		return nil, cost, err
	}
	o, err := p.observe(ctx)
	if err != nil {
		return nil, cost, err
	}
	defer o.stop()
	listed, err := p.timeLists(ctx)
	if err != nil {
		return nil, cost, err
	}
	earlier, err := p.requestsSince(ctx, nil)
	if err == nil {
		err = p.program(programs.APIServer).awaitIdle(ctx, idleAPIServer)
	}
	if err != nil {
		return nil, cost, err
	}

	c, err := p.startController(ctx)
	if err != nil {
		return nil, cost, err
	}
	defer func() {
		if err != nil {
			c.stop()
		}
	}()
	peak := c.watchPeak(ctx)
	defer peak()
	finishProfile := c.profileCPU(ctx, profile)
	answered, err := o.awaitAnswer(ctx, last, generation)
	if err == nil {
		err = c.awaitIdle(ctx, idleController)
	}
	finishProfile()
	if err == nil {
		err = delay.Sleep(ctx, atRest)
	}
	if err != nil {
		return nil, cost, err
	}
	cost = start{answered: answered.Sub(c.started), listed: listed, cpu: c.cpu(), peak: peak()}
	cost.memory, cost.resident = c.memory()
	sent, err := p.requestsSince(ctx, earlier)
	if err != nil {
		return nil, cost, err
	}
	if sent[rolloutWrites] < 1 {
		return nil, cost, fmt.Errorf("the API server has counted too few of the controller's requests to be believed: %v", sent)
	}
	cost.writes = sent.writes() + sent[eventWrites] - 1
	log.Printf("  %d Rollouts: acted after %.2f s; at rest %.0f MiB and %.2f s of CPU; %v", p.size, cost.answered.Seconds(), cost.memory, cost.cpu, sent)
	return c, cost, nil
}

// timeLists asks at once for the two lists that fill a controller's caches, and decodes neither.
func (s *site) timeLists(ctx context.Context) (time.Duration, error) {
	started := time.Now()
	var lists errgroup.Group
	replicaSets := s.client.AppsV1().RESTClient().Get().Resource("replicasets").SetHeader("Accept", runtime.ContentTypeProtobuf)
	for _, request := range []*rest.Request{s.request("GET").SetHeader("Accept", runtime.ContentTypeJSON), replicaSets} {
		lists.Go(func() error {
			body, err := request.Param("resourceVersion", "0").SetHeader("Accept-Encoding", "identity").Stream(ctx)
			if err != nil {
				return err
			}
			defer body.Close()
			_, err = io.Copy(io.Discard, body)
			return err
		})
	}
	err := lists.Wait()
	return time.Since(started), err
}
