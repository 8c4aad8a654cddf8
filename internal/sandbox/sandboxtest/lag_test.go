package sandboxtest

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestLagIsConstantOverABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay, gap, events = 2 * time.Second, 10 * time.Millisecond, 100
		l := newLag()
		l.set(delay, nil)
		stream, server := io.Pipe()
		late := l.apply(t.Context(), "pods", stream)
		began := time.Now()
		go func() {
			defer server.Close()
			for i := range events {
				_, _ = server.Write([]byte{byte(i)})
				time.Sleep(gap)
			}
		}()

		event := make([]byte, 1)
		for i := range events {
			_, err := io.ReadFull(late, event)
			if at, want := time.Since(began), delay+time.Duration(i)*gap; err != nil || int(event[0]) != i || at != want {
				t.Fatalf("got event %d at %s (%v), want event %d at %s", event[0], at, err, i, want)
			}
		}
		if _, err := io.ReadFull(late, event); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want the end of the stream", err)
		}
	})
}
