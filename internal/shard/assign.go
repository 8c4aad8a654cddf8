package shard

import (
	"cmp"
	"slices"
)

// NoOrdinal is the ordinal of a replica that prefers no shard.
const NoOrdinal = -1

// Member is a live replica.
type Member struct {
	Identity string `json:"identity"`
	// Count is the number of shards that it was started with.
	Count int `json:"count"`
	// Ordinal is the shard that it prefers.
	Ordinal int `json:"ordinal"`
}

// assign says who should hold each shard, given who does. Every replica computes it alone. Two that
// disagree only waste a hand-over, since the Leases decide.
//
// A shard goes to the replica of its ordinal. The others stay where they are unless that is uneven.
func assign(holders []string, members []Member) []string {
	owners := make([]string, len(holders))
	if len(members) == 0 {
		return owners
	}
	members = slices.SortedFunc(slices.Values(members), func(a, b Member) int { return cmp.Compare(a.Identity, b.Identity) })
	load, pinned := map[string]int{}, map[int]bool{}
	for shard, holder := range holders {
		for _, m := range members {
			// One shard has nothing to balance, so it is never given back.
			prefers := m.Ordinal == shard && len(holders) > 1
			if (prefers && (!pinned[shard] || m.Identity == holder)) || (!pinned[shard] && m.Identity == holder) {
				owners[shard], pinned[shard] = m.Identity, prefers
			}
		}
		load[owners[shard]]++
	}

	// Vacant shards first, then the highest, so that the anchor moves least.
	give := func(shard int) bool {
		least := slices.MinFunc(members, func(a, b Member) int { return cmp.Compare(load[a.Identity], load[b.Identity]) }).Identity
		if from := owners[shard]; from != "" && (pinned[shard] || load[from]-load[least] < 2) {
			return false
		}
		load[owners[shard]]--
		load[least]++
		owners[shard] = least
		return true
	}
	for shard, owner := range owners {
		if owner == "" {
			give(shard)
		}
	}
	for moved := true; moved; {
		moved = false
		for shard := len(owners) - 1; shard >= 0; shard-- {
			moved = give(shard) || moved
		}
	}
	return owners
}

// agreedCount is the number of shards that every member was started with, or 0 if they differ. The count
// in force follows only that, so it changes once, at the end of a rolling update.
func agreedCount(members []Member) int {
	if len(members) == 0 || slices.ContainsFunc(members, func(m Member) bool { return m.Count != members[0].Count }) {
		return 0
	}
	return members[0].Count
}
