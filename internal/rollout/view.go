package rollout

import (
	"cmp"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/identity"
)

// view is a Snapshot sorted into revisions. Nothing changes it after observe.
type view struct {
	spec
	ro  *v1alpha1.Rollout
	now time.Time
	// workload is nil without a workloadRef.
	workload *Workload
	reverts  []Revert
	// countsHeldSince is zero unless an earlier decision put off a write of the counts.
	countsHeldSince time.Time

	// revisions are oldest first. They include current even if its ReplicaSet is yet to be created.
	revisions []*revision
	current   *revision
	// nameTaken means that current cannot be created, because another ReplicaSet has its name.
	nameTaken bool
	// refused is any other reason why it cannot. The revisions that do exist are still managed.
	refused string
	// invalid is an InvalidSpec that can come at any time, from an autoscaler or a deleted template. So it
	// stops only the way forward: not an abort, a withdrawal or scaling (G5).
	invalid *condition
	// cramped means that its cause is a ceiling that is too low to progress under.
	cramped bool
	// retreating means that its cause is a missing object, and that only an abort is acted on.
	retreating bool

	// runs and experiments are those that the Rollout controls, out of all that the Snapshot has.
	runs, allRuns               []*v1alpha1.AnalysisRun
	experiments, allExperiments []*v1alpha1.Experiment
	templates                   analysis.Templates
	templateError               error

	services []*corev1.Service
	budgets  []*policyv1.PodDisruptionBudget
	traffic
	answers Answers

	podDepth PodDepth
	// terminating names the pods that are on their way out. strays counts the others whose ReplicaSet is gone.
	terminating []string
	strays      int
}

// observe builds the view, or says what the Snapshot lacks for it. missing is set for a retreat.
func observe(s Snapshot, now time.Time, missing *condition) (*view, *Need) {
	ro := s.Rollout
	v := &view{spec: resolve(&ro.Spec), ro: ro, now: now, services: s.Services, budgets: s.Budgets, podDepth: s.PodDepth}
	v.runs, v.allRuns, v.templates, v.templateError = controlled(s.Runs, ro), s.Runs, s.Templates, s.TemplateError
	v.workload, v.reverts, v.countsHeldSince = s.Workload, s.Reverts, s.CountsHeldSince
	v.answers = s.Answers
	v.experiments, v.allExperiments = controlled(s.Experiments, ro), s.Experiments
	for _, rs := range s.ReplicaSets {
		if controlledBy(rs, ro) {
			v.revisions = append(v.revisions, newRevision(rs))
		}
	}
	slices.SortFunc(v.revisions, byAge)

	if v.retreating = missing != nil; v.retreating {
		v.current = v.byHash(ro.Status.CurrentPodHash)
	} else if v.current = v.findCurrent(s); v.current == nil {
		if !s.Live {
			return nil, &Need{Live: true}
		}
		planned := newReplicaSet(ro, templateHashes(ro).Current)
		if s.Admission == nil && !v.plainlyNew() {
			return nil, &Need{DryRun: planned}
		}
		v.current = newRevision(planned)
		v.current.planned, v.refused = true, ptr.Deref(s.Admission, Admission{}).Refused
		v.revisions = append(v.revisions, v.current)
		v.nameTaken = slices.ContainsFunc(s.ReplicaSets, func(rs *appsv1.ReplicaSet) bool { return rs.Name == planned.Name })
	}

	if errs := validateSurge(&ro.Spec); len(errs) > 0 {
		v.invalid, v.cramped = invalidSpec(ro, errs[0].Error()), true
	} else if err := v.checkAnalyses(); err != nil {
		v.invalid = invalidSpec(ro, err.Error())
	}
	v.invalid = cmp.Or(missing, v.invalid)

	if depth := v.podsToRead(); depth > s.PodDepth {
		return nil, &Need{Pods: depth}
	}
	if s.PodDepth != NoPods {
		v.sortPods(s.Pods)
	}
	if v.traffic = observeTraffic(s, v.spec); v.main != nil {
		for _, r := range v.revisions {
			r.recorded, r.drainedAt = v.storedExposure(r)
			r.exposure = r.recorded.raised(v, r, v.lanes())
		}
		v.verify(s)
	}
	return v, nil
}

