package controller

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router/istio"
)

func TestFreshness(t *testing.T) {
	sets := func(uid types.UID, version string) []rollout.Object {
		return []rollout.Object{&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{UID: uid, ResourceVersion: version}}}
	}
	ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "90"}}

	// A live read finds ReplicaSet "kept" and not "deleted", and then the status is written.
	var f freshness
	f.saw(ro, "5000", time.Now()) // From before the cluster was restored from a backup.
	f.read(ro, sets("kept", "95"), sets("deleted", "80"), time.Now())
	f.saw(ro, "100", time.Now())

	for _, test := range []struct {
		name   string
		at     position
		cached []rollout.Object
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
		if got := f.admits(test.at, test.cached); got != test.want {
			t.Errorf("%s: admitted is %t", test.name, got)
		}
	}
}

func TestFreshnessCoversRoutesAndBudgets(t *testing.T) {
	route := &unstructured.Unstructured{}
	route.SetKind(istio.VirtualService.Name)
	route.SetNamespace("mesh")
	var f freshness
	f.saw(route, "70", time.Now())
	f.saw(&policyv1.PodDisruptionBudget{}, "60", time.Now())

	routes, rules := kindIn{istio.VirtualService, "mesh"}, kindIn{istio.DestinationRule, "mesh"}
	for _, test := range []struct {
		name string
		at   position
		want bool
	}{
		{"caught up", position{budgets: "60", routing: map[kindIn]string{routes: "70", rules: "5"}}, true},
		{"before our write to the route", position{budgets: "60", routing: map[kindIn]string{routes: "69", rules: "80"}}, false},
		{"before our write to the budget", position{budgets: "59", routing: map[kindIn]string{routes: "70"}}, false},
		{"no longer reading the route", position{budgets: "60"}, true},
	} {
		if got := f.admits(test.at, nil); got != test.want {
			t.Errorf("%s: admitted is %t", test.name, got)
		}
	}
}
