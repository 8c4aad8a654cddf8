package controller

import (
	"testing"
	"time"
)

func TestRefusedEvictionDoesNotHoldTimersBack(t *testing.T) {
	now := time.Unix(1000, 0)
	for _, test := range []struct {
		name   string
		wait   time.Duration
		wakeAt time.Time
		want   time.Duration
	}{
		{"no timer", 30 * time.Second, time.Time{}, 30 * time.Second},
		{"a drain ends first", 30 * time.Second, now.Add(5 * time.Second), 5 * time.Second},
		{"polling pods", 30 * time.Second, now.Add(time.Second / 2), timerSlack},
		{"the wait ends first", time.Second, now.Add(time.Minute), time.Second},
	} {
		if got := dueAfterRefusal(now, test.wait, test.wakeAt).Sub(now); got != test.want {
			t.Errorf("%s: due in %s, want %s", test.name, got, test.want)
		}
	}
}
