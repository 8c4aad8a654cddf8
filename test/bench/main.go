// Command bench measures a controller binary from outside, on the sandbox. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"log"
	"os"
	"os/exec"
	"runtime"

	"github.com/prometheus/procfs"

	"github.com/outrigger-cd/outrigger/internal/sandbox/kubelet"
	"github.com/outrigger-cd/outrigger/internal/sandbox/netns"
	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/test/bench/report"
)

// insideEnv marks the copy of this program that runs in the network namespace.
const insideEnv = "OUTRIGGER_BENCH_INSIDE"

// bench is one run.
type bench struct {
	options
	report report.Report
	// updated has each subject's readings of an update, round by round.
	updated map[report.Subject][][]reading
}

// part is one kind of work. It runs once for each of its subjects, on a new cluster.
type part struct {
	name     string
	subjects []report.Subject
	measure  func(*bench, context.Context, *site) error
	// repeated means that it does so in each round.
	repeated bool
}

var parts = []part{
	{"update", []report.Subject{report.Outrigger, report.Peer, report.Deployments}, (*bench).update, true},
	{"settled", []report.Subject{report.Outrigger, report.Peer}, (*bench).settled, false},
	{"unrelated", []report.Subject{report.Outrigger}, (*bench).unrelated, false},
	{"shards", []report.Subject{report.Outrigger}, (*bench).shards, false},
}

func main() {
	log.SetFlags(log.Ltime)
	var exit *exec.ExitError
	switch err := run(context.Background()); {
	case err == nil, errors.Is(err, flag.ErrHelp):
	case errors.As(err, &exit) && exit.Exited() && os.Getenv(insideEnv) == "":
		os.Exit(exit.ExitCode()) // The copy has said why.
	default:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	options, err := parseOptions(os.Args[1:], os.Getenv)
	if err != nil {
		return err
	}
	if os.Getenv(insideEnv) == "" {
		return rerunInOwnNetwork(ctx)
	}
	if err := netns.Claim(kubelet.PodNetwork()); err != nil {
		return err
	}
	b := &bench{options: options, updated: map[report.Subject][][]reading{}}
	err = b.measure(ctx)
	b.print()
	if missed := b.report.Count(report.Missed); missed > 0 {
		err = errors.Join(err, fmt.Errorf("targets missed: %d", missed))
	}
	return err
}

// rerunInOwnNetwork is needed because the controllers listen on fixed ports of every address.
func rerunInOwnNetwork(ctx context.Context) error {
	if _, err := programs.Ensure(ctx, os.Stderr); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), insideEnv+"=true")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	process, err := netns.Start(cmd)
	if err != nil {
		return err
	}
	return process.Wait()
}

// measure goes on after a failure, so that one does not cost the other figures.
func (b *bench) measure(ctx context.Context) error {
	var failures []error
	for _, part := range b.parts {
		var turns []func(pass func())
		for _, subject := range b.subjectsOf(part) {
			turns = append(turns, func(pass func()) {
				announce := func() { log.Printf("%s, %s", part.name, subject.name) }
				announce()
				if err := withSite(ctx, subject, b.bare, func(ctx context.Context, s *site) error {
					s.giveWay = func() { pass(); announce() }
					return part.measure(b, ctx, s)
				}); err != nil {
					log.Print("  failed")
					failures = append(failures, fmt.Errorf("%s, %s: %w", part.name, subject.name, err))
				}
			})
		}
		for round := 0; round == 0 || (part.repeated && round < b.rounds); round++ {
			takeTurns(turns)
		}
	}
	return errors.Join(failures...)
}

// takeTurns runs one function at a time, each until it ends or passes, and goes round until all have ended.
func takeTurns(functions []func(pass func())) {
	var waiting []func() (struct{}, bool)
	for _, function := range functions {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) { function(func() { yield(struct{}{}) }) })
		defer stop()
		waiting = append(waiting, resume)
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		if _, more := waiting[0](); more {
			waiting = append(waiting, waiting[0])
		}
	}
}

func (b *bench) print() {
	fmt.Printf("\n%s\nMeasured on %d cores of %s.", b.report.Markdown(), runtime.NumCPU(), processor())
	if b.bare {
		fmt.Print(" The manifests were bare.")
	}
	for _, subject := range b.subjects {
		switch {
		case subject.name != report.Peer:
		case subject.crds == "":
			fmt.Printf(" The peer ran on Outrigger's CRDs, since %s is not set.", peerTreeEnv)
		default:
			fmt.Print(" The peer ran on its own CRDs.")
		}
	}
	if unchecked := b.report.Count(report.Unchecked); unchecked > 0 {
		fmt.Printf(" Targets not checked: %d. The ratios need both Outrigger and the peer, whose path is %s.", unchecked, peerEnv)
	}
	fmt.Println()
}

func processor() string {
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if cores, err := fs.CPUInfo(); err == nil && len(cores) > 0 && cores[0].ModelName != "" {
			return cores[0].ModelName
		}
	}
	return runtime.GOARCH
}
