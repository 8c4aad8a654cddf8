// Package delay waits for a time, unless a context ends first.
package delay

import (
	"context"
	"time"
)

// Sleep returns the cause if ctx ends before the time has passed.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return context.Cause(ctx)
}

// Passed is Sleep for a loop, which has no use for the cause.
func Passed(ctx context.Context, length time.Duration) bool { return Sleep(ctx, length) == nil }
