package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/test/bench/report"
)

// reading is one value of a figure.
type reading struct {
	figure report.Figure
	value  float64
}

// update creates the applications, which also warms the controller up, and then updates them all.
// It does so only once: from an object's 26th Event on, the peer would drop most of them and so do less work.
func (b *bench) update(ctx context.Context, s *site) error {
	if err := s.makeRoom(ctx, b.updates); err != nil {
		return err
	}
	var c *controller
	o, err := s.observe(ctx)
	if err == nil && s.kind() == rollouts {
		c, err = s.startController(ctx)
	}
	if err != nil {
		return err
	}
	defer o.stop()
	if c != nil {
		defer c.stop()
	}
	if _, err := s.release(ctx, o, b.updates, 1); err != nil {
		return err
	}

	readings, err := b.measureUpdate(ctx, s, o, c)
	if err != nil {
		return err
	}
	b.updated[s.subject.name] = append(b.updated[s.subject.name], readings)
	rounds := b.updated[s.subject.name]
	section := b.report.Section("Update %d Rollouts at once", b.updates)
	for i, first := range rounds[0] {
		var values []float64
		for _, round := range rounds {
			values = append(values, round[i].value)
		}
		section.Set(first.figure, s.subject.name, report.Median(values))
	}
	if c == nil {
		return nil
	}
	return c.profileHeap(ctx, "update")
}

// measureUpdate has no controller for Deployments.
func (b *bench) measureUpdate(ctx context.Context, s *site, o *observer, c *controller) ([]reading, error) {
	const revision = 2
	apiServer := s.program(programs.APIServer)
	// The first of each group is the controller's, so that Deployments can leave it empty.
	groups := [][]process{nil, {apiServer}, {s.program(programs.Etcd), s.program(programs.ControllerManager), s.program(programs.Scheduler)}, {{os.Getpid(), s.fail}}}
	if c != nil {
		groups[0] = []process{c.process}
		defer c.profileCPU(ctx, fmt.Sprint("update-", len(b.updated[s.subject.name])+1))()
	}
	// What a controller does after its last status, such as Events, is part of the update.
	awaitQuiet := func() error {
		if c == nil {
			return apiServer.awaitIdle(ctx, idleAPIServer)
		}
		return errors.Join(c.awaitIdle(ctx, idleController), apiServer.awaitIdle(ctx, idleAPIServer))
	}

	if err := awaitQuiet(); err != nil {
		return nil, err
	}
	earlier, err := s.requestsSince(ctx, nil)
	if err != nil {
		return nil, err
	}
	before := cpuOf(groups)
	wall, err := s.release(ctx, o, b.updates, revision)
	if err == nil {
		err = awaitQuiet()
	}
	if err != nil {
		return nil, err
	}
	after := cpuOf(groups)
	sent, err := s.requestsSince(ctx, earlier)
	if err == nil {
		err = s.verifyRelease(ctx, b.updates, revision)
	}
	if err != nil {
		return nil, err
	}

	updates := float64(b.updates)
	cpu := func(name string, group int, target report.Target) reading {
		return reading{report.Figure{Name: name, Unit: "ms", Decimals: 1, Target: target}, 1000 * (after[group] - before[group]) / updates}
	}
	count := func(name string, total float64, target report.Target) reading {
		return reading{report.Figure{Name: name, Decimals: 2, Target: target}, total / updates}
	}
	var none report.Target
	readings := []reading{{report.Figure{Name: "Wall time", Unit: "s", Decimals: 1, Target: report.OfPeer(7, 10)}, wall.Seconds()}}
	if c != nil {
		if sent[rolloutWrites] < updates || sent[replicaSetWrites] < updates {
			return nil, fmt.Errorf("the API server has counted too few of the controller's requests to be believed: %v", sent)
		}
		readings = append(readings,
			cpu("Controller CPU per update", 0, report.OfPeer(1, 3)),
			count("Writes per update, Events and Leases aside", sent.writes(), report.AtMost(17)),
			count("Of those, to the Rollout", sent[rolloutWrites], none),
			count("Of those, to ReplicaSets", sent[replicaSetWrites], none),
			count("Reads per update", sent[reads], none),
			count("Events per update", sent[eventWrites], none),
		)
	}
	log.Printf("  %.1f s; %.2f s of controller CPU and %g writes", wall.Seconds(), after[0]-before[0], sent.writes())
	return append(readings,
		cpu("API server CPU per update", 1, none),
		cpu("CPU of etcd, controller manager and scheduler per update", 2, none),
		cpu("CPU of the stand-in kubelet and the observer per update", 3, none),
	), nil
}

func cpuOf(groups [][]process) []float64 {
	sums := make([]float64, len(groups))
	for i, group := range groups {
		for _, p := range group {
			sums[i] += p.cpu()
		}
	}
	return sums
}
