package shard

import (
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// MaxCount bounds the number of shards, each of which costs a write a second.
const MaxCount = 64

// Annotations on the Leases. Replicas of different releases read each other's.
const (
	// countAnnotation is, on the anchor, the number of shards in force; on a replica's Lease, the number it was started with.
	countAnnotation = v1alpha1.KeyPrefix + "shards"
	// nextAnnotation, on the anchor, tells every shard to stop so that the count can change to its value.
	nextAnnotation = v1alpha1.KeyPrefix + "next-shards"
	// scopeAnnotation, on the anchor, claims namespaces against installs whose Leases are elsewhere: "*", or
	// a list with commas. Nothing is managed without it.
	scopeAnnotation = v1alpha1.KeyPrefix + "scope"
	// ordinalAnnotation is the shard that a replica prefers.
	ordinalAnnotation = v1alpha1.KeyPrefix + "ordinal"
	// loadAnnotation is what a shard's holder manages under it, as JSON.
	loadAnnotation = v1alpha1.KeyPrefix + "load"
)

// identityPrefix tells our replicas from Argo Rollouts'.
const identityPrefix = "outrigger/"

// IsOutrigger reports whether a Lease's holder is a replica of Outrigger.
func IsOutrigger(holder string) bool { return strings.HasPrefix(holder, identityPrefix) }

// LeaseName is the anchor's name, which is what Argo Rollouts v1.10 calls its Lease.
func LeaseName(instanceID string) string {
	const name = "argo-rollouts-controller-lock"
	if instanceID == "" {
		return name
	}
	return name + "-" + instanceID
}

// names derives the names of an election's Leases from the anchor's.
type names string

func (n names) shard(shard int) string {
	if shard == 0 {
		return string(n)
	}
	return string(n) + ".shard-" + strconv.Itoa(shard)
}

func (n names) replica(id string) string { return string(n) + ".replica-" + id }

func (n names) isReplica(name string) bool { return strings.HasPrefix(name, n.replica("")) }

func (n names) shardOf(name string) (int, bool) {
	if name == string(n) {
		return 0, true
	}
	shard, err := strconv.Atoi(strings.TrimPrefix(name, string(n)+".shard-"))
	return shard, err == nil && shard > 0 && name == n.shard(shard)
}

func holderOf(lease *coordinationv1.Lease) string {
	if lease == nil {
		return ""
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

func durationOf(lease *coordinationv1.Lease) time.Duration {
	return time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
}

// countOf reads a number of shards. It is 0 if the annotation is missing or makes no sense.
func countOf(lease *coordinationv1.Lease, annotation string) int {
	if lease == nil {
		return 0
	}
	if n, err := strconv.Atoi(lease.Annotations[annotation]); err == nil && n > 0 && n <= MaxCount {
		return n
	}
	return 0
}

func memberOf(lease *coordinationv1.Lease) Member {
	ordinal, err := strconv.Atoi(lease.Annotations[ordinalAnnotation])
	if err != nil {
		ordinal = NoOrdinal
	}
	return Member{Identity: holderOf(lease), Count: countOf(lease, countAnnotation), Ordinal: ordinal}
}
