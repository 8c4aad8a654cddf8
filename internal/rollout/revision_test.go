package rollout

import "testing"

func TestLeastSize(t *testing.T) {
	for name, c := range map[string]struct {
		revision    revision
		spare, want int
	}{
		"pods that are not ready are free":          {revision{asked: 5, ready: 2, available: 2}, -3, 2},
		"spare availability is spent":               {revision{asked: 5, ready: 5, available: 5}, 2, 3},
		"with none available all may go":            {revision{asked: 3, ready: 3}, -1, 0},
		"ready pods may hide the available one":     {revision{asked: 3, ready: 3, available: 1}, 0, 3},
		"a shrink under way may have left that one": {revision{asked: 1, ready: 2, available: 1}, -1, 1},
	} {
		if got := c.revision.leastSize(c.spare); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
