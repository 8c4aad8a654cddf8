package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/test/bench/report"
)

const (
	peerEnv     = "OUTRIGGER_PEER_CONTROLLER"
	peerTreeEnv = "OUTRIGGER_PEER_TREE"

	// The targets are stated for these numbers of settled Rollouts.
	comparedSize = 2000
	largeSize    = 10000
)

// subject is a way to run releases. Plain Deployments have no command.
type subject struct {
	name    report.Subject
	command []string
	// metricsPort is that of the first replica.
	metricsPort int
	// crds is a folder of CRDs that replace the sandbox's.
	crds string
	// profiles is the folder for profiles, if any are wanted.
	profiles string
}

type options struct {
	parts    []part
	subjects []subject
	bare     bool

	updates, rounds  int
	sizes            []int
	peerLimit        int
	commands         int
	rest             time.Duration
	fleet, strangers int
}

func parseOptions(args []string, getenv func(string) string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	var (
		partNames    = flags.String("parts", "update,settled,unrelated,shards", "the work to measure")
		subjectNames = flags.String("subjects", "", "any of outrigger,peer,deployments (default: all, the peer only if "+peerEnv+" is set)")
		controller   = flags.String("controller", "bin/outrigger", "Outrigger's binary")
		crds         = flags.String("crds", "", "a folder of CRDs for that binary (default: those of these sources)")
		profiles     = flags.String("profiles", "", "a folder for CPU and heap profiles of Outrigger; taking them raises its figures")
		sizes        = flags.String("sizes", "1000,2000,10000", "settled: the numbers of Rollouts")
	)
	flags.BoolVar(&o.bare, "bare", false, "give a pod nothing but a name and an image, and leave out the annotation of kubectl apply")
	flags.IntVar(&o.updates, "updates", 100, "update: Rollouts that are updated at once")
	flags.IntVar(&o.rounds, "rounds", 3, "of how many updates, and of how many starts at the peer's size, the median is taken")
	flags.IntVar(&o.peerLimit, "peer-limit", comparedSize, "settled: the peer runs at the largest size up to this")
	flags.IntVar(&o.commands, "commands", 300, "settled: commands to time, at the largest size and at the peer's")
	flags.DurationVar(&o.rest, "rest", 10*time.Second, "settled, unrelated: how long a controller is idle before its memory is read")
	flags.IntVar(&o.fleet, "fleet", 1000, "unrelated, shards: the number of Rollouts")
	flags.IntVar(&o.strangers, "unrelated", 10000, "unrelated: the number of pods, and of Secrets")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if min(o.updates, o.rounds, o.commands, o.strangers) < 1 || o.fleet < smallestPopulation {
		return o, fmt.Errorf("-updates, -rounds, -commands and -unrelated must be at least 1, and -fleet at least %d", smallestPopulation)
	}
	if o.sizes, err = parseSizes(*sizes); err != nil {
		return o, err
	}
	for name := range strings.SplitSeq(*partNames, ",") {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			return o, fmt.Errorf("-parts: %q is not one of %s", name, flags.Lookup("parts").DefValue)
		}
		o.parts = append(o.parts, parts[i])
	}

	ours := subject{name: report.Outrigger, command: []string{*controller, "controller"}, metricsPort: 8090, crds: *crds, profiles: *profiles}
	peer := subject{name: report.Peer, command: []string{getenv(peerEnv), "--qps=1000", "--burst=2000"}, metricsPort: 8190}
	if tree := getenv(peerTreeEnv); tree != "" {
		peer.crds = filepath.Join(tree, "manifests", "crds")
	}
	if o.subjects, err = chooseSubjects(*subjectNames, ours, peer, subject{name: report.Deployments}); err != nil {
		return o, err
	}
	if !slices.ContainsFunc(o.parts, func(p part) bool { return len(o.subjectsOf(p)) > 0 }) {
		return o, errors.New("none of these parts measures any of these subjects")
	}
	return o, nil
}

func parseSizes(list string) ([]int, error) {
	var sizes []int
	for word := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(word)
		if err != nil || size < smallestPopulation {
			return nil, fmt.Errorf("-sizes: %q is not a number of at least %d", word, smallestPopulation)
		}
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

func chooseSubjects(names string, all ...subject) ([]subject, error) {
	var chosen []subject
	if names == "" {
		chosen = slices.DeleteFunc(all, func(s subject) bool { return s.name == report.Peer && s.command[0] == "" })
	}
	for _, name := range strings.FieldsFunc(names, func(r rune) bool { return r == ',' }) {
		i := slices.IndexFunc(all, func(s subject) bool { return string(s.name) == name })
		if i < 0 {
			return nil, fmt.Errorf("-subjects: %q is not one of outrigger,peer,deployments", name)
		}
		chosen = append(chosen, all[i])
	}
	for _, subject := range chosen {
		if err := subject.check(); err != nil {
			return nil, fmt.Errorf("%s: %w", subject.name, err)
		}
	}
	return chosen, nil
}

// check finds a wrong path now, and not minutes into the run.
func (s subject) check() error {
	if s.command == nil {
		return nil
	}
	if s.name == report.Peer && s.command[0] == "" {
		return fmt.Errorf("set %s to the path of an Argo Rollouts controller", peerEnv)
	}
	_, err := exec.LookPath(s.command[0])
	if err == nil && s.crds != "" {
		_, err = os.Stat(s.crds)
	}
	return err
}

func (o options) subjectsOf(p part) []subject {
	return slices.DeleteFunc(slices.Clone(o.subjects), func(s subject) bool { return !slices.Contains(p.subjects, s.name) })
}
