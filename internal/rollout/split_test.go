package rollout

import (
	"math/big"
	"testing"
)

func TestSplitOfKnownCases(t *testing.T) {
	for _, c := range []struct {
		replicas, weight int
		surge            bool
		canary, stable   int
	}{
		{9, 33, true, 3, 6},
		{3, 10, false, 1, 2},
		{3, 10, true, 1, 3},
		{3, 50, false, 2, 1},
		{3, 50, true, 2, 2},
		{3, 90, false, 2, 1},
		{5, 90, false, 4, 1},
		{1, 50, false, 1, 0},
		{1, 10, true, 1, 1},
		{2_000_000_000, 33, true, 660_000_000, 1_340_000_000},
	} {
		if canary, stable := Split(c.replicas, c.weight, c.surge); canary != c.canary || stable != c.stable {
			t.Errorf("%+v: got %d and %d", c, canary, stable)
		}
	}
}

func TestSplitAgreesWithASearchOfEverySplit(t *testing.T) {
	for replicas := range 101 {
		for weight := range 101 {
			for _, surge := range []bool{false, true} {
				canary, stable := Split(replicas, weight, surge)
				if wantCanary, wantStable := searchSplit(replicas, weight, surge); canary != wantCanary || stable != wantStable {
					t.Fatalf("%d replicas at %d, surge %t: got %d and %d, want %d and %d", replicas, weight, surge, canary, stable, wantCanary, wantStable)
				}
			}
		}
	}
}

// searchSplit tries the splits in order of preference, in exact fractions.
func searchSplit(replicas, weight int, surge bool) (canary, stable int) {
	if replicas == 0 {
		return 0, 0
	}
	most := replicas
	if surge {
		most++
	}
	oneSided := weight == 0 || weight == 100 || most == 1
	var best *big.Rat
	for total := replicas; total <= most; total++ {
		for n := total; n >= 0; n-- {
			if (n == 0 || n == total) && !oneSided {
				continue
			}
			miss := big.NewRat(int64(n*100-weight*total), int64(total*100))
			if miss.Abs(miss); best == nil || miss.Cmp(best) < 0 {
				best, canary, stable = miss, n, total-n
			}
		}
	}
	return canary, stable
}
