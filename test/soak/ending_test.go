//go:build linux

package soak

import (
	"context"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

const (
	// patience is only ever waited out by a failing run.
	patience = 4 * time.Minute
	// housekeeping is how long after the last release has ended there may still be writes. The wait after a failed pass is up to 30 s.
	housekeeping = 45 * time.Second
)

// unended has what is left to do for each app whose release is not over.
func (s *site) unended() map[string]error {
	left := map[string]error{}
	for _, a := range s.apps {
		if err := s.recorder.look(a.name).Ended(); err != nil {
			left[a.name] = err
		}
	}
	return left
}

// endReleases promotes every pause, and does nothing else. An aborted release stays aborted.
func (s *site) endReleases(life context.Context) {
	// At the users' pace, a few at a time.
	atOnce := 2 * users
	left := s.unended()
	for deadline := time.Now().Add(patience); len(left) > 0 && time.Now().Before(deadline); {
		if !delay.Passed(life, 250*time.Millisecond) {
			s.t.Logf("%d releases are still under way", len(left))
			return
		}
		names := slices.Sorted(maps.Keys(left))
		for _, name := range names[:min(len(names), atOnce)] {
			s.approve(name)
		}
		if left = s.unended(); len(left) < len(names) {
			deadline = time.Now().Add(patience)
		}
	}
	history, _ := s.recorder.snapshot()
	for name, err := range left {
		s.stuck = append(s.stuck, observer.Violation{
			Guarantee: "Every release ends", App: name, At: time.Now(), Detail: err.Error(), Story: observer.Story(history, name),
		})
	}
}

// awaitSilence waits for a period with no write. A long one has a new leader and new watches in it, which must cost none either.
func (s *site) awaitSilence(life context.Context) {
	if len(s.stuck) > 0 || life.Err() != nil {
		return
	}
	s.t.Log("Every release has ended")
	quiet, began := min(max(*duration/20, 2*time.Second), 90*time.Second), time.Now()
	s.recorder.forbidWritesFrom(began.Add(housekeeping))
	if quiet > housekeeping && delay.Passed(life, housekeeping) {
		s.fleet.replica(survivor).proxy.DropConnections()
		s.fleet.replace(0, syscall.SIGKILL, 10*time.Second)
	}
	// If writes go on, the observer tells of them.
	for s.silence < quiet && time.Since(began) < housekeeping+quiet && delay.Passed(life, 100*time.Millisecond) {
		s.silence = s.recorder.silence()
	}
}
