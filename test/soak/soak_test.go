//go:build linux

// Package soak runs replicas of the outrigger binary on a real control plane, under random commands and
// faults, and has the package observer judge all that they wrote. By default it is short; "make soak" is long.
package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/signal"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/outrigger-cd/outrigger/internal/command"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

var (
	duration = flag.Duration("soak.duration", 15*time.Second, "how long commands and faults go on")
	rollouts = flag.Int("soak.rollouts", len(shapes), "the number of Rollouts")
	cores    = flag.Float64("soak.cores", 2, "users begin no release while the run has taken more than these, on average")
	seed     = flag.Uint64("soak.seed", 1, "picks the commands and the faults; 0 takes a fresh one")
)

// namespace has the Rollouts and the Leases.
const namespace = "soak"

// site is one run.
type site struct {
	t        *testing.T
	cluster  *sandboxtest.Cluster
	commands *command.Client
	objects  dynamic.Interface
	seed     uint64
	apps     []*app

	recorder *recorder
	provider *provider
	fleet    *fleet

	faults, given tally
	// stuck are the releases that never ended, and silence is the time without a write at the end.
	stuck   []observer.Violation
	silence time.Duration
	// background has whatever must finish before the releases are brought to an end.
	background sync.WaitGroup
}

func TestSoak(t *testing.T) {
	if *duration <= 0 || *rollouts < 1 || *cores <= 0 {
		t.Fatal("-soak.duration, -soak.rollouts and -soak.cores must be above 0")
	}
	s := &site{t: t, seed: *seed}
	for s.seed == 0 {
		s.seed = rand.Uint64N(1_000_000)
	}
	t.Logf("Seed %d: %d Rollouts, for %s", s.seed, *rollouts, *duration)
	sandboxtest.Binary(t)
	meter := startMeter()
	s.start()
	// What was seen is judged even if the run is cut short.
	defer s.report(meter)
	defer s.startGateway()()
	s.deploy()
	t.Log("The Rollouts have their pods, after", time.Since(meter.began).Round(time.Second))

	life, release := signal.NotifyContext(t.Context(), os.Interrupt)
	context.AfterFunc(life, release) // A second interrupt ends the process.
	ctx, cancel := context.WithTimeout(life, *duration)
	defer cancel()
	s.unleashUsers(ctx)
	s.unleashFaults(ctx)
	s.background.Go(func() { meter.sample(ctx, s) })
	s.background.Wait()

	t.Log("The faults are over, after", time.Since(meter.began).Round(time.Second))
	s.endReleases(life)
	s.awaitSilence(life)
	if life.Err() != nil {
		t.Error("The run was interrupted, and is judged as far as it got")
	}
}

func (s *site) start() {
	s.cluster = sandboxtest.Start(s.t, sandbox.Options{
		Nodes: nodes(),
		Pods:  sandbox.Behavior{Start: 500 * time.Millisecond, Stop: 500 * time.Millisecond},
	})
	s.recorder = startRecorder(s.t, s.cluster)
	s.provider = startProvider(s.t, s.seed, s.recorder)
	s.cluster.InstallGatewayAPI(s.t)
	s.cluster.RunKubectl(s.t, "create", "namespace", namespace)
	var err error
	if s.commands, err = command.NewClient(s.cluster.Config()); err != nil {
		s.t.Fatal(err)
	}
	s.objects = dynamic.NewForConfigOrDie(s.cluster.Config())
	s.fleet = startFleet(s)
}

func nodes() int {
	const rolloutsPerNode = 10
	return max(sandbox.DefaultNodes, *rollouts/rolloutsPerNode)
}

// dice returns the random numbers of one actor, which the others' pace cannot disturb.
func (s *site) dice(actor int) *rand.Rand { return rand.New(rand.NewPCG(s.seed, uint64(actor))) }

func between(dice *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(dice.Int64N(int64(most-least)+1))
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

// insist repeats a change that must not be lost to an outage, such as the end of a fault.
func (s *site) insist(what string, change func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*sandboxtest.Timeout)
	defer cancel()
	for err := change(ctx); err != nil; err = change(ctx) {
		if !delay.Passed(ctx, 250*time.Millisecond) {
			s.t.Errorf("%s: %v", what, err)
			return
		}
	}
}
