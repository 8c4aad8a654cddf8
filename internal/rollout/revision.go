package rollout

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// revision is one ReplicaSet as observed.
type revision struct {
	rs *appsv1.ReplicaSet
	// planned means that rs does not exist yet.
	planned bool
	hash    string
	number  int

	// asked is spec.replicas. The other counts come from the status and, if they were read, the pods;
	// where the two differ, the one that allows less is taken.
	asked, running, ready, available int
	// reportedReady is the status's count alone.
	reportedReady int
	// pods are those that are not terminating.
	pods []*corev1.Pod

	// exposure takes in the lanes as observed. drainedAt is when it last fell, if its record still says.
	exposure  exposure
	drainedAt time.Time
	// recorded is the exposure without them.
	recorded exposure
}

func newRevision(rs *appsv1.ReplicaSet) *revision {
	number, _ := strconv.Atoi(rs.Annotations[v1alpha1.RevisionAnnotation])
	r := &revision{
		rs:        rs,
		hash:      rs.Labels[v1alpha1.HashLabel],
		number:    number,
		asked:     int(ptr.Deref(rs.Spec.Replicas, 1)),
		running:   int(rs.Status.Replicas),
		ready:     int(rs.Status.ReadyReplicas),
		available: int(rs.Status.AvailableReplicas),
	}
	if r.leaving() {
		r.ready, r.available = 0, 0
	}
	r.reportedReady = r.ready
	return r
}

// countPods corrects the counts with the ReplicaSet's own pods.
func (r *revision) countPods(pods []*corev1.Pod, depth PodDepth, now time.Time) {
	ready, available := 0, 0
	for _, pod := range pods {
		if _, ok := readySince(pod); ok {
			ready++
		}
		if r.isAvailable(pod, now) {
			available++
		}
	}
	r.pods, r.running = pods, max(r.running, len(pods))
	if depth == PodStatus {
		r.ready, r.available = ready, min(r.available, available)
	}
}

func readySince(pod *corev1.Pod) (time.Time, bool) {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			return c.LastTransitionTime.Time, c.Status == corev1.ConditionTrue
		}
	}
	return time.Time{}, false
}

func (r *revision) isAvailable(pod *corev1.Pod, now time.Time) bool {
	since, ready := readySince(pod)
	wait := seconds(r.rs.Spec.MinReadySeconds)
	return ready && (wait == 0 || !now.Before(since.Add(wait)))
}

func (r *revision) name() string { return r.rs.Name }

// leaving means that someone is deleting the ReplicaSet. Its pods take up room but cannot be relied on.
func (r *revision) leaving() bool { return r.rs.DeletionTimestamp != nil }

// acknowledged means that the ReplicaSet controller has seen the latest spec. Until then it may still be
// creating pods for an earlier, larger one.
func (r *revision) acknowledged() bool {
	return r.planned || r.leaving() || r.rs.Status.ObservedGeneration >= r.rs.Generation
}

func (r *revision) empty() bool { return r.asked == 0 && r.running == 0 && r.acknowledged() }

func (r *revision) marked(annotation string) bool {
	_, ok := r.rs.Annotations[annotation]
	return ok
}

// availableAt is how many available pods are sure to be left at a given size. The ReplicaSet controller
// removes pods that are not ready first, but it ignores minReadySeconds: among the ready ones it may
// well pick those that are available.
func (r *revision) availableAt(size int) int {
	ready := r.ready
	if size < r.asked {
		ready = max(ready, r.freeSize())
	}
	return max(0, r.available-max(0, ready-size))
}

// freeSize is how far the revision can shrink by shedding pods that are not ready. The status has to agree
// that they are not: it is the ReplicaSet controller's view, by which that picks the pods to remove.
func (r *revision) freeSize() int { return min(r.asked, max(r.ready, r.reportedReady)) }

// serving is the available pods that no earlier scale-down has already given up.
func (r *revision) serving() int { return r.availableAt(r.asked) }

// leastSize is how far the revision can shrink at a cost of at most spare available pods. With a
// deficit it can still shed the pods that are not ready.
func (r *revision) leastSize(spare int) int {
	if r.available == 0 || r.serving() <= spare {
		return 0
	}
	return r.freeSize() - max(0, spare)
}

// byAge orders revisions oldest first. Creation times have whole seconds, so the first revision
// number that each had settles a tie.
func byAge(a, b *revision) int {
	return cmp.Or(
		a.rs.CreationTimestamp.Compare(b.rs.CreationTimestamp.Time),
		cmp.Compare(a.firstNumber(), b.firstNumber()),
		cmp.Compare(a.name(), b.name()),
	)
}

func (r *revision) firstNumber() int {
	first, _, _ := strings.Cut(r.rs.Annotations[v1alpha1.RevisionHistoryAnnotation], ",")
	if first == "" {
		return r.number
	}
	if n, err := strconv.Atoi(first); err == nil {
		return n
	}
	return r.number
}

func controlledBy(object, owner metav1.Object) bool {
	ref := metav1.GetControllerOfNoCopy(object)
	return ref != nil && ref.UID == owner.GetUID()
}
