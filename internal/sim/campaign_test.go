package sim

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

var (
	campaignRuns    = flag.Int("runs", 0, "how many stories TestCampaign plays")
	campaignFirst   = flag.Int("first", 1, "the seed of TestCampaign's first story")
	campaignWorkers = flag.Int("workers", 1, "how many stories TestCampaign plays at a time")
	replaySeed      = flag.Int("replay", 0, "the seed of the story that TestReplay plays")
)

// kind is a family of stories.
type kind struct {
	name    string
	stories *rapid.Generator[story]
}

// kinds are all that there are. A change to them or to their order gives the seeds other stories.
var kinds = func() (all []kind) {
	calmGates := slices.Concat(calmGateBeats, calmBeats)
	for _, strategy := range strategies {
		all = append(all,
			kind{strategy.name + "/calm", stories(strategy.specs, calmBeats)},
			kind{strategy.name + "/faulty", stories(strategy.specs, allBeats)},
			kind{strategy.name + "/calm_gates", gatedStories(strategy.specs, calmGates...)},
			kind{strategy.name + "/faulty_gates", gatedStories(strategy.specs)})
	}
	anySpec := rapid.OneOf(basicCanaries, routedCanaries, blueGreens, pluggedCanaries)
	return append(all,
		kind{"routed/experiments", experimentStories(routedCanaries)},
		kind{"plugins/calm", stories(pluggedCanaries, calmBeats)},
		kind{"plugins/faulty", stories(pluggedCanaries, pluginBeats)},
		kind{"plugins/faulty_gates", gatedStories(pluggedCanaries)},
		kind{"plugins/experiments", experimentStories(pluggedCanaries)},
		kind{"missing/faulty", stories(anySpec, missingBeats)},
		kind{"missing/faulty_gates", gatedStories(anySpec, slices.Concat(missingBeats, gateBeats)...)},
		kind{"workloadRef/calm", workloadStories(stories(anySpec, calmBeats))},
		kind{"workloadRef/faulty", workloadStories(stories(anySpec, slices.Concat(workloadBeats, allBeats)))},
		kind{"workloadRef/faulty_gates", workloadStories(gatedStories(anySpec, slices.Concat(workloadBeats, gateBeats, allBeats)...))})
}()

func kindOf(seed int) kind { return kinds[seed%len(kinds)] }

// property plays one story of the kind.
func (k kind) property(t *rapid.T) {
	if err := play(k.stories.Draw(t, "story"), Options{}); err != nil {
		t.Fatal(err)
	}
}

// totals count what happened in some runs.
type totals struct {
	runs, failures int
	// writes are the controller's. faults are beats, and crashes the plans that were lost between beats.
	writes, commands, faults, crashes int
}

func (t *totals) add(o totals) {
	*t = totals{t.runs + o.runs, t.failures + o.failures, t.writes + o.writes, t.commands + o.commands, t.faults + o.faults, t.crashes + o.crashes}
}

func (t totals) String() string {
	return fmt.Sprintf("%d runs, %d writes checked, %d commands, %d faults and %d crashes injected, %d failures",
		t.runs, t.writes, t.commands, t.faults, t.crashes, t.failures)
}

// campaign plays one story for each seed of a range.
type campaign struct {
	first, runs, workers int
	options              Options
	// progress is told of the totals from the first seed on, each time that they have no gap.
	progress func(totals)
	failed   func(seed int, err error)
}

func (c campaign) play() (sum totals) {
	// Workers meet after each round, so a round is long enough for the wait not to count.
	const round = 1000
	var mu sync.Mutex
	for sum.runs < c.runs {
		next, end := c.first+sum.runs, c.first+min(sum.runs+round, c.runs)
		var workers sync.WaitGroup
		for range c.workers {
			workers.Go(func() {
				mu.Lock()
				defer mu.Unlock()
				for next < end {
					seed := next
					next++
					mu.Unlock()
					counts, err := playSeed(seed, c.options)
					mu.Lock()
					if sum.add(counts); err != nil {
						sum.failures++
						c.failed(seed, err)
					}
				}
			})
		}
		workers.Wait()
		c.progress(sum)
	}
	return sum
}

