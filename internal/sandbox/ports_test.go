//go:build linux

package sandbox

import (
	"errors"
	"testing"
)

func TestOnlyAPortRaceIsRetried(t *testing.T) {
	race := &exitError{name: "etcd", logTail: "listen tcp 127.0.0.1:1: bind: address already in use"}
	other := &exitError{name: "etcd", logTail: "unknown flag"}
	for name, test := range map[string]struct {
		outcomes []error
		want     error
	}{
		"race, then success": {[]error{race, race, nil}, nil},
		"another failure":    {[]error{other}, other},
		"endless races":      {[]error{race, race, race, race, race}, race},
	} {
		t.Run(name, func(t *testing.T) {
			calls := 0
			err := withFreePorts(2, func([]int) error {
				calls++
				return test.outcomes[calls-1]
			})
			if !errors.Is(err, test.want) || calls != len(test.outcomes) {
				t.Errorf("got %v after %d attempts, want %v after %d", err, calls, test.want, len(test.outcomes))
			}
		})
	}
}
