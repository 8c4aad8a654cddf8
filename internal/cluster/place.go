package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// Place gives every cluster a shard, by the name of its Secret. Replicas of different releases must agree
// on it, so the results are API.
//
// A cluster with no usable pin goes where its server hashes to, unless that shard already has its even
// share: with a plain hash, two clusters on two shards would share one half of the time. A Secret that
// is only reported on takes no room, so that it moves no other cluster.
func Place(clusters []Cluster, count int) map[string]int {
	placed, load := make(map[string]int, len(clusters)), make([]int, count)
	put := func(c Cluster, on int) {
		placed[c.Secret] = on
		load[on]++
	}
	var free, overflow []Cluster
	total := 0
	for _, c := range clusters {
		switch {
		case c.Err != nil || c.Local:
			placed[c.Secret] = shard.Of(c.Secret, count)
			continue
		case c.pin != noPin && c.pin < count:
			put(c, c.pin)
		default:
			free = append(free, c)
		}
		total++
	}

	share := (total + count - 1) / count
	slices.SortFunc(free, func(a, b Cluster) int { return cmp.Compare(a.Server, b.Server) })
	for _, c := range free {
		if first := shard.Of(c.Server, count); load[first] < share {
			put(c, first)
		} else {
			overflow = append(overflow, c)
		}
	}
	for _, c := range overflow {
		put(c, slices.Index(load, slices.Min(load)))
	}
	return placed
}

// IgnoredPin says why Place passes over the cluster's pin, if it does.
func (c Cluster) IgnoredPin(count int) string {
	switch {
	case c.badPin:
		return `"shard" is not a number from 0, so the cluster is placed as if it had no pin`
	case c.pin >= count:
		return fmt.Sprintf(`"shard" is %d, but the last shard is %d, so the cluster is placed as if it had no pin`, c.pin, count-1)
	}
	return ""
}
