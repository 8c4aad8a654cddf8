package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least that the heap may grow by between two collections. Go's rule, as much again as is
// in use, has a controller with a few hundred Rollouts spend a tenth of its CPU on collecting.
const headroom = 24 << 20

// spaceCollections keeps to headroom for the life of the process, unless the user has set GOGC.
// GOMEMLIMIT still comes first.
func spaceCollections() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// The next collection finds this unreachable. An object without a pointer might share a block with others.
	runtime.AddCleanup(new(*byte), func(struct{}) { spaceCollections() }, struct{}{})
}

func gcPercent(live uint64) int {
	// Go's smallest heap is 4 MiB times the percentage.
	return int(max(100, 100*headroom/max(live, 4<<20)))
}
