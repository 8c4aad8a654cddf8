//go:build linux

package clusters

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

func TestArgoRolloutsInsideAClusterIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	// In one cluster its Lease is the very one that we would take, and in the other it is in another namespace.
	places := map[string]*site{"east": w.east, "west": w.west.beside("argo")}
	lease := func(seconds int32) *coordinationv1.Lease {
		return &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: shard.LeaseName(w.id)},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("argo-rollouts-abc_1"), LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NowMicro())},
		}
	}
	held := map[string]*coordinationv1.Lease{}
	for name, s := range places {
		var err error
		held[name], err = s.Client.CoordinationV1().Leases(s.namespace).Create(t.Context(), lease(3600), metav1.CreateOptions{})
		w.must(err)
		w.putSecret(name, s.secret(s.admit()))
		s.release("v1")
	}
	w.west.grant("outrigger-lease")
	w.start("ctl-0")

	for name, s := range places {
		w.awaitCluster(name, "waiting for Argo Rollouts inside the cluster: argo-rollouts-abc_1 holds "+s.namespace)
		s.requireStill("", pods{})
		held[name].Spec = lease(1).Spec
		_, err := s.Client.CoordinationV1().Leases(s.namespace).Update(t.Context(), held[name], metav1.UpdateOptions{})
		w.must(err)
	}
	for _, s := range places {
		s.await("Healthy", pods{"v1": 2})
	}
}

func TestClusterIsGivenUpToOutriggerInsideIt(t *testing.T) {
	w := newWorld(t)
	w.putSecret("east", w.east.secret(w.east.admit()))
	w.putSecret("west", w.west.secret(w.west.admit()))
	outside := w.start("ctl-0")
	w.awaitCluster("east", "")
	w.awaitCluster("west", "")

	elsewhere := w.west.beside("own")
	inEast, inWest := w.east.startInside("inside-0"), elsewhere.startInside("inside-0")
	w.awaitCluster("east", "waiting for Outrigger inside the cluster")
	w.awaitCluster("west", "waiting for Outrigger inside the cluster")
	w.east.awaitHolder(inEast.identity())
	w.west.awaitHolder("")
	w.east.deploy()
	outside.awaitSeries(`rollout_reconcile_count{cluster=`, false)

	for _, p := range []*replica{inEast, inWest} {
		p.Terminate()
		p.awaitCleanExit(sandboxtest.Timeout)
	}
	w.west.awaitHolder(outside.visitor())
	w.east.release("v2")
	w.east.await("Paused", pods{"v1": 1, "v2": 1})
}
