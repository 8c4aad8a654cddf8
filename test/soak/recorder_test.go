//go:build linux

package soak

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// recorder collects the observer's History, and knows how each app stands now.
type recorder struct {
	mu      sync.Mutex
	history observer.History
	apps    map[string]*observer.App
	// followed is the last revision in the history, and seen the highest that is known to exist.
	followed, seen int64
	lastWrite      time.Time
}

func startRecorder(t *testing.T, cluster *sandboxtest.Cluster) *recorder {
	r := &recorder{history: observer.History{Namespace: namespace, Shards: replicas}, apps: map[string]*observer.App{}}
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		err := cluster.FollowStorage(ctx, func(stored sandbox.Stored) {
			change, err := observer.Decode(namespace, string(stored.Key), stored.Value)
			if err != nil {
				t.Error(err)
			}
			r.addChange(stored.Revision, change)
		})
		if err != nil {
			t.Errorf("the observer has a gap: %v", err)
		}
	})
	t.Cleanup(func() {
		cancel()
		following.Wait()
	})
	return r
}

func (r *recorder) addChange(revision int64, change *observer.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followed, r.seen = revision, max(r.seen, revision)
	if change == nil {
		return
	}
	change.Revision, change.At = revision, time.Now()
	r.history.Changes = append(r.history.Changes, *change)
	if change.Resource != observer.Leases {
		r.app(observer.AppOf(change.Name)).Apply(*change)
	}
}

func (r *recorder) app(name string) *observer.App {
	if r.apps[name] == nil {
		r.apps[name] = &observer.App{}
	}
	return r.apps[name]
}

// look returns an app as it is now.
func (r *recorder) look(name string) *observer.App {
	r.mu.Lock()
	defer r.mu.Unlock()
	return new(*r.app(name))
}

// unconfirmed has the generation of each HTTPRoute that is ahead of its status.
func (r *recorder) unconfirmed() map[string]int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	routes := map[string]int64{}
	for name, app := range r.apps {
		if route := app.Route(); route != nil && route.Confirmed < route.Generation {
			routes[name] = route.Generation
		}
	}
	return routes
}

// begin notes a request's arrival, and returns the function that stores it once its outcome is filled in.
func (r *recorder) begin(request *observer.Request) (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	request.Received, request.Seen = time.Now(), r.seen
	if request.Writes() && request.Resource != observer.Leases {
		r.lastWrite = request.Received
	}
	// It is in the history from now on, so that one that is still under way at the end is there too.
	index := len(r.history.Requests)
	r.history.Requests = append(r.history.Requests, *request)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		request.Answered, r.seen = time.Now(), max(r.seen, request.Result)
		r.history.Requests[index] = *request
	}
}

func (r *recorder) addAnswer(answer observer.Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.Answers = append(r.history.Answers, answer)
}

// silence is how long the controllers have written nothing but their Leases.
func (r *recorder) silence() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.lastWrite)
}

func (r *recorder) forbidWritesFrom(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.QuietFrom = at
}

// snapshot returns the history so far, and the revision that it reaches.
func (r *recorder) snapshot() (observer.History, int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	history := r.history
	history.Requests = slices.Clone(history.Requests)
	return history, r.followed
}
