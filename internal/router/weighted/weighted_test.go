package weighted_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

// A share is exact while the weights' sum fits 64 bits, and never too low.
func TestSharesOfAnyWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		weights := [2]int64{1 + random.Int64N(math.MaxInt64)>>(8*random.IntN(8)), math.MaxInt64 >> (8 * random.IntN(8))}
		most := 1 + random.IntN(math.MaxInt32)>>random.IntN(31)
		split := weighted.Split(most, weighted.List{Stable: []tree.Node{{"weight": weights[0]}}, Canary: []tree.Node{{"weight": weights[1]}}})

		whole := new(big.Int).Add(big.NewInt(weights[0]), big.NewInt(weights[1]))
		for i, got := range []int{split.Stable, split.Canary} {
			share, rest := new(big.Int).QuoRem(new(big.Int).Mul(big.NewInt(weights[i]), big.NewInt(int64(most))), whole, new(big.Int))
			if want := int(share.Int64()) + rest.Sign(); got < want || got > most || whole.IsInt64() && got != want {
				t.Fatalf("weight %d of %v is %d out of %d, want %d", weights[i], weights, got, most, want)
			}
		}
	}
}
