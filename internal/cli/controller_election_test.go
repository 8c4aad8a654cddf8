package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/utils/ptr"
)

func TestElectionSettings(t *testing.T) {
	for line, want := range map[string]string{
		"POD_NAME=web-7d9f-x2v4k":                                         "1 shards, ordinal -1, {4s 3s 1s}",
		"POD_NAME=ctl-2 --shards=3":                                       "3 shards, ordinal 2,",
		"POD_NAME=ctl-2.ctl.ns OUTRIGGER_CONTROLLER_REPLICAS=2":           "2 shards, ordinal 2,",
		"POD_NAME=ctl-2 OUTRIGGER_CONTROLLER_REPLICAS=2 --shards=5":       "5 shards",
		"POD_NAME=ctl-2 OUTRIGGER_CONTROLLER_SHARD=0 --shards=3":          "3 shards, ordinal 0,",
		"POD_NAME=ctl-2 --shards=3 --sharding=dynamic":                    "3 shards, ordinal -1,",
		"--leader-election-lease-duration=30s":                            "{30s 10s 2s}",
		"POD_NAME=web-7d9f-x2v4k --shards=2":                              "pass --sharding dynamic",
		"POD_NAME=web-7d9f-24567 --shards=2":                              "does not end in a StatefulSet ordinal",
		"OUTRIGGER_CONTROLLER_REPLICAS=two":                               `OUTRIGGER_CONTROLLER_REPLICAS is "two"`,
		"OUTRIGGER_CONTROLLER_REPLICAS=0":                                 "must be from 1 to 64",
		"OUTRIGGER_CONTROLLER_SHARD=-1":                                   "must be a number from 0",
		"--sharding=ring":                                                 "must be static or dynamic",
		"--shards=2 --sharding=dynamic --leader-elect=false POD_NAME=a-0": "shards need leader election",
	} {
		var f electionFlags
		flags, env := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
		f.bind(flags)
		if err := flags.Parse(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		for _, setting := range flags.Args() {
			name, value, _ := strings.Cut(setting, "=")
			env[name] = value
		}
		election, err := f.resolve(flags, func(name string) string { return env[name] })
		got := fmt.Sprintf("%d shards, ordinal %d, %v", election.Shards, ptr.Deref(election.Ordinal, -1), election.Timing)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
