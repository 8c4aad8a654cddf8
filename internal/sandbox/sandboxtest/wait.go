package sandboxtest

import (
	"context"
	"fmt"
	"testing"
	"time"
)

// Timeout is generous because it is only ever waited out by a failing test.
const Timeout = 2 * time.Minute

const pollInterval = 25 * time.Millisecond

// Expect turns a condition into the result of a check.
func Expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Eventually polls check until it returns nil. After Timeout it fails the test with what, and check's last error.
func Eventually(t testing.TB, what string, check func(ctx context.Context) error) {
	t.Helper()
	EventuallyWithin(t, Timeout, what, check)
}

// EventuallyWithin is Eventually with a time limit of the caller's.
func EventuallyWithin(t testing.TB, limit time.Duration, what string, check func(ctx context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var last error
	for ctx.Err() == nil || last == nil {
		err := check(ctx)
		if err == nil {
			return
		}
		// A check cut short by the limit says only that; the one before it says what was wrong.
		if ctx.Err() == nil || last == nil {
			last = err
		}
		time.Sleep(pollInterval)
	}
	t.Fatalf("waited %s for %s: %v", limit, what, last)
}

// Consistently polls check for the whole period, and fails the test at its first error.
func Consistently(t testing.TB, period time.Duration, what string, check func(ctx context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), period+Timeout)
	defer cancel()
	for began := time.Now(); ; time.Sleep(pollInterval) {
		if err := check(ctx); err != nil {
			t.Fatalf("expected %s for %s, but after %s: %v", what, period, time.Since(began).Round(time.Millisecond), err)
		}
		if time.Since(began) >= period {
			return
		}
	}
}
