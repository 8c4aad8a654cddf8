package census

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// tally is the arithmetic of a census, with no I/O and no locking.
type tally struct {
	pods   map[types.UID]entry
	counts Counts

	peakLive, peakWithTerminating, lowestReady int
	missed                                     bool
}

type entry struct {
	Pod
	resourceVersion string
}

func (t *tally) put(pod *corev1.Pod) {
	t.drop(pod.UID)
	summary := summarize(pod)
	t.pods[pod.UID] = entry{Pod: summary, resourceVersion: pod.ResourceVersion}
	t.counts.add(summary.State, 1)
}

func (t *tally) drop(uid types.UID) {
	if known, ok := t.pods[uid]; ok {
		t.counts.add(known.State, -1)
		delete(t.pods, uid)
	}
}

func (t *tally) replace(pods []corev1.Pod) {
	t.pods, t.counts = make(map[types.UID]entry, len(pods)), Counts{}
	for i := range pods {
		t.put(&pods[i])
	}
}

// holds reports whether the tally has exactly these versions of these pods.
func (t *tally) holds(pods []corev1.Pod) bool {
	for i := range pods {
		if known, ok := t.pods[pods[i].UID]; !ok || known.resourceVersion != pods[i].ResourceVersion {
			return false
		}
	}
	return len(pods) == len(t.pods)
}

// noteExtremes is apart from put and drop so that a half-applied list is never taken for a real moment.
func (t *tally) noteExtremes() {
	t.peakLive = max(t.peakLive, t.counts.Live)
	t.peakWithTerminating = max(t.peakWithTerminating, t.counts.Live+t.counts.Terminating)
	t.lowestReady = min(t.lowestReady, t.counts.Ready)
}

func (t *tally) resetExtremes() {
	t.peakLive, t.peakWithTerminating, t.lowestReady, t.missed = 0, 0, t.counts.Ready, false
	t.noteExtremes()
}

func (t *tally) snapshot() Snapshot {
	s := Snapshot{
		Counts:              t.counts,
		ByHash:              map[string]Counts{},
		PeakLive:            t.peakLive,
		PeakWithTerminating: t.peakWithTerminating,
		LowestReady:         t.lowestReady,
		Missed:              t.missed,
	}
	for _, known := range t.pods {
		s.Pods = append(s.Pods, known.Pod)
		if known.State != Finished {
			counts := s.ByHash[known.Hash]
			counts.add(known.State, 1)
			s.ByHash[known.Hash] = counts
		}
	}
	slices.SortFunc(s.Pods, func(a, b Pod) int { return cmp.Compare(a.Name, b.Name) })
	return s
}
