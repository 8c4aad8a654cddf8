//go:build linux

package soak

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	samples = 60
	// Growth is judged only in a run of at least steadyAfter. Until a third of that, the Rollouts' histories
	// and the bounded caches are still filling.
	steadyAfter = 20 * time.Minute
	// mostGrowth is how many times the early figure the late one may be.
	mostGrowth = 1.2
)

// meter measures the replica that is never killed, and the CPU time of the whole run.
type meter struct {
	began            time.Time
	cpuBefore        time.Duration
	heap, goroutines []float64
}

func startMeter() *meter { return &meter{began: time.Now(), cpuBefore: cpuTime()} }

// cpuTime is that of this process and of its children that have exited.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only on a bad argument.
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

var (
	liveHeap       = regexp.MustCompile(`# HeapAlloc = (\d+)`)
	goroutineCount = regexp.MustCompile(`^goroutine profile: total (\d+)`)
)

// sample reads the heap, just after a collection, and the number of goroutines, until ctx ends.
func (m *meter) sample(ctx context.Context, s *site) {
	read := func(profile string, pattern *regexp.Regexp) float64 {
		match := pattern.FindStringSubmatch(s.fleet.replica(survivor).profile(profile))
		if match == nil {
			s.t.Errorf("the profile %s has no %s", profile, pattern)
			return 0
		}
		value, _ := strconv.ParseFloat(match[1], 64) // It is all digits.
		return value
	}
	for more := true; more; more = sleep(ctx, max(*duration/samples, 2*time.Second)) {
		m.heap = append(m.heap, read("heap?debug=1&gc=1", liveHeap)/(1<<20))
		m.goroutines = append(m.goroutines, read("goroutine?debug=1", goroutineCount))
	}
}

// trend gives the median of each sixth of the samples, and compares the last with the third.
func trend(values []float64) (text string, flat bool) {
	const parts = 6
	if len(values) < parts {
		return fmt.Sprintf("%.0f", values), true
	}
	var medians [parts]float64
	for i := range medians {
		part := slices.Sorted(slices.Values(values[i*len(values)/parts : (i+1)*len(values)/parts]))
		medians[i] = part[len(part)/2]
	}
	return fmt.Sprintf("%.1f", medians), medians[parts-1] <= mostGrowth*medians[2]
}
