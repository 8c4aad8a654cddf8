package demo

import (
	"cmp"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// board is the picture at one moment. Its text is safe to print, and it is not changed once shown.
type board struct {
	act     string
	elapsed time.Duration
	panels  []panel
}

// panel is one Rollout's part of the board.
type panel struct {
	name              string
	activity, trouble string
	arrived, failed   bool
	pods              []podRow

	// These are empty until the release begins. step is len(steps) after the last.
	steps    []string
	step     int
	findings []finding
}

// The two versions, as they are shown.
const (
	oldVersion = "v1"
	newVersion = "v2"
)

type podRow struct {
	name, node, version string
	state               census.State
}

var (
	states     = []census.State{census.Ready, census.NotReady, census.Terminating}
	stateWords = map[census.State]string{census.Ready: "ready", census.NotReady: "starting", census.Terminating: "terminating"}
)

func (t *track) panel() panel {
	p := panel{
		name:     t.String(),
		activity: printable(t.activity()),
		trouble:  printable(t.trouble()),
		arrived:  t.arrived,
		failed:   t.failure != nil,
	}
	if p.failed {
		p.activity = printable(t.failure.Error())
	}
	for _, pod := range t.seen.pods {
		row := podRow{name: printable(pod.Name), node: printable(pod.Node), version: oldVersion, state: pod.State}
		if t.limits != nil && pod.Hash != t.oldHash {
			row.version = newVersion
		}
		p.pods = append(p.pods, row)
	}
	slices.SortStableFunc(p.pods, func(a, b podRow) int { return cmp.Compare(a.version, b.version) })

	if t.limits != nil {
		steps := stepsOf(t.seen.rollout)
		for i := range steps {
			p.steps = append(p.steps, printable(rollout.DescribeStep(&steps[i])))
		}
		p.step, p.findings = min(t.step(), len(steps)), t.limits.judge(t.seen.extremes)
	}
	return p
}

func (p panel) count(version string, state census.State) (n int) {
	for _, pod := range p.pods {
		if pod.version == version && pod.state == state {
			n++
		}
	}
	return n
}
