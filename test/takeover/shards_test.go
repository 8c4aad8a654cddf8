//go:build linux

package takeover

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

func TestShardsOfRunningReplicas(t *testing.T) {
	s := sharedSpace(t)
	for i := range 5 {
		ro := canary(fmt.Sprint("app-", i))
		ro.Spec.Replicas = new(int32(0))
		s.create(ro)
	}
	replicas := []*sandboxtest.Process{
		s.startOutrigger("--namespaced", "--shards=2", "--sharding=dynamic"),
		s.startOutrigger("--namespaced", "--shards=2", "--sharding=dynamic"),
	}
	var report shard.Report
	sandboxtest.Eventually(t, "each replica to report its share", func(context.Context) error {
		r := s.outrigger("shards", "-o", "json")
		if err := json.Unmarshal([]byte(r.out), &report); err != nil {
			return fmt.Errorf("%w: %s", err, r.errOut)
		}
		all := report.Shards
		return sandboxtest.Expect(len(all) == 2 && len(report.Replicas) == 2 && shard.IsOutrigger(all[0].Holder) && shard.IsOutrigger(all[1].Holder) &&
			all[0].Holder != all[1].Holder && all[0].Rollouts+all[1].Rollouts == 5, "%s", r.out)
	})
	s.wantText(s.outrigger("shards"), 0, "SHARD HOLDER FOR ROLLOUTS CLUSTERS 0 "+report.Shards[0].Holder, report.Shards[1].Holder+" 2 - 1")

	for _, replica := range replicas {
		replica.Stop()
	}
	s.wantText(s.outrigger("shards"), 0, "shard 1 has no holder")
}

func TestShardsWarns(t *testing.T) {
	s, elsewhere := sharedSpace(t), newSpace(t, shared.Cluster(t))
	const escapes = "\x1b]0;title\a\u009b2J\u202e\n"
	s.holdLease("theirs", "peer"+escapes)
	elsewhere.holdLease("theirs", "far")
	s.wantText(s.outrigger("shards", "--instance-id=theirs"), 0, `Argo Rollouts (peer\u001b]0;title`, "(far) holds the Lease in namespace "+elsewhere.namespace)
	for _, line := range []string{"shards", "shards -o json", "migrate", "migrate -o json"} {
		r := s.outrigger(append(strings.Fields(line), "--instance-id=theirs")...)
		if !strings.Contains(r.out, `\u009b2J\u202e`) || strings.ContainsFunc(r.out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s printed %q", line, r.out)
		}
	}

	// Replicas that disagree soon settle it, so these Leases are as one moment of that left them.
	for name, annotations := range map[string]map[string]string{
		"":           {"outrigger.dev/shards": "2", "outrigger.dev/load": `{"rollouts":3,"clusters":[{"name":"eu","rollouts":4},{"name":"us","problem":"no answer"}]}`},
		".replica-a": {"outrigger.dev/shards": "3"},
	} {
		s.create(&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: shard.LeaseName("ours") + name, Annotations: annotations},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("outrigger/a"), RenewTime: new(metav1.NewMicroTime(time.Now())), LeaseDurationSeconds: new(int32(3600))},
		})
	}
	s.wantText(s.outrigger("shards", "--instance-id=ours"), 0, "0 outrigger/a - 7 eu (4), us (0)", "cluster us is not being managed: no answer",
		"shard 1 has no holder", "outrigger/a disagrees on the number of shards: it asks for 3, and the number in force is 2")
}
