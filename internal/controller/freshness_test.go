package controller

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestFreshness(t *testing.T) {
	sets := func(uid types.UID, version string) []*appsv1.ReplicaSet {
		return []*appsv1.ReplicaSet{{ObjectMeta: metav1.ObjectMeta{UID: uid, ResourceVersion: version}}}
	}
	ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "90"}}

	// A live read finds ReplicaSet "kept" and not "deleted", and then the status is written.
	var f freshness
	f.saw(ro, "5000", time.Now()) // From before the cluster was restored from a backup.
	f.read(rollout.Snapshot{Rollout: ro, ReplicaSets: sets("kept", "95")}, sets("deleted", "80"), time.Now())
	f.saw(ro, "100", time.Now())

	for _, test := range []struct {
		name   string
		at     position
		cached []*appsv1.ReplicaSet
		want   bool
	}{
		{"caught up", position{rollouts: "100", replicaSets: "95"}, sets("kept", "95"), true},
		{"further on", position{rollouts: "1000", replicaSets: "101"}, nil, true},
		{"before our write", position{rollouts: "99", replicaSets: "95"}, nil, false},
		{"before the live read", position{rollouts: "100", replicaSets: "94"}, nil, false},
		{"still holds what was deleted", position{rollouts: "100", replicaSets: "95"}, sets("deleted", "80"), false},
		{"holds it in a later state", position{rollouts: "100", replicaSets: "96"}, sets("deleted", "96"), true},
		{"at a version that cannot be ordered", position{rollouts: "opaque", replicaSets: "95"}, nil, false},
	} {
		if got := f.admits(test.at, rollout.Snapshot{ReplicaSets: test.cached}); got != test.want {
			t.Errorf("%s: admitted is %t", test.name, got)
		}
	}
}
