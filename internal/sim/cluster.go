// Package sim is a cluster in memory for one Rollout. It plays the API server, the ReplicaSet controller,
// the pods, the routers, the metric providers and the user against the decisions of packages rollout,
// analysis and experiment in virtual time, and checks the guarantees at every write.
//
// Each actor takes one step at a time, so that a test can put them in any order; Run plays them fairly.
// Stored objects are never changed in place, which makes an old state as cheap to keep as a new one.
package sim

import (
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// Options set how the world behaves.
type Options struct {
	// PodStart is the time from a pod's creation until it is ready, and PodStop from its deletion until it is gone.
	PodStart, PodStop time.Duration
	// RouterLag is the time from a change to a route or a Service until traffic follows it. A router that
	// confirms changes takes ConfirmLag to do so first.
	RouterLag, ConfirmLag time.Duration
	// Unchecked leaves out the checks of the controller's writes, and Extremes. They take time that grows
	// with the square of the pods.
	Unchecked bool
	// FreshIsLive decides once, as on a live read, where the cache has everything. Deciding on that cache first
	// gives either the same plan or a request for the read, so only time is saved.
	FreshIsLive bool
	// OnWrite, if set, is told of each write of the controller's that succeeds.
	OnWrite func(rollout.Action)
	// OnRun, if set, is told of each change to an AnalysisRun's status.
	OnRun func(before, after *v1alpha1.AnalysisRun)
	// OnCall, if set, is told what the plugins do.
	OnCall func(string)
	// Decide, DecideRun and DecideExperiment stand in for the real decisions, to show that the checks notice a faulty one.
	Decide           func(rollout.Snapshot, time.Time) rollout.Plan
	DecideRun        func(*v1alpha1.AnalysisRun, []analysis.Outcome, time.Time) analysis.Plan
	DecideExperiment func(experiment.Snapshot, time.Time) rollout.Plan
}

// Cluster is the simulated world. It is not safe for concurrent use.
type Cluster struct {
	options Options
	now     time.Time
	// serial numbers resource versions, UIDs and pods.
	serial int
	// changedAt is when an object or a pod last changed.
	changedAt time.Time

	stored state
	pods   []*pod
	// lastWorkload is the stored Deployment, or the one that was deleted.
	lastWorkload *appsv1.Deployment
	// podNumbers counts the pods that each ReplicaSet has created.
	podNumbers map[string]int
	// broken holds the images whose pods are never ready.
	broken map[string]bool
	// evictionsRefused stands for a disruption budget with nothing to spare.
	evictionsRefused bool
	// admission, if set, is the API server's objection to every new ReplicaSet.
	admission *rollout.Admission
	// answers are the providers', by image. judgements saves compiling a condition again.
	answers    map[string]Answer
	judgements map[question]judgement

	plugins    plugins
	proxy      proxy
	controller controller
	checker    checker
}

// state is the objects that the controller watches, at one moment.
type state struct {
	rollout     *v1alpha1.Rollout
	replicaSets []*appsv1.ReplicaSet
	services    []*corev1.Service
	routes      []*route
	budgets     []*policyv1.PodDisruptionBudget
	workload    *appsv1.Deployment

	templates   analysis.Templates
	runs        []*v1alpha1.AnalysisRun
	experiments []*v1alpha1.Experiment
	// What Experiments own is kept apart, since G1 and G2 do not count it.
	experimentSets     []*appsv1.ReplicaSet
	experimentServices []*corev1.Service
}

func (s *state) allSets() []*appsv1.ReplicaSet {
	if len(s.experimentSets) == 0 {
		return s.replicaSets
	}
	return slices.Concat(s.replicaSets, s.experimentSets)
}

func (s *state) setNamed(name string) (*appsv1.ReplicaSet, bool) {
	if rs, ok := named(s.replicaSets, name); ok {
		return rs, true
	}
	return named(s.experimentSets, name)
}

// New returns an empty cluster.
func New(options Options) *Cluster {
	if options.Decide == nil {
		options.Decide = rollout.Decide
	}
	if options.DecideRun == nil {
		options.DecideRun = analysis.Decide
	}
	if options.DecideExperiment == nil {
		options.DecideExperiment = experiment.Decide
	}
	start := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	c := &Cluster{
		options: options, now: start, changedAt: start, podNumbers: map[string]int{}, broken: map[string]bool{},
		answers: map[string]Answer{}, judgements: map[question]judgement{},
	}
	c.checker.evidence = evidence{runs: map[types.UID]*runRecord{}, experiments: map[types.UID]*experimentRecord{}, attempt: newAttempt()}
	c.crash()
	return c
}

// Now is the virtual time.
func (c *Cluster) Now() time.Time { return c.now }

// Rollout is the stored Rollout, or nil. It must not be changed.
func (c *Cluster) Rollout() *v1alpha1.Rollout { return c.stored.rollout }

// ReplicaSets are the Rollout's stored ReplicaSets, oldest first. They must not be changed.
func (c *Cluster) ReplicaSets() []*appsv1.ReplicaSet { return c.stored.replicaSets }

// Waiting is what the controller's last decision was waiting for.
func (c *Cluster) Waiting() string { return c.controller.waiting }

// version gives a new or changed object the metadata that an API server would.
func (c *Cluster) version(object metav1.Object) {
	c.serial++
	c.changedAt = c.now
	object.SetResourceVersion(strconv.Itoa(c.serial))
	if object.GetUID() == "" {
		object.SetUID(types.UID("uid-" + strconv.Itoa(c.serial)))
		object.SetCreationTimestamp(c.stamp())
		object.SetGeneration(1)
	}
}

func (c *Cluster) stamp() metav1.Time { return metav1.NewTime(c.now.Truncate(time.Second)) }

// publish makes next the stored state and tells the controller's watches.
func (c *Cluster) publish(next state) {
	c.stored, c.changedAt = next, c.now
	c.controller.undelivered = append(c.controller.undelivered, next)
}

func (c *Cluster) putRollout(ro *v1alpha1.Rollout) {
	c.version(ro)
	next := c.stored
	next.rollout = ro
	c.publish(next)
}

func (c *Cluster) putReplicaSet(rs *appsv1.ReplicaSet) {
	c.version(rs)
	next := c.stored
	if ofExperiment(rs) {
		next.experimentSets = replaced(next.experimentSets, rs)
	} else {
		next.replicaSets = replaced(next.replicaSets, rs)
	}
	c.publish(next)
}

func (c *Cluster) putService(service *corev1.Service) {
	c.version(service)
	next := c.stored
	if ofExperiment(service) {
		next.experimentServices = replaced(next.experimentServices, service)
		c.publish(next)
		return
	}
	next.services = replaced(next.services, service)
	c.publish(next)
	c.notifyProxy(service)
}

func (c *Cluster) putRoute(r *route) {
	if stored, ok := named(c.stored.routes, r.Name); ok {
		r.UID, r.Generation, r.Confirmed = stored.UID, stored.Generation+1, stored.Confirmed
	}
	c.storeRoute(r)
	c.notifyProxy(r)
}

func (c *Cluster) storeRoute(r *route) {
	c.version(r)
	next := c.stored
	next.routes = replaced(next.routes, r)
	c.publish(next)
}

func (c *Cluster) deleteReplicaSet(name string) {
	next := c.stored
	next.replicaSets, next.experimentSets = without(next.replicaSets, name), without(next.experimentSets, name)
	c.publish(next)
	for _, p := range c.livePods(name) {
		c.terminate(p)
	}
}

func named[T metav1.Object](objects []T, name string) (object T, ok bool) {
	if i := slices.IndexFunc(objects, func(o T) bool { return o.GetName() == name }); i >= 0 {
		return objects[i], true
	}
	return object, false
}

func replaced[T metav1.Object](objects []T, object T) []T {
	objects = slices.Clone(objects)
	if i := slices.IndexFunc(objects, func(o T) bool { return o.GetName() == object.GetName() }); i >= 0 {
		objects[i] = object
		return objects
	}
	return append(objects, object)
}

func without[T metav1.Object](objects []T, name string) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(o T) bool { return o.GetName() == name })
}
