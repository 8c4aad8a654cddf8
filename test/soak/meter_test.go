//go:build linux

package soak

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	samples = 60
	// A run is reported in parts. Before the early one, the Rollouts' histories and the Event recorder's
	// cache, which are bounded, are still filling.
	parts, earlyPart = 6, 3
	// Growth is judged only in a run of at least steadyAfter.
	steadyAfter = 30 * time.Minute
)

// meter measures the replica that is never killed, and the CPU time of the whole run.
type meter struct {
	pace
	heap, goroutines gauge
}

// gauge is a figure that is read from a profile.
type gauge struct {
	name, query string
	pattern     *regexp.Regexp
	unit        float64
	// mostGrowth is how many times the early figure the last may be.
	mostGrowth float64

	values []float64
	// profile is the last that was read.
	profile string
}

func startMeter() *meter {
	return &meter{
		pace:       startPace(),
		heap:       gauge{name: "heap", query: "?debug=1&gc=1", pattern: regexp.MustCompile(`# HeapAlloc = (\d+)`), unit: 1 << 20, mostGrowth: 1.2},
		goroutines: gauge{name: "goroutine", query: "?debug=1", pattern: regexp.MustCompile(`^goroutine profile: total (\d+)`), unit: 1, mostGrowth: 1.02},
	}
}

// sample reads the heap, just after a collection, and the number of goroutines, until ctx ends.
func (m *meter) sample(ctx context.Context, s *site) {
	for more := true; more; more = delay.Passed(ctx, max(*duration/samples, 2*time.Second)) {
		for _, g := range []*gauge{&m.heap, &m.goroutines} {
			g.profile = s.fleet.replica(survivor).profile(g.name + g.query)
			match := g.pattern.FindStringSubmatch(g.profile)
			if match == nil {
				s.t.Errorf("the %s profile has no %s: %.200s", g.name, g.pattern, g.profile)
				continue
			}
			value, _ := strconv.ParseFloat(match[1], 64) // It is all digits.
			g.values = append(g.values, value/g.unit)
		}
	}
}

// trend returns the median of each part of the run. If they grow, it fails the test and keeps the last profile.
func (g *gauge) trend(t *testing.T) string {
	if len(g.values) < parts {
		return fmt.Sprintf("%.4g", g.values)
	}
	var medians [parts]float64
	for i := range medians {
		part := slices.Sorted(slices.Values(g.values[i*len(g.values)/parts : (i+1)*len(g.values)/parts]))
		medians[i] = part[len(part)/2]
	}
	if early, late := medians[earlyPart], medians[parts-1]; *duration >= steadyAfter && late > g.mostGrowth*early {
		file, err := os.CreateTemp("", "soak-"+g.name+"-*.txt")
		if err == nil {
			defer file.Close()
			_, err = file.WriteString(g.profile)
			t.Log("The last profile is in", file.Name())
		}
		if err != nil {
			t.Error(err)
		}
		t.Errorf("the %s figure has grown from %.4g to %.4g", g.name, early, late)
	}
	return fmt.Sprintf("%.4g", medians)
}
