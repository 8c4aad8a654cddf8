package cli

import "testing"

func TestOnlyASmallHeapGetsMoreThanGosHeadroom(t *testing.T) {
	for mebibytes, want := range map[uint64]int{0: 600, 8: 300, 24: 100, 4000: 100} {
		if got := gcPercent(mebibytes << 20); got != want {
			t.Errorf("with %d MiB in use: got %d%%, want %d%%", mebibytes, got, want)
		}
	}
}
