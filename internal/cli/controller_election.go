package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const (
	replicasVariable = "OUTRIGGER_CONTROLLER_REPLICAS"
	shardVariable    = "OUTRIGGER_CONTROLLER_SHARD"
)

// upstreamTiming fills in the timing flags that are left out once any is set, so that an existing
// Deployment's arguments mean what they did.
var upstreamTiming = shard.Timing{LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second}

type electionFlags struct {
	enabled  bool
	shards   int
	sharding string
	timing   shard.Timing
}

func (f *electionFlags) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.enabled, "leader-elect", true, "act on a shard only while holding its Lease")
	flags.IntVar(&f.shards, "shards", 1, "number of shards to share the Rollouts out over; also "+replicasVariable)
	flags.StringVar(&f.sharding, "sharding", "static", "static: prefer the shard of the StatefulSet ordinal; dynamic: share the shards out evenly")
	flags.DurationVar(&f.timing.LeaseDuration, "leader-election-lease-duration", shard.DefaultTiming.LeaseDuration, "how long others wait for a silent holder")
	flags.DurationVar(&f.timing.RenewDeadline, "leader-election-renew-deadline", shard.DefaultTiming.RenewDeadline, "how long a holder goes on without a renewal")
	flags.DurationVar(&f.timing.RetryPeriod, "leader-election-retry-period", shard.DefaultTiming.RetryPeriod, "time between renewals")
}

func (f *electionFlags) resolve(flags *pflag.FlagSet, getenv func(string) string) (controller.Election, error) {
	election := controller.Election{Disabled: !f.enabled, Namespace: getenv("POD_NAMESPACE"), Name: getenv("POD_NAME"), Shards: f.shards, Timing: f.resolveTiming(flags)}
	source := "--shards"
	if text := strings.TrimSpace(getenv(replicasVariable)); text != "" && !flags.Changed("shards") {
		var err error
		source = replicasVariable
		if election.Shards, err = strconv.Atoi(text); err != nil {
			return election, fmt.Errorf("%s is %q, but must be a number", source, text)
		}
	}
	switch {
	case election.Shards < 1 || election.Shards > shard.MaxCount:
		return election, fmt.Errorf("%s is %d, but must be from 1 to %d", source, election.Shards, shard.MaxCount)
	case f.sharding != "static" && f.sharding != "dynamic":
		return election, fmt.Errorf("--sharding is %q, but must be static or dynamic", f.sharding)
	case election.Disabled && election.Shards > 1:
		return election, fmt.Errorf("%s is %d, but shards need leader election: remove --leader-elect=false", source, election.Shards)
	case f.sharding == "dynamic":
		return election, nil
	}

	if text := strings.TrimSpace(getenv(shardVariable)); text != "" {
		ordinal, err := strconv.Atoi(text)
		if err != nil || ordinal < 0 {
			return election, fmt.Errorf("%s is %q, but must be a number from 0", shardVariable, text)
		}
		election.Ordinal = &ordinal
		return election, nil
	}
	host, hostErr := os.Hostname()
	name := cmp.Or(election.Name, host)
	if election.Ordinal = ordinalOf(name); election.Ordinal == nil && election.Shards > 1 {
		return election, errors.Join(fmt.Errorf("%s is %d, but the name %q does not end in a StatefulSet ordinal such as -0: "+
			"run the controller as a StatefulSet, pass --sharding dynamic, or set %s", source, election.Shards, name, shardVariable), hostErr)
	}
	return election, nil
}

func (f *electionFlags) resolveTiming(flags *pflag.FlagSet) shard.Timing {
	timing, given := upstreamTiming, false
	take := func(name string, to *time.Duration, value time.Duration) {
		if flags.Changed("leader-election-" + name) {
			*to, given = value, true
		}
	}
	take("lease-duration", &timing.LeaseDuration, f.timing.LeaseDuration)
	take("renew-deadline", &timing.RenewDeadline, f.timing.RenewDeadline)
	take("retry-period", &timing.RetryPeriod, f.timing.RetryPeriod)
	if !given {
		return shard.DefaultTiming
	}
	return timing
}

// ordinalOf reads the number that ends a StatefulSet pod's name. A Deployment's pod ends in five random
// characters, which now and then are all digits; no controller has that many replicas.
func ordinalOf(name string) *int {
	host, _, _ := strings.Cut(name, ".")
	i := strings.LastIndex(host, "-")
	ordinal, err := strconv.Atoi(host[i+1:])
	if i < 0 || err != nil || ordinal < 0 || len(host[i+1:]) >= 5 {
		return nil
	}
	return &ordinal
}
