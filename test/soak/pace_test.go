//go:build linux

package soak

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// pace keeps the CPU time of the whole run to its share of the machine, on average.
type pace struct {
	began     time.Time
	cpuBefore time.Duration
}

func startPace() pace { return pace{time.Now(), cpuTime()} }

// cores is how many have been in use since the start.
func (p pace) cores() float64 { return float64(cpuTime()-p.cpuBefore) / float64(time.Since(p.began)) }

// wait returns when there is room for more work, and reports false if ctx ends first.
func (p pace) wait(ctx context.Context) bool {
	for ctx.Err() == nil && time.Since(p.began) > time.Second && p.cores() > *cores {
		delay.Passed(ctx, time.Second)
	}
	return ctx.Err() == nil
}

// cpuTime is that of this process and of its children, running or not.
func cpuTime() (total time.Duration) {
	// The places in proc_pid_stat(5), counted from the field after the program's name.
	const parent, firstTime, lastTime, tick = 1, 11, 14, 10 * time.Millisecond
	self := strconv.Itoa(os.Getpid())
	files, _ := filepath.Glob("/proc/[0-9]*/stat") // The pattern is valid.
	for _, file := range files {
		stat, _ := os.ReadFile(file) // A process may have exited meanwhile.
		text := string(stat)
		fields := strings.Fields(text[strings.LastIndex(text, ")")+1:])
		if len(fields) <= lastTime || (fields[parent] != self && !strings.HasPrefix(text, self+" ")) {
			continue
		}
		for _, field := range fields[firstTime : lastTime+1] {
			ticks, _ := strconv.Atoi(field) // The kernel writes numbers.
			total += time.Duration(ticks) * tick
		}
	}
	return total
}
