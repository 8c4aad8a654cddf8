//go:build linux

package traffic

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	sampleSize = 200
	// tolerance is in percentage points. Traefik deals requests out in turn and not at random, but
	// starts the turn afresh whenever any route or endpoint changes.
	tolerance = 2.0
)

// split is each image's percentage of the requests.
type split map[string]float64

func splitOf(answers []answer) split {
	measured := split{}
	for _, got := range answers {
		measured[got.image]++
	}
	for image := range measured {
		measured[image] *= 100 / float64(len(answers))
	}
	return measured
}

// matches allows no request at all for an image that want leaves out.
func (s split) matches(want split) bool {
	return maps.EqualFunc(s, want, func(got, want float64) bool { return math.Abs(got-want) <= tolerance })
}

func (s split) String() string {
	var parts []string
	for _, image := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, fmt.Sprintf("%q %.1f%%", image, s[image]))
	}
	return strings.Join(parts, ", ")
}

// requireSplit waits for Traefik to reach a split, and then measures it on fresh requests, with one try.
func (l *load) requireSplit(want split) {
	l.t.Helper()
	l.eventually(fmt.Sprint("the split ", want), func(context.Context) error {
		if got := splitOf(l.next(sampleSize / 2)); !got.matches(want) {
			return fmt.Errorf("it is %s", got)
		}
		return nil
	})
	got := splitOf(l.next(sampleSize))
	if !got.matches(want) {
		l.t.Fatalf("%d requests split %s, want %s", sampleSize, got, want)
	}
	l.t.Logf("want %s; measured %s", want, got)
}

// finish stops the load and returns every outcome, in order of sending.
func (l *load) finish() []answer {
	l.stop()
	return slices.SortedFunc(slices.Values(l.since(0)), func(a, b answer) int { return a.sent.Compare(b.sent) })
}

func (l *load) requireNoFailure() {
	l.t.Helper()
	answers := l.finish()
	if failed := failuresOf(answers); len(failed) > 0 {
		l.t.Fatalf("%d of %d requests failed, %s", len(failed), len(answers), failed)
	}
	l.t.Logf("0 of %d requests failed", len(answers))
}

// failures are in order of sending.
type failures []answer

func failuresOf(answers []answer) failures {
	return slices.DeleteFunc(slices.Clone(answers), func(got answer) bool { return got.failure == "" })
}

func (f failures) String() string {
	if len(f) == 0 {
		return "none"
	}
	kinds := map[string]int{}
	for _, got := range f {
		kinds[got.failure]++
	}
	first, last := f[0].sent, f[len(f)-1].sent
	return fmt.Sprintf("over %s from %s: %v", last.Sub(first).Round(10*time.Millisecond), first.Format("15:04:05.000"), kinds)
}

// longestRun is the most requests in a row that one image answered.
func longestRun(answers []answer, image string) (longest int) {
	run := 0
	for _, got := range answers {
		if run++; got.image != image {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
