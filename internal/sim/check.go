package sim

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// Violation is a broken guarantee.
type Violation struct {
	Guarantee, Detail string
}

func (v *Violation) Error() string { return v.Guarantee + " is broken: " + v.Detail }

// checker judges each write against the true pods, with arithmetic of its own.
//
// A pass answers for the world as it was when the pass began, however old its cache. What happens after
// that, and a pod failure that its ReplicaSet had not yet reported, no controller could know of.
type checker struct {
	err error
	// aborted is the hash of the revision that a user's abort still holds down.
	aborted string
	// unseenRelease means that the status is not yet about the spec's template.
	unseenRelease bool
	// approved holds the hashes that a user has promoted, or that have been stable.
	approved []string
	losses   []loss
	extremes Extremes
	evidence evidence

	pass passStart
}

// loss is a pod that the world took away.
type loss struct {
	pod      *pod
	reported bool
}

// passStart is the truth at the start of a pass.
type passStart struct {
	limits
	world state
	spec  *v1alpha1.RolloutSpec
	// open are the gates that the evidence opens, and full is a person's full promotion.
	open []gate
	full bool
	// status follows the pass's own write, and no user's.
	status      *v1alpha1.RolloutStatus
	aborted     string
	approved    bool
	live        map[string]int
	terminating int
	// wasOpen means that a lane selected every pod, so that no share was known. disturbed means that a
	// route or a Service has been reverted since.
	wasOpen, disturbed bool
}

type limits struct {
	replicas, ceiling, floor int
	capped, waitForExit      bool
	maxWeight, minPods       int
}

func limitsOf(spec *v1alpha1.RolloutSpec) limits {
	replicas := int(ptr.Deref(spec.Replicas, 1))
	scaled := func(v *intstr.IntOrString, roundUp bool) int {
		value := ptr.Deref(v, intstr.FromString("25%"))
		if value.Type == intstr.String {
			value.StrVal = strings.TrimSuffix(value.StrVal, "%") + "%"
		}
		n, _ := intstr.GetScaledValueFromIntOrPercent(&value, replicas, roundUp)
		return max(n, 0)
	}
	canary := ptr.Deref(spec.Strategy.Canary, v1alpha1.CanaryStrategy{})
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		canary.MaxUnavailable = blueGreen.MaxUnavailable
	}
	surge, unavailable := scaled(canary.MaxSurge, true), scaled(canary.MaxUnavailable, false)
	if surge+unavailable == 0 {
		unavailable = 1
	}
	l := limits{replicas: replicas, ceiling: replicas + surge, floor: replicas - unavailable, maxWeight: router.MaxWeight(&canary)}
	l.capped = spec.Strategy.Canary != nil && (canary.TrafficRouting == nil || canary.EnforceMaxSurge)
	l.waitForExit = spec.PodReplacementPolicy == v1alpha1.TerminationComplete
	if canary.TrafficRouting != nil {
		l.minPods = int(ptr.Deref(canary.MinPodsPerReplicaSet, 0))
	}
	return l
}

func (k *checker) fail(c *Cluster, guarantee, detail string) {
	if k.err == nil {
		k.err = &Violation{guarantee, fmt.Sprintf("%s (at %s)", detail, c.now.Format("15:04:05.0"))}
	}
}

func (k *checker) beginPass(c *Cluster) {
	k.losses = slices.DeleteFunc(k.losses, func(l loss) bool { return l.reported })
	ro := c.stored.rollout
	k.pass = passStart{limits: limitsOf(&ro.Spec), spec: &ro.Spec, aborted: k.aborted, live: map[string]int{}}
	k.pass.world, k.pass.open, k.pass.full = c.stored, k.evidence.attempt.open(), k.evidence.full
	k.follow(c, &ro.Status)
	k.pass.disturbed = c.unseenRevert()
	k.pass.wasOpen = slices.ContainsFunc(c.stored.services, func(s *corev1.Service) bool {
		lanes := laneServices(&ro.Spec)
		return slices.Contains(lanes[:], s.Name) && s.Spec.Selector[v1alpha1.HashLabel] == ""
	}) || slices.ContainsFunc(c.stored.routes, func(r *route) bool { return r.Subsets != nil && slices.Contains(r.Subsets[:], "") }) ||
		(c.plugins.router.hashes != nil && c.proxy.ordered == nil) // A plugin has no hashes until its first orders.
	for _, p := range c.pods {
		switch {
		case !p.terminating():
			k.pass.live[p.owner]++
		case !p.experimental:
			k.pass.terminating++
		}
	}
}

func (k *checker) follow(c *Cluster, status *v1alpha1.RolloutStatus) {
	if !slices.Contains(k.approved, status.StableRS) {
		k.approved = append(k.approved, status.StableRS)
	}
	// The way back needs no approval within the rollback window, or while the pods are still kept.
	current, stable := c.stored.replicaSet(status.CurrentPodHash), c.stored.replicaSet(status.StableRS)
	rollback := slices.Index(c.stored.replicaSets, current) < slices.Index(c.stored.replicaSets, stable) &&
		(k.pass.spec.RollbackWindow != nil || current.Annotations[v1alpha1.ScaleDownDeadlineAnnotation] != "")
	k.pass.status, k.pass.approved = status, rollback || slices.Contains(k.approved, status.CurrentPodHash)
}

