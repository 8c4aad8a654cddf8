package delay

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestSleepEndsWithItsTimeOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause, start := errors.New("stop"), time.Now()
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, cause)
		defer cancel()
		if !Passed(ctx, time.Second) || time.Since(start) != time.Second {
			t.Errorf("a second has not passed, but %s", time.Since(start))
		}
		if err := Sleep(ctx, time.Hour); !errors.Is(err, cause) || time.Since(start) != time.Minute {
			t.Errorf("got %v after %s, want the cause after a minute", err, time.Since(start))
		}
	})
}
