//go:build linux

package soak

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// tally counts things by name. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name] += n
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return listed(t.counts)
}

func listed(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// report stops everything, has the history judged, and prints the violations and a summary.
func (s *site) report(m *meter) {
	history, revisions := s.recorder.snapshot()
	s.fleet.stop()
	if err := s.cluster.Stop(); err != nil {
		s.t.Error(err)
	}
	elapsed, load := time.Since(m.began), m.cores()

	verdict := observer.Judge(history)
	violations := slices.Concat(verdict.Violations, s.stuck)
	s.explain(violations)
	heap, goroutines := m.heap.trend(s.t), m.goroutines.trend(s.t)
	// A short run may give a guarantee no occasion.
	for g := 1; g <= 9 && *duration >= 2*time.Minute && *rollouts >= len(shapes); g++ {
		if verdict.Judged[fmt.Sprint("G", g)] == 0 {
			s.t.Errorf("no write was judged by G%d", g)
		}
	}
	events := 0
	for _, r := range history.Requests {
		if r.Resource == observer.Events {
			events++
		}
	}
	s.t.Logf(`
Run         seed %d, %d Rollouts, %s of faults, %s in all, %.2f cores on average
Faults      %s
Commands    %s
Releases    %d promoted, %d aborted, %d never ended
Observed    %d revisions of etcd, and by the controllers %d writes and %d Events
Judged      %s
At a limit  %s
Excused     %d writes were under way when their shard was lost, and %d crossed such a one
Quiet       %s with no write at the end
Heap, MiB   %s (the median of each sixth of the run, in the replica that is never killed)
Goroutines  %s
Violations  %d`,
		s.seed, len(s.apps), *duration, elapsed.Round(time.Second), load, &s.faults, &s.given, verdict.Promoted, verdict.Aborted, len(s.stuck),
		revisions, verdict.Writes, events, listed(verdict.Judged), listed(verdict.AtLimit), verdict.Late, verdict.Raced, s.silence.Round(time.Second),
		heap, goroutines, len(violations))
}

// explain fails the test for each violation. The first few of each guarantee come with their history and log lines.
func (s *site) explain(violations []observer.Violation) {
	const inFull, logLines = 4, 30
	logs, told := s.fleet.logs(), map[string]int{}
	for _, line := range logs {
		if strings.Contains(line, "panic") {
			s.t.Error(line)
		}
	}
	for _, v := range violations {
		text := fmt.Sprintf("%s is broken for %s at %s: %s", v.Guarantee, v.App, v.At.Format(observer.TimeFormat), v.Detail)
		if told[v.Guarantee+v.App]++; told[v.Guarantee+v.App] == 1 && told[v.Guarantee] < inFull {
			told[v.Guarantee]++
			about, until := regexp.MustCompile(`\b`+v.App+`\b`), v.At.Add(time.Second)
			lines := slices.DeleteFunc(slices.Clone(logs), func(line string) bool {
				at, _ := time.Parse(time.RFC3339, firstWord(line)) // A line with no time is kept.
				return at.After(until) || !strings.Contains(line, v.App) || !about.MatchString(line)
			})
			text += fmt.Sprintf("\nIts last changes:\n  %s\nThe controllers' logs:\n  %s",
				strings.Join(v.Story, "\n  "), strings.Join(lines[max(0, len(lines)-logLines):], "\n  "))
		}
		s.t.Error(text)
	}
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(line, " ")
	return word
}
