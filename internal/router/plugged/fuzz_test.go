package plugged_test

import (
	"math"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// Whatever the record says, it reads as shares that are in range, and the next orders replace it.
func FuzzPluginRoutes(f *testing.F) {
	f.Add(`{"weight":25,"of":1000,"stable":"old","canary":"new","shares":{"a":5},"routes":[{}],"former":{"weight":1},"receipt":{"basis":"1","shown":25},"ping":true}`)
	f.Add(`{"weight":4611686018427387904,"of":9223372036854775807}`)
	f.Add(`{"weight":1,"of":100,"shares":{"a":-9223372036854775807}}`)
	f.Fuzz(func(t *testing.T, text string) {
		w := newWorld(t)
		w.ro.Annotations = map[string]string{plugged.Annotation: text}
		split := w.record().Routers()[0].State().Split
		others := router.Total(split.Additional)
		if min(split.Stable, split.Canary, others) < 0 || max(split.Stable, split.Canary) > 100 || others > len(text)*math.MaxInt32 || split.Stable+split.Canary+others < 100 {
			t.Errorf("it reads as %+v", split)
		}
		w.steer(router.Want{Weight: 30, Subsets: router.Subsets{Stable: "old", Canary: "new"}})
		if split = w.record().Routers()[0].State().Split; split.Stable != 70 || split.Canary != 30 {
			t.Errorf("after new orders it reads as %+v", split)
		}
	})
}
