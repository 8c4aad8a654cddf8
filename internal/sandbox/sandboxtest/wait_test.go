package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

type failureRecorder struct {
	testing.TB
	message string
}

func (r *failureRecorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// failureOf runs wait in virtual time and returns the message that it fails with.
func failureOf(t *testing.T, wait func(testing.TB)) string {
	recorder := &failureRecorder{TB: t}
	synctest.Test(t, func(*testing.T) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			wait(recorder)
		}()
		<-done
	})
	return recorder.message
}

func TestEventuallyReportsTheLastRealError(t *testing.T) {
	calls := 0
	got := failureOf(t, func(t testing.TB) {
		Eventually(t, "3 pods", func(ctx context.Context) error {
			if calls++; calls <= 2 {
				return fmt.Errorf("there are %d", calls)
			}
			<-ctx.Done()
			return ctx.Err()
		})
	})
	if want := fmt.Sprintf("waited %s for 3 pods: there are 2", Timeout); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConsistentlyFailsOnALapse(t *testing.T) {
	calls := 0
	got := failureOf(t, func(t testing.TB) {
		Consistently(t, time.Second, "no writes", func(context.Context) error {
			if calls++; calls == 5 {
				return errors.New("one write")
			}
			return nil
		})
	})
	if want := "expected no writes for 1s, but after 100ms: one write"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