func playSeed(seed int, options Options) (counts totals, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	counts.runs = 1
	err = playCounting(kindOf(seed).stories.Example(seed), options, &counts)
	return counts, err
}

// TestCampaign is "make simulate".
func TestCampaign(t *testing.T) {
	if *campaignRuns == 0 {
		t.Skip(`"make simulate" runs it`)
	}
	first := *campaignFirst
	if *campaignRuns < 0 || first < 1 || *campaignWorkers < 1 {
		t.Fatal("the number of runs, the first seed and the number of workers must each be at least 1")
	}
	start := time.Now()
	reported := start
	sum := campaign{
		first: first, runs: *campaignRuns, workers: *campaignWorkers, options: Options{FreshIsLive: true},
		progress: func(sum totals) {
			if time.Since(reported) >= 30*time.Second || sum.runs == *campaignRuns {
				reported = time.Now()
				fmt.Printf("seeds %d to %d are done after %s: %s\n", first, first+sum.runs-1, time.Since(start).Round(time.Second), sum)
			}
		},
		failed: func(seed int, err error) {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			fmt.Printf("seed %d (%s) fails: %s\n    go test ./internal/sim -run TestReplay -replay %d\n", seed, kindOf(seed).name, cause, seed)
		},
	}.play()
	if sum.failures > 0 {
		t.Errorf("%d of %d runs failed", sum.failures, sum.runs)
	}
}

// TestReplay plays one seed of the campaign. If that fails, it shrinks the story and prints its transcript.
func TestReplay(t *testing.T) {
	if *replaySeed == 0 {
		t.Skip("it needs -replay SEED")
	}
	// Rapid's first story for a seed is that seed's example.
	check(t, flag.Set("rapid.seed", strconv.Itoa(*replaySeed)))
	check(t, flag.Set("rapid.checks", "1"))
	rapid.Check(t, kindOf(*replaySeed).property)
}

func TestACampaignCanBeSplit(t *testing.T) {
	t.Parallel()
	played := func(first, runs, workers int) totals {
		return campaign{first: first, runs: runs, workers: workers, progress: func(totals) {}, failed: func(_ int, err error) { t.Error(err) }}.play()
	}
	whole, parts := played(1, 40, 1), played(1, 15, 2)
	parts.add(played(16, 25, 3))
	if whole != parts || whole.runs != 40 || min(whole.writes, whole.commands, whole.faults, whole.crashes) == 0 {
		t.Errorf("in one go: %s\nin two parts: %s", whole, parts)
	}
}

func TestTakingAFreshCacheForLiveChangesNoStory(t *testing.T) {
	t.Parallel()
	for seed := range 5 * len(kinds) {
		s := kindOf(seed).stories.Example(seed)
		if got, want := s.transcript(s.world(Options{FreshIsLive: true})), s.transcript(s.world(Options{})); got != want {
			t.Errorf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestACampaignGoesOnAfterAFailure(t *testing.T) {
	t.Parallel()
	for name, decide := range map[string]decider{
		"a decision that does nothing": func(rollout.Snapshot, time.Time) rollout.Plan { return rollout.Plan{} },
		"one that panics":              func(rollout.Snapshot, time.Time) rollout.Plan { panic("oops") },
	} {
		var seeds []int
		sum := campaign{first: 20, runs: 3, workers: 1, options: Options{Decide: decide}, progress: func(totals) {}, failed: func(seed int, _ error) { seeds = append(seeds, seed) }}.play()
		if sum.failures != 3 || !slices.Equal(seeds, []int{20, 21, 22}) {
			t.Errorf("%s: got %s, with the seeds %v", name, sum, seeds)
		}
	}
}
