package shard

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Timing is Argo Rollouts' three leader-election settings, with the same meanings.
type Timing struct {
	// LeaseDuration is how long others wait for a holder that has gone silent.
	LeaseDuration time.Duration
	// RenewDeadline is how long a holder goes on writing without a renewal.
	RenewDeadline time.Duration
	// RetryPeriod is the time between renewals.
	RetryPeriod time.Duration
}

// DefaultTiming fails over within five seconds of a crash.
var DefaultTiming = Timing{LeaseDuration: 4 * time.Second, RenewDeadline: 3 * time.Second, RetryPeriod: time.Second}

// Config is one replica's part in an election.
type Config struct {
	// Namespace and Name are the anchor's.
	Namespace, Name string
	// Scope lists the namespaces to be managed. None means all.
	Scope []string
	// Host starts the replica's identity, for people to read.
	Host string
	// Count is the number of shards that this replica asks for, and Ordinal the one that it prefers.
	Count, Ordinal int
	Timing

	// Load, if set, says what the replica manages under a shard. It is published on that shard's Lease.
	Load func(shard, count int) Load
	// OnChange, if set, is called after a term has begun or ended. It must not block.
	OnChange func()
	// OnReturn, if set, is called when the Leases can be reached again and no term has lasted. Other
	// connections may have died in the same silence, which HTTP/2 takes most of a minute to notice.
	OnReturn func()
	Logger   *slog.Logger
}

func (c Config) validate() error {
	switch problems := validation.IsDNS1123Subdomain(c.Name); {
	case len(problems) > 0:
		return fmt.Errorf("the instance id becomes part of the Lease's name, %q, so it may have only lower-case letters, digits, dots and hyphens", c.Name)
	case c.Count < 1 || c.Count > MaxCount:
		return fmt.Errorf("there are %d shards, but there must be from 1 to %d", c.Count, MaxCount)
	case c.RetryPeriod <= 0 || c.RenewDeadline <= c.RetryPeriod || c.LeaseDuration <= c.RenewDeadline:
		return fmt.Errorf("leader election: the lease duration (%s) must be above the renew deadline (%s), and that above the retry period (%s), which must be above 0",
			c.LeaseDuration, c.RenewDeadline, c.RetryPeriod)
	}
	return nil
}

func (c Config) claim() string { return cmp.Or(strings.Join(c.Scope, ","), "*") }

// overlaps reports whether another install's claim has a namespace of ours.
func (c Config) overlaps(claim string) bool {
	theirs := strings.Split(claim, ",")
	return claim != "" && (claim == "*" || len(c.Scope) == 0 || slices.ContainsFunc(c.Scope, func(ours string) bool { return slices.Contains(theirs, ours) }))
}

// stretch is how much longer a Lease must last when a request takes this long. With a fixed duration, a
// slow API server would make every holder lose its Lease before it had done anything.
//
// A holder learns of a renewal three round trips after it sent the one before. With several shards,
// news of the anchor's renewal takes twice that to reach the other holders.
func (t Timing) stretch(latency time.Duration, count int) time.Duration {
	need := 4*latency + t.RetryPeriod
	if count > 1 {
		need = 7*latency + 2*t.RetryPeriod
	}
	return max(0, need-t.RenewDeadline)
}

// usable is how much of a Lease's duration its holder may write for. The rest lets a last request land.
func (t Timing) usable(duration time.Duration) time.Duration {
	return duration - min(t.LeaseDuration-t.RenewDeadline, duration/2)
}
