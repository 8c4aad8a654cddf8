// Package shard says which replica may act on which Rollout (G7).
//
// A shard is a Kubernetes Lease, and one shard is plain leader election. Every claim is a compare-and-swap
// on the API server, and every time limit is measured on one machine's own clock. Shard 0, the anchor, is
// Argo Rollouts' Lease: it keeps the two products apart and records how many shards there are.
package shard

import "hash/fnv"

// Of returns the shard of a key. When the count goes from n to n + 1, one key in n + 1 moves, and only to
// the new shard. Replicas of different releases must agree on it, so the results are API.
func Of(key string, count int) int {
	sum := fnv.New64a()
	sum.Write([]byte(key))
	seed := sum.Sum64()

	// Rendezvous hashing: each shard draws a lot for the key, and the highest wins.
	winner, highest := 0, uint64(0)
	for shard := range count {
		if lot := mix(seed + uint64(shard+1)*0x9e3779b97f4a7c15); lot > highest {
			winner, highest = shard, lot
		}
	}
	return winner
}

// mix is SplitMix64's finalizer. FNV alone leaves similar names with similar hashes.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
