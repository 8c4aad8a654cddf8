package shard

import (
	"slices"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func FuzzLeases(f *testing.F) {
	f.Add(".shard-1", "3", "2", `{"rollouts":1,"clusters":[{"name":"a"}]}`, int32(15))
	f.Add(".shard-9223372036854775807", "2000000000", "-9223372036854775808", `null`, int32(2147483647))
	f.Add(".replica-b", "64", "9223372036854775807", `[`, int32(-1))
	f.Fuzz(func(t *testing.T, suffix, count, ordinal, load string, seconds int32) {
		now := time.Unix(1_800_000_000, 0)
		var leases []coordinationv1.Lease
		for _, name := range []string{"lock", "lock.replica-a", "lock" + suffix} {
			leases = append(leases, coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{
					countAnnotation: count, nextAnnotation: count, ordinalAnnotation: ordinal, loadAnnotation: load,
				}},
				Spec: coordinationv1.LeaseSpec{HolderIdentity: new(identityPrefix + name), LeaseDurationSeconds: &seconds, RenewTime: &metav1.MicroTime{Time: now}},
			})
		}
		report := Describe(leases, "lock", now)
		if report.Count < 1 || report.Count > MaxCount || len(report.Shards) != report.Count || (report.Shards[0].Holder != "") != (seconds > 0) {
			t.Fatalf("the report is %+v", report)
		}
		if owners := assign(make([]string, report.Count), report.Replicas); len(report.Replicas) > 0 && slices.Contains(owners, "") {
			t.Errorf("%+v leave a shard vacant: %q", report.Replicas, owners)
		}
	})
}
