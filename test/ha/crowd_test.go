//go:build linux

package ha

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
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
		return sandboxtest.Expect(web.census.Snapshot().Live == 3, "the pods are %+v", web.census.Snapshot().ByHash)
	})
	leader.kill()
	// Back to the stable template, whose status then names only ReplicaSets that the standby knows.
	s.must(web.patchSpec(t.Context(), `{"template":{"metadata":{"annotations":{"sandbox.outrigger.dev/start":"300ms"}}}}`))
	s.patchStatusToStable(web)
	s.judge()
}

// lateCreation loses the connection of each request that creates a ReplicaSet with the image "arrives-late", and keeps the last.
type lateCreation struct {
	next http.RoundTripper
	held atomic.Pointer[http.Request]
}

func (l *lateCreation) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodPost || sandboxtest.ParseRequest(r).Resource != "replicasets" || r.URL.Query().Has("dryRun") {
		return l.next.RoundTrip(r)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	r = r.Clone(context.WithoutCancel(r.Context()))
	r.Body = io.NopCloser(bytes.NewReader(body))
	if !bytes.Contains(body, []byte("arrives-late")) {
		return l.next.RoundTrip(r)
	}
	l.held.Store(r)
	return nil, io.ErrUnexpectedEOF
}

func TestReplicaSetThatLandsAfterItsRequestFailedIsFoundWithoutTheWatch(t *testing.T) {
	t.Parallel()
	s, late := newSite(t, shared.Cluster(t)), &lateCreation{}
	s.wrappers = append(s.wrappers, func(next http.RoundTripper) http.RoundTripper {
		late.next = next
		return late
	})
	leader := s.start("outrigger-a")
	s.deploy(1, 1, shape{replicas: 2, strategy: `{maxSurge: 1, maxUnavailable: 0}`})
	s.deploy(12, 1, shape{strategy: "{}"})
	web := s.apps[0]
	s.must(web.releaseNext(t.Context()))
	web.awaitReleased()

	leader.proxy.SetWatchLag(time.Hour, "replicasets")
	s.must(web.patchSpec(t.Context(), `{"template":{"spec":{"containers":[{"name":"app","image":"arrives-late"}]}}}`))
	s.eventually("the creation to fail", func(context.Context) error { return sandboxtest.Expect(late.held.Load() != nil, "there has been none") })
	s.must(web.patchSpec(t.Context(), `{"template":{"metadata":{"annotations":{"sandbox.outrigger.dev/start":"1h"}},"spec":{"containers":[{"name":"app","image":"next"}]}}}`))
	s.eventually("the next revision to take the surge", func(context.Context) error {
		return sandboxtest.Expect(web.census.Snapshot().Live == 3, "the pods are %+v", web.census.Snapshot().ByHash)
	})

	answer, err := late.next.RoundTrip(late.held.Load())
	s.must(err)
	s.must(answer.Body.Close())
	if answer.StatusCode != http.StatusCreated {
		t.Fatalf("the late request got %s", answer.Status)
	}
	s.eventually("the late ReplicaSet to be scaled down", func(ctx context.Context) error {
		list, err := s.cluster.Client.AppsV1().ReplicaSets(s.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(!slices.ContainsFunc(list.Items, func(rs appsv1.ReplicaSet) bool {
			return rs.Spec.Template.Spec.Containers[0].Image == "arrives-late" && *rs.Spec.Replicas > 0
		}), "it still asks for pods")
	})
}

// patchStatusToStable does what the leader's next status write would have done.
func (s *site) patchStatusToStable(a *app) {
	current, err := a.get(s.t.Context())
	s.must(err)
	s.must(s.cluster.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(append(a.path(), "status")...).
		Body([]byte(`{"status":{"currentPodHash":"` + current.Status.StableRS + `"}}`)).Do(s.t.Context()).Error())
}
