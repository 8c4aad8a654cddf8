//go:build linux

package traffic

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	requestInterval = 25 * time.Millisecond
	// maxRequests is ten minutes' worth. A scenario that outlasts it fails for want of answers.
	maxRequests    = 24_000
	maxInFlight    = 32
	requestTimeout = 10 * time.Second
)

// answer is the outcome of one request. A request is never sent twice.
type answer struct {
	sent time.Time
	// image is the revision that answered, or empty if the request failed.
	image   string
	failure string
}

// load is a steady stream of requests for one app.
type load struct {
	*app
	client *http.Client
	// stop returns once every request has its outcome.
	stop func()

	mu      sync.Mutex
	answers []answer
}

// startLoad begins once the image is served through Traefik. From then on every request counts.
func (a *app) startLoad(image string) *load {
	a.t.Helper()
	l := &load{app: a, client: &http.Client{Timeout: requestTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: maxInFlight}}}
	a.eventually("Traefik to serve "+image, func(context.Context) error {
		if got := l.request(); got.image != image {
			return fmt.Errorf("got %+v", got)
		}
		return nil
	})

	ctx, cancel := context.WithCancel(a.t.Context())
	var running sync.WaitGroup
	running.Go(func() { l.send(ctx, &running) })
	l.stop = func() {
		cancel()
		running.Wait()
		l.client.CloseIdleConnections()
	}
	a.t.Cleanup(l.stop)
	return l
}

func (l *load) send(ctx context.Context, running *sync.WaitGroup) {
	ticker := time.NewTicker(requestInterval)
	defer ticker.Stop()
	slots := make(chan struct{}, maxInFlight)
	for range maxRequests {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		slots <- struct{}{}
		running.Go(func() {
			got := l.request()
			<-slots
			l.mu.Lock()
			defer l.mu.Unlock()
			l.answers = append(l.answers, got)
		})
	}
}

func (l *load) request() answer {
	sent := time.Now()
	image, err := l.get()
	if err != nil {
		return answer{sent: sent, failure: err.Error()}
	}
	return answer{sent: sent, image: image}
}

func (l *load) get() (string, error) {
	// A client silently repeats a GET that fails on a reused connection, and so does Traefik. Neither repeats a POST.
	request, err := http.NewRequest(http.MethodPost, "http://"+l.gateway.String(), nil)
	if err != nil {
		return "", err
	}
	request.Host = l.host()
	response, err := l.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %q", response.Status, body)
	}
	return string(body), err
}

// since returns the outcomes after the first n, in order of arrival.
func (l *load) since(n int) []answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.answers[n:])
}

func (l *load) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.answers)
}

// next waits for n more outcomes and returns them.
func (l *load) next(n int) []answer {
	l.t.Helper()
	from := l.count()
	l.eventually(fmt.Sprintf("%d more answers", n), func(context.Context) error {
		if got := l.count() - from; got < n {
			return fmt.Errorf("there are %d", got)
		}
		return nil
	})
	return l.since(from)[:n]
}
