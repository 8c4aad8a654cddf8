package operator

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/install"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func lease(namespace, name, version string, age time.Duration) *coordinationv1.Lease {
	at := epoch.Add(-age)
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(namespace + name), ResourceVersion: version, CreationTimestamp: metav1.NewTime(at)},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("someone"), LeaseDurationSeconds: new(int32(15)), RenewTime: new(metav1.NewMicroTime(at))},
	}
}

func TestALeaseIsTimedByOurOwnClock(t *testing.T) {
	r := &rivals{namespace: "home"}
	for _, step := range []struct {
		version string
		after   time.Duration
		active  bool
	}{{"1", 0, false}, {"2", time.Second, true}, {"2", 15 * time.Second, true}, {"2", 16 * time.Second, false}} {
		// The holder's clock is a day behind, so at first its Lease looks long stale.
		got := r.active([]*coordinationv1.Lease{lease("other", upstreamLease, step.version, 24*time.Hour)}, nil, epoch.Add(step.after))
		if (got != rival{}) != step.active {
			t.Errorf("%+v: got %+v", step, got)
		}
	}
}

func TestOfTwoInstallsTheOlderWorks(t *testing.T) {
	leases := []*coordinationv1.Lease{lease("new", install.OperatorName, "1", 0), lease("old", install.OperatorName, "1", time.Second)}
	for namespace, waits := range map[string]bool{"new": true, "old": false} {
		if got := (&rivals{namespace: namespace}).active(leases, nil, epoch); got.outrigger != waits {
			t.Errorf("%s sees %+v", namespace, got)
		}
	}
}

func TestUpstreamWithoutALeaseIsSeenByItsPod(t *testing.T) {
	for _, c := range []struct {
		image   string
		phase   corev1.PodPhase
		deleted *metav1.Time
		active  bool
	}{
		{"mirror/argo-rollouts-manager:v1", corev1.PodRunning, nil, true},
		{"mirror/argo-rollouts-manager:v1", corev1.PodRunning, new(metav1.NewTime(epoch.Add(time.Second))), true},
		{"mirror/argo-rollouts-manager:v1", corev1.PodRunning, new(metav1.NewTime(epoch.Add(-time.Second))), false},
		{"mirror/argo-rollouts-manager:v1", corev1.PodFailed, nil, false},
		{"mirror/another-operator:v1", corev1.PodRunning, nil, false},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: c.image}}}, Status: corev1.PodStatus{Phase: c.phase}}
		pod.DeletionTimestamp = c.deleted
		if got := (&rivals{}).active(nil, []*corev1.Pod{pod}, epoch); (got != rival{}) != c.active {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
