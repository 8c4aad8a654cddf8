package census_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/outrigger-cd/outrigger/internal/census"
)

// server is a scripted source of pods: a real one cannot be made to expire a watch on demand.
type server struct {
	typedcorev1.PodInterface
	version     int
	listed      []corev1.Pod
	watcher     *watch.FakeWatcher
	watchedFrom string
}

func (s *server) List(context.Context, metav1.ListOptions) (*corev1.PodList, error) {
	return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(s.version)}, Items: s.listed}, nil
}

func (s *server) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s.watcher, s.watchedFrom = watch.NewFake(), options.ResourceVersion
	context.AfterFunc(ctx, s.watcher.Stop)
	return s.watcher, nil
}

type client struct {
	kubernetes.Interface
	core core
}

type core struct {
	typedcorev1.CoreV1Interface
	pods *server
}

func (c client) CoreV1() typedcorev1.CoreV1Interface { return c.core }
func (c core) Pods(string) typedcorev1.PodInterface  { return c.pods }

func (s *server) pod(name, hash string, state census.State) *corev1.Pod {
	s.version++
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(s.version), Labels: map[string]string{census.HashLabel: hash},
	}}
	if state != census.NotReady {
		// A terminating pod keeps its Ready condition until it exits.
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	if state == census.Terminating {
		pod.DeletionTimestamp = new(metav1.Now())
	}
	if state == census.Finished {
		pod.Status.Phase = corev1.PodFailed
	}
	return pod
}

// withTwoReadyPods runs the test in virtual time, on a census of the pods a and b.
func withTwoReadyPods(t *testing.T, test func(*testing.T, *server, *census.Census)) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{}
		s.listed = []corev1.Pod{*s.pod("a", "old", census.Ready), *s.pod("b", "old", census.Ready)}
		c, err := census.Watch(t.Context(), client{core: core{pods: s}}, "default", "app=web")
		if err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		test(t, s, c)
	})
}

func settle() {
	time.Sleep(time.Second)
	synctest.Wait()
}

func TestCountsAndExtremes(t *testing.T) {
	withTwoReadyPods(t, func(t *testing.T, s *server, c *census.Census) {
		s.watcher.Add(s.pod("c", "new", census.NotReady))
		s.watcher.Modify(s.pod("a", "old", census.Terminating))
		s.watcher.Add(s.pod("d", "new", census.NotReady))
		s.watcher.Modify(s.pod("c", "new", census.Ready))
		s.watcher.Modify(s.pod("d", "new", census.Finished))
		s.watcher.Delete(s.pod("b", "old", census.Ready))
		s.watcher.Add(s.pod("e", "new", census.Ready))
		settle()

		want := census.Snapshot{
			Counts: census.Counts{Live: 2, Terminating: 1, Ready: 2},
			ByHash: map[string]census.Counts{"old": {Terminating: 1}, "new": {Live: 2, Ready: 2}},
			Pods: []census.Pod{
				{Name: "a", Hash: "old", State: census.Terminating},
				{Name: "c", Hash: "new", State: census.Ready},
				{Name: "d", Hash: "new", State: census.Finished},
				{Name: "e", Hash: "new", State: census.Ready},
			},
			PeakLive: 3, PeakWithTerminating: 4, LowestReady: 1,
		}
		if diff := cmp.Diff(want, c.Snapshot()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		c.Reset()
		want.PeakLive, want.PeakWithTerminating, want.LowestReady = 2, 3, 2
		if diff := cmp.Diff(want, c.Snapshot()); diff != "" {
			t.Errorf("after Reset (-want +got):\n%s", diff)
		}
	})
}

func TestReconnectResumesFromTheLastEvent(t *testing.T) {
	withTwoReadyPods(t, func(t *testing.T, s *server, c *census.Census) {
		s.watcher.Action(watch.Bookmark, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "40"}})
		s.watcher.Error(&apierrors.NewInternalError(errors.New("connection reset")).ErrStatus)
		settle()
		if got := c.Snapshot(); s.watchedFrom != "40" || got.Missed || got.Live != 2 {
			t.Errorf("resumed from %q with %+v, want version 40, 2 live pods and nothing missed", s.watchedFrom, got)
		}
	})
}

func TestExpiredWatchIsReported(t *testing.T) {
	withTwoReadyPods(t, func(t *testing.T, s *server, c *census.Census) {
		s.listed = []corev1.Pod{*s.pod("c", "new", census.Ready), *s.pod("d", "new", census.Ready)}
		s.watcher.Error(&apierrors.NewResourceExpired("too old").ErrStatus)
		settle()
		got := c.Snapshot()
		if !got.Missed || got.ByHash["new"].Ready != 2 || got.PeakLive != 2 || got.LowestReady != 2 || s.watchedFrom != "4" {
			t.Errorf("resumed from %q with %+v, want version 4, Missed, and the new pods with no invented extreme", s.watchedFrom, got)
		}
		if c.Reset(); c.Snapshot().Missed {
			t.Error("Reset did not clear Missed")
		}
	})
}

func TestSyncWaitsForEventsUnderWay(t *testing.T) {
	withTwoReadyPods(t, func(t *testing.T, s *server, c *census.Census) {
		late := s.pod("c", "new", census.NotReady)
		s.listed = append(s.listed, *late)
		s.version += 10 // Writes to other objects.
		time.AfterFunc(time.Minute, func() { s.watcher.Add(late) })
		if err := c.Sync(t.Context()); err != nil || c.Snapshot().Live != 3 {
			t.Errorf("got %v with %+v, want 3 live pods", err, c.Snapshot())
		}
	})
}

func TestWaitForGivesUpWithTheLastCounts(t *testing.T) {
	withTwoReadyPods(t, func(t *testing.T, _ *server, c *census.Census) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		last, err := c.WaitFor(ctx, func(s census.Snapshot) bool { return s.Ready == 3 })
		if !errors.Is(err, context.DeadlineExceeded) || last.Ready != 2 {
			t.Errorf("got %+v, %v, want 2 ready pods and a timeout", last, err)
		}
	})
}