// findCurrent returns the revision that runs the Rollout's template, by the cheapest test that tells.
func (v *view) findCurrent(s Snapshot) *revision {
	ro := v.ro
	if ro.Status.ObservedGeneration == generationOf(ro) && !wasHalted(&ro.Status) {
		if r := v.byHash(ro.Status.CurrentPodHash); r != nil && v.workloadSeen() {
			return r
		}
	}
	hashes := templateHashes(ro)
	if r := v.oldest(func(r *revision) bool { return hashes.Has(r.hash) }); r != nil || !s.Live {
		return r
	}
	// A template that an undo copied has the server's defaults already; any other gets them from a dry run.
	template := &ro.Spec.Template
	return v.oldest(func(r *revision) bool {
		return identity.Runs(r.rs, template) || (s.Admission != nil && s.Admission.Template != nil && identity.Runs(r.rs, s.Admission.Template))
	})
}

// plainlyNew reports whether a dry run could tell nothing that the real creation will not. That has to be the
// plan's first write then, which behind a router it may not be.
func (v *view) plainlyNew() bool {
	return len(v.revisions) > 0 && !v.routed && !wasHalted(&v.ro.Status) &&
		!slices.ContainsFunc(v.revisions, func(r *revision) bool { return !identity.OtherVersion(r.rs, &v.ro.Spec.Template) })
}

// barred reports whether the current revision may not get its first pod.
func (v *view) barred() bool {
	return v.refused != "" || (v.invalid != nil && !v.cramped && v.current.asked == 0)
}

// resemblesARevision reports whether the server's defaults could make the template that of an existing ReplicaSet.
func (v *view) resemblesARevision() bool {
	return slices.ContainsFunc(v.revisions, func(r *revision) bool { return !r.planned && identity.MayRun(r.rs, &v.ro.Spec.Template) })
}

// oldest returns the first revision that matches. The one that the status calls current comes before
// all others, so that two ReplicaSets with equal templates never trade places.
func (v *view) oldest(matches func(*revision) bool) *revision {
	if r := v.byHash(v.ro.Status.CurrentPodHash); r != nil && matches(r) {
		return r
	}
	if i := slices.IndexFunc(v.revisions, matches); i >= 0 {
		return v.revisions[i]
	}
	return nil
}

// stable returns the revision that the stored status calls stable, or nil if that is gone.
func (v *view) stable() *revision {
	if r := v.byHash(v.ro.Status.StableRS); r != nil && !r.planned && !r.leaving() {
		return r
	}
	return nil
}

func (v *view) byHash(hash string) *revision {
	for _, r := range v.revisions {
		if r.hash == hash {
			return r
		}
	}
	return nil
}

// podsToRead says when the ReplicaSets' statuses are not enough to go by.
func (v *view) podsToRead() PodDepth {
	depth := NoPods
	for _, r := range v.revisions {
		switch {
		case v.restartDue(), r.marked(v1alpha1.RecountAnnotation):
			return PodStatus
		case r.marked(v1alpha1.RelabelAnnotation):
			depth = PodMetadata
		}
	}
	return depth
}

func (v *view) sortPods(pods []*corev1.Pod) {
	byOwner := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		owner := metav1.GetControllerOfNoCopy(pod)
		hash := pod.Labels[v1alpha1.HashLabel]
		r := v.byHash(hash)
		owned := r != nil && !r.planned && (owner == nil || owner.UID == r.rs.UID)
		switch {
		case !owned && (owner == nil || owner.Name != replicaSetName(v.ro, hash)):
		case pod.DeletionTimestamp != nil:
			v.terminating = append(v.terminating, pod.Name)
		case owned:
			byOwner[hash] = append(byOwner[hash], pod)
		default:
			v.strays++
		}
	}
	for _, r := range v.revisions {
		r.countPods(byOwner[r.hash], v.podDepth, v.now)
	}
}

// currentNumber is the revision number that current has, or is about to get.
func (v *view) currentNumber() int {
	number := max(1, v.current.number)
	for _, r := range v.revisions {
		// After the largest number, counting goes on from the others.
		if r != v.current && r.number < math.MaxInt {
			number = max(number, r.number+1)
		}
	}
	return number
}

// stamp is the time as the API stores it, so that a status equals itself once read back.
func (v *view) stamp() metav1.Time { return stamp(v.now) }

func stamp(now time.Time) metav1.Time { return metav1.NewTime(now.Truncate(time.Second)) }

func templateHashes(ro *v1alpha1.Rollout) identity.Hashes {
	return identity.OfTemplate(&ro.Spec.Template, ro.Status.CollisionCount)
}

func replicaSetName(ro *v1alpha1.Rollout, hash string) string { return ro.Name + "-" + hash }
