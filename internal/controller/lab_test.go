package controller

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// bench is a lab with two slots, in which every metric but "healthy" hangs for a minute.
type bench struct {
	*lab
	term  *shard.Term
	taken atomic.Int32
	// resign ends the term, and returns once it is handed over.
	resign func()
}

func onBench(t *testing.T, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		var running sync.WaitGroup
		defer running.Wait()
		b := &bench{lab: newLab(2)}
		b.open(context.Background(), &running, func(ctx context.Context, _ *v1alpha1.AnalysisRun, task analysis.Task) analysis.Outcome {
			if b.taken.Add(1); task.Metric != "healthy" {
				delay.Passed(ctx, time.Minute)
			}
			return analysis.Outcome{Task: task}
		})
		election := shard.Alone()
		ctx, stop := context.WithCancel(t.Context())
		var elected sync.WaitGroup
		elected.Go(func() { election.Run(ctx) })
		b.resign = func() {
			stop()
			elected.Wait()
		}
		defer b.resign()
		synctest.Wait()
		b.term = election.Term("any")
		test(t, b)
	})
}

func (b *bench) start(fs *flights, metric string) bool {
	return fs.start(b.lab, b.term, &v1alpha1.AnalysisRun{}, analysis.Task{Metric: metric}, func() {})
}

func (b *bench) timeHealthy() time.Duration {
	var fs flights
	began := time.Now()
	b.start(&fs, "healthy")
	<-fs.current["healthy"].landed
	return time.Since(began)
}

func TestHangingProvidersDoNotKeepTheSlots(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		var hanging flights
		startAll := func() {
			for i := range 6 {
				b.start(&hanging, strconv.Itoa(i))
			}
			synctest.Wait()
		}
		if startAll(); b.taken.Load() != 2 {
			t.Errorf("%d measurements began at once in 2 slots", b.taken.Load())
		}
		if took := b.timeHealthy(); took != 3*slotHold {
			t.Errorf("behind 6 that hang for the first time, a measurement waited %s", took)
		}
		time.Sleep(2 * time.Minute)
		landed, _ := hanging.landed()
		hanging.settle(landed)
		startAll()
		if took := b.timeHealthy(); took != 0 {
			t.Errorf("behind 6 that are known to hang, a measurement waited %s", took)
		}
	})
}

func TestOutcomeIsKeptUntilSettled(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		var fs flights
		b.start(&fs, "healthy")
		synctest.Wait()
		for range 2 { // As after a status write that failed.
			if _, outcomes := fs.landed(); len(outcomes) != 1 || b.start(&fs, "healthy") {
				t.Fatalf("with %d outcomes kept, the metric was measured again", len(outcomes))
			}
		}
		landed, _ := fs.landed()
		fs.settle(landed)
		if _, outcomes := fs.landed(); len(outcomes) != 0 || !b.start(&fs, "healthy") {
			t.Errorf("once settled, %d outcomes remain or the metric cannot be measured", len(outcomes))
		}
	})
}

func TestEveryMetricGetsATurn(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		const metrics = maxFlights + 4
		var fs flights
		polled := map[string]bool{}
		for range 2 { // All are due each time, as are the polls of Jobs that go on running.
			var tasks []analysis.Task
			for i := range metrics {
				tasks = append(tasks, analysis.Task{Metric: strconv.Itoa(i)})
			}
			for _, task := range fs.inTurn(tasks) {
				if b.start(&fs, task.Metric) {
					polled[task.Metric] = true
				}
			}
			time.Sleep(2 * time.Minute)
			landed, _ := fs.landed()
			if fs.settle(landed); len(landed) != maxFlights {
				t.Fatalf("%d measurements were under way at once, want %d", len(landed), maxFlights)
			}
		}
		if len(polled) != metrics {
			t.Errorf("in two rounds, %d of %d metrics were polled", len(polled), metrics)
		}
	})
}

func TestHandOverDoesNotWaitForAMeasurement(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		var fs flights
		b.start(&fs, "hanging")
		synctest.Wait()
		began := time.Now()
		b.resign()
		synctest.Wait()
		if landed, outcomes := fs.landed(); time.Since(began) > 0 || len(landed) != 1 || len(outcomes) != 0 {
			t.Errorf("after %s, %d flights have ended, with %d outcomes; want one at once, with none", time.Since(began), len(landed), len(outcomes))
		}
	})
}
