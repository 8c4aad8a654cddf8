package shard

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// Load is what is managed under one shard.
type Load struct {
	// Rollouts counts those of the controller's own cluster.
	Rollouts int           `json:"rollouts"`
	Clusters []ClusterLoad `json:"clusters,omitempty"`
}

// ClusterLoad is one further cluster.
type ClusterLoad struct {
	Name     string `json:"name"`
	Rollouts int    `json:"rollouts"`
	// Problem says why it is not being managed, if it is not.
	Problem string `json:"problem,omitempty"`
}

func (l Load) encode() string {
	text, _ := json.Marshal(l) // Numbers and strings always encode.
	return string(text)
}

// Report is an election as an onlooker sees it.
type Report struct {
	// Count is the number of shards in force, and Next the number that it is changing to.
	Count    int           `json:"count"`
	Next     int           `json:"next,omitempty"`
	Shards   []ShardReport `json:"shards"`
	Replicas []Member      `json:"replicas"`
}

// ShardReport is one shard. Its Holder is empty if it has none, or if its Lease has expired.
type ShardReport struct {
	Shard  int       `json:"shard"`
	Holder string    `json:"holder"`
	Since  time.Time `json:"since,omitzero"`
	Load
}

// Describe reads an election from its namespace's Leases. It looks only once, so it has to go by the
// times in them: it is for people, and nothing is decided on it.
func Describe(leases []coordinationv1.Lease, name string, now time.Time) Report {
	n, report, byShard := names(name), Report{Replicas: []Member{}}, map[int]*coordinationv1.Lease{}
	for i := range leases {
		lease := &leases[i]
		if shard, ok := n.shardOf(lease.Name); ok {
			byShard[shard] = lease
		} else if n.isReplica(lease.Name) && IsHeld(lease, now) {
			report.Replicas = append(report.Replicas, memberOf(lease))
		}
	}
	slices.SortFunc(report.Replicas, func(a, b Member) int { return cmp.Compare(a.Identity, b.Identity) })

	report.Count, report.Next = max(1, countOf(byShard[0], countAnnotation)), countOf(byShard[0], nextAnnotation)
	for shard := range report.Count {
		s := ShardReport{Shard: shard}
		if lease := byShard[shard]; lease != nil && IsHeld(lease, now) {
			s.Holder = holderOf(lease)
			if since := lease.Spec.AcquireTime; since != nil {
				s.Since = since.Time
			}
			if IsOutrigger(s.Holder) {
				_ = json.Unmarshal([]byte(lease.Annotations[loadAnnotation]), &s.Load) // It has none until its first renewal.
			}
		}
		report.Shards = append(report.Shards, s)
	}
	return report
}

// IsHeld reports whether a Lease has a holder and, by the time in it, has not expired.
func IsHeld(lease *coordinationv1.Lease, now time.Time) bool {
	return holderOf(lease) != "" && lease.Spec.RenewTime != nil && now.Before(lease.Spec.RenewTime.Add(durationOf(lease)))
}
