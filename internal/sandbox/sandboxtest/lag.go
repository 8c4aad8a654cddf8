package sandboxtest

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"
)

// lag is how long watch events or requests are held back, and for which resources.
type lag struct {
	mu        sync.Mutex
	delay     time.Duration
	resources []string
	changed   chan struct{}
}

func newLag() *lag { return &lag{changed: make(chan struct{})} }

func (l *lag) set(delay time.Duration, resources []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delay, l.resources = delay, slices.Clone(resources)
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *lag) of(resource string) (_ time.Duration, changed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.resources) > 0 && !slices.Contains(l.resources, resource) {
		return 0, l.changed
	}
	return l.delay, l.changed
}

// hold returns when what arrived at the given time is due, by whichever delay is then in force.
func (l *lag) hold(ctx context.Context, resource string, arrived time.Time) error {
	for {
		delay, changed := l.of(resource)
		select {
		case <-time.After(time.Until(arrived.Add(delay))):
			return nil
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// chunk is one read from a watch.
type chunk struct {
	data    []byte
	err     error
	arrived time.Time
}

// heldChunks is far more than a test's lag ever holds; past it, the API server sees a slow client.
const heldChunks = 1 << 14

// apply returns the stream, late. It reads ahead and times each chunk from its own arrival,
// so that the lag stays constant and does not add up over a burst. It reads until ctx ends.
func (l *lag) apply(ctx context.Context, resource string, stream io.ReadCloser) io.ReadCloser {
	chunks := make(chan chunk, heldChunks)
	go func() {
		defer close(chunks)
		defer stream.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, err := stream.Read(buffer)
			select {
			case chunks <- chunk{data: bytes.Clone(buffer[:n]), err: err, arrived: time.Now()}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()

	late, out := io.Pipe()
	go func() {
		var err error
		for next := range chunks {
			if err = l.hold(ctx, resource, next.arrived); err != nil {
				break
			}
			if _, err = out.Write(next.data); err != nil {
				break
			}
			err = next.err
		}
		out.CloseWithError(err)
	}()
	return late
}