func (k *checker) approve(c *Cluster) {
	k.approved = append(k.approved, c.stored.rollout.Status.CurrentPodHash)
}

func (k *checker) noteLoss(p *pod) { k.losses = append(k.losses, loss{pod: p}) }

func (k *checker) ownLosses() (n int) {
	for _, l := range k.losses {
		n += int(one(!l.pod.experimental))
	}
	return n
}

// noteRevert is a sync from Git, which may take traffic away.
func (k *checker) noteRevert() { k.pass.disturbed, k.evidence.attempt.served = true, 0 }

func (k *checker) lossesReported(owner string) {
	for i := range k.losses {
		k.losses[i].reported = k.losses[i].reported || k.losses[i].pod.owner == owner
	}
}

func (k *checker) newRelease() { k.aborted, k.unseenRelease = "", true }

// noteAbort leaves out an abort that races with a new template: nothing stored says which came first.
func (k *checker) noteAbort(c *Cluster) {
	s := &c.stored.rollout.Status
	overruled := s.PromoteFull && s.AbortedAt != nil
	if !k.unseenRelease && !overruled && s.CurrentPodHash != s.StableRS {
		k.aborted = s.CurrentPodHash
	}
}

// beforeWrite looks at the world before a write, and returns the checks to run if it succeeds.
func (k *checker) beforeWrite(c *Cluster, action rollout.Action) func() {
	before, footprint, kept := c.stored, k.footprint(c), c.keptPods()
	return func() {
		what := describeWrite(action)
		if after := k.footprint(c); k.pass.capped && after > footprint && after > k.pass.ceiling {
			k.fail(c, "G1", fmt.Sprintf("%s makes %d pods, and the ceiling is %d", what, after, k.pass.ceiling))
		}
		k.checkAvailability(c, action, kept, what)
		k.checkTraffic(c, action, before, kept, what)
		k.checkExperimentsCovered(c, before, what)
		k.checkExperimentsKept(c, before, what)
		k.checkWorkload(c, before, what)
		k.checkAbort(c, before, what)
		k.checkEvidence(c, action, before, what)
		if changesNothing(action) {
			k.fail(c, "G9", what+" changes nothing")
		}
		if s := &c.stored.rollout.Status; action.Verb == rollout.UpdateStatus {
			k.follow(c, s)
			k.unseenRelease = k.unseenRelease && (!c.stored.observed() || isHalted(s))
			if problem := contradiction(c.stored.rollout); problem != "" {
				k.fail(c, "The status", problem)
			}
		}
	}
}

func describeWrite(action rollout.Action) string {
	return string(action.Verb) + " " + action.Object.GetName() + " (" + action.Why + ")"
}

func changesNothing(action rollout.Action) bool {
	if before, ok := action.Before.(*v1alpha1.Rollout); ok && action.Verb == rollout.UpdateStatus {
		return equal.Semantic(&before.Status, &action.Object.(*v1alpha1.Rollout).Status)
	}
	return action.Before != nil && equal.Semantic(action.Before, action.Object)
}

// footprint counts pods as G1 does.
func (k *checker) footprint(c *Cluster) int {
	total := 0
	for _, rs := range c.stored.replicaSets {
		total += max(int(*rs.Spec.Replicas), k.pass.live[rs.Name])
	}
	if k.pass.waitForExit {
		total += k.pass.terminating
	}
	return total
}

// keptPods are the available pods that no ReplicaSet is about to remove.
func (c *Cluster) keptPods() []*pod {
	kept := make([]*pod, 0, len(c.pods))
	for _, rs := range c.stored.replicaSets {
		live := c.appendLivePods(make([]*pod, 0, 16), rs.Name)
		doomed := surplus(live, int(*rs.Spec.Replicas))
		for _, p := range live {
			if c.availableIn(rs, p) && !slices.Contains(doomed, p) {
				kept = append(kept, p)
			}
		}
	}
	return kept
}

func (k *checker) checkAvailability(c *Cluster, action rollout.Action, before []*pod, what string) {
	after := c.keptPods()
	// Removing a pod that was not known to be available is always allowed.
	costly := slices.ContainsFunc(before, func(p *pod) bool {
		return p.reportedAvailable && !slices.Contains(after, p) && !slices.ContainsFunc(k.losses, func(l loss) bool { return l.pod == p })
	})
	floor := k.pass.floor
	if _, eviction := action.Object.(*corev1.Pod); eviction || strings.Contains(action.Why, "once it has exited") {
		floor = min(floor, k.pass.replicas-1)
	}
	if costly && len(after) < len(before) && len(after)+k.ownLosses() < floor {
		k.fail(c, "G2", fmt.Sprintf("%s leaves %d available pods, and the floor is %d", what, len(after), floor))
	}
}

func (k *checker) checkAbort(c *Cluster, before state, what string) {
	if k.pass.aborted == "" {
		return
	}
	if *c.stored.replicaSet(k.pass.aborted).Spec.Replicas > *before.replicaSet(k.pass.aborted).Spec.Replicas {
		k.fail(c, "G5", what+" grows the aborted revision")
	}
	if s := &c.stored.rollout.Status; k.aborted != "" && (!s.Abort || s.StableRS == k.aborted) {
		k.fail(c, "G5", what+" loses the abort")
	}
}
