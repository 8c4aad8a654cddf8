//go:build linux

package ha

import (
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func (r *replica) replicaSetLists() (lists int) {
	for name, value := range r.metrics() {
		if strings.HasPrefix(name, "controller_clientset_k8s_request_total") && strings.Contains(name, `kind="replicasets"`) && strings.Contains(name, `verb="List"`) {
			lists += value
		}
	}
	return lists
}

// In a crowded namespace ReplicaSets are read by name, so one that the cache has never heard of is the danger.
func TestCrowdedNamespaceIsNotListedUnlessTheCacheIsBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t, shared.Cluster(t))
	a, b := s.start("outrigger-a"), s.start("outrigger-b")
	s.deploy(1, 1, shape{replicas: 2, maxPods: 3, minReady: 2, strategy: `{maxSurge: 1, maxUnavailable: 0}`})
	s.deploy(12, 1, shape{strategy: "{}"})
	web := s.apps[0]
	leader, standby := s.awaitLeader(a, b)

	before := leader.replicaSetLists()
	s.must(web.releaseNext(t.Context()))
	web.awaitReleased()
	if lists := leader.replicaSetLists() - before; before == 0 || lists > 1 {
		t.Errorf("got %d lists for the first revisions and %d for a release; want some, and at most the roll call", before, lists)
	}

	// The standby never hears of a revision that takes the surge and is then superseded.
	standby.proxy.SetWatchLag(time.Hour, "replicasets")
	s.must(web.patchSpec(t.Context(), `{"template":{"metadata":{"annotations":{"sandbox.outrigger.dev/start":"1h"}}}}`))
	s.eventually("the surge to be taken", func(context.Context) error {
		return expect(web.census.Snapshot().Live == 3, "the pods are %+v", web.census.Snapshot().ByHash)
	})
	leader.kill()
	// Back to the stable template, whose status then names only ReplicaSets that the standby knows.
	s.must(web.patchSpec(t.Context(), `{"template":{"metadata":{"annotations":{"sandbox.outrigger.dev/start":"300ms"}}}}`))
	s.patchStatusToStable(web)
	s.judge()
}

// patchStatusToStable does what the leader's next status write would have done.
func (s *site) patchStatusToStable(a *app) {
	current, err := a.get(s.t.Context())
	s.must(err)
	s.must(s.cluster.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(append(a.path(), "status")...).
		Body([]byte(`{"status":{"currentPodHash":"` + current.Status.StableRS + `"}}`)).Do(s.t.Context()).Error())
}
