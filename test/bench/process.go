package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// process reads /proc. A reading that cannot be taken fails the measurement, and is 0.
type process struct {
	pid  int
	fail context.CancelCauseFunc
}

func (s *site) program(name string) process { return process{s.cluster.PID(name), s.fail} }

// cpu is in seconds, user and system.
func (p process) cpu() float64 { return read(p, procfs.Proc.Stat).CPUTime() }

// memory is in MiB: what is resident and anonymous, and all that is resident.
func (p process) memory() (anonymous, resident float64) {
	status := read(p, procfs.Proc.NewStatus)
	return float64(status.RssAnon) / (1 << 20), float64(status.VmRSS) / (1 << 20)
}

func read[T any](p process, file func(procfs.Proc) (T, error)) (content T) {
	proc, err := procfs.NewProc(p.pid)
	if err == nil {
		content, err = file(proc)
	}
	if err != nil {
		// If the process has exited, whoever started it has more to say.
		time.Sleep(100 * time.Millisecond)
		p.fail(fmt.Errorf("read /proc/%d: %w", p.pid, err))
	}
	return content
}

// watchPeak samples anonymous memory, for which the kernel keeps no high-water mark, until the result is called.
func (p process) watchPeak(ctx context.Context) func() float64 {
	ctx, stop := context.WithCancel(ctx)
	result := make(chan float64, 1)
	go func() {
		peak := 0.0
		for delay.Sleep(ctx, 20*time.Millisecond) == nil {
			anonymous, _ := p.memory()
			peak = max(peak, anonymous)
		}
		result <- peak
	}()
	return sync.OnceValue(func() float64 {
		stop()
		return <-result
	})
}

// awaitIdle returns after a second in which the process used at most this share of a core.
func (p process) awaitIdle(ctx context.Context, share float64) error {
	const tolerance = 0.001 // CPU time comes in hundredths, which floats do not hold exactly.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		before := p.cpu()
		if err := delay.Sleep(ctx, time.Second); err != nil || p.cpu()-before <= share+tolerance {
			return err
		}
	}
	return fmt.Errorf("process %d is still busy after %s", p.pid, patience)
}

// What counts as idle. A controller renews Leases, and the API server answers that and looks after itself.
const (
	idleController = 0.02
	idleAPIServer  = 0.15
)
