package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const syncPollInterval = 10 * time.Millisecond

// caches are fed by watches and by nothing else. Their objects are shared: never change one.
type caches struct {
	rollouts, replicaSets, services, budgets cache.SharedIndexInformer
	// These fill on demand, and readiness does not depend on them.
	routing   *routingWatches
	workloads *workloads

	// These three have the objects of every instance id: a Rollout that was moved to this one still
	// owns its earlier runs, and templates are shared.
	runs, experiments, templates cache.SharedIndexInformer
	// jobs has only the names and versions of the Jobs that runs have started.
	clusterTemplates, jobs *optionalWatch

	// needed are the caches that readiness depends on, and resources their kinds. The others stay empty.
	needed    []cache.SharedIndexInformer
	resources []schema.GroupVersionResource
	// analysisOnly means that Rollouts and Experiments are neither cached nor managed.
	analysisOnly bool
	wake         struct{ rollouts, runs, experiments bell }
}

func newCaches(api *api, scope scope, options Options) (*caches, error) {
	informer := func(client rest.Interface, resource, selector string, example runtime.Object, indexers cache.Indexers) cache.SharedIndexInformer {
		return cache.NewSharedIndexInformer(listWatch(client, resource, scope.namespace, selector, example), example, 0, indexers)
	}
	builtin := api.watches.builtin
	c := &caches{
		rollouts:     informer(api.watches.argo, rolloutResource.Resource, scope.instance.String(), &lenientRollout{}, rolloutIndexers()),
		replicaSets:  informer(builtin.AppsV1().RESTClient(), replicaSetResource.Resource, v1alpha1.HashLabel, &appsv1.ReplicaSet{}, replicaSetIndexers()),
		services:     informer(builtin.CoreV1().RESTClient(), serviceResource.Resource, "", &corev1.Service{}, serviceIndexers()),
		budgets:      informer(builtin.PolicyV1().RESTClient(), budgetResource.Resource, "", &policyv1.PodDisruptionBudget{}, budgetIndexers()),
		runs:         informer(api.watches.argo, runResource.Resource, "", &lenientRun{}, runIndexers()),
		experiments:  informer(api.watches.argo, experimentResource.Resource, "", &lenientExperiment{}, experimentIndexers()),
		templates:    informer(api.watches.argo, templateResource.Resource, "", &lenientTemplate{}, nil),
		analysisOnly: options.AnalysisOnly,
	}
	c.routing = &routingWatches{
		api: api, apis: options.RouterAPIs, scope: scope, rollouts: c.rollouts, bell: &c.wake.rollouts,
		started: map[kindIn]bool{}, filled: map[kindIn]filledCache{},
	}
	c.clusterTemplates, c.jobs = c.watchClusterTemplates(api), c.watchJobs(api, scope)
	c.workloads = c.watchWorkloads(api, scope)
	if !c.analysisOnly {
		c.needed = append(c.needed, c.rollouts, c.replicaSets, c.services, c.budgets, c.experiments)
		c.resources = append(c.resources, rolloutResource, replicaSetResource, serviceResource, budgetResource, experimentResource)
	}
	c.needed, c.resources = append(c.needed, c.runs, c.templates), append(c.resources, runResource, templateResource)
	var err error
	for _, informer := range c.needed {
		err = errors.Join(err, informer.SetTransform(trim))
	}
	return c, errors.Join(err, c.connectAnalysis())
}

func (c *caches) start(ctx context.Context, running *sync.WaitGroup) error {
	for _, informer := range c.needed {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	running.Go(func() { c.clusterTemplates.run(ctx) })
	running.Go(func() { c.jobs.run(ctx) })
	if c.analysisOnly {
		return nil
	}
	return errors.Join(c.routing.start(ctx, running), c.workloads.start(ctx, running))
}

func (c *caches) synced() bool {
	return !slices.ContainsFunc(c.needed, func(informer cache.SharedIndexInformer) bool { return !informer.HasSynced() })
}

func (c *caches) awaitSync(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, syncPollInterval, true, func(context.Context) (bool, error) { return c.synced(), nil })
}

// position is how far each watch has come. Take it before the objects that it is to vouch for.
func (c *caches) position() position {
	return position{
		rollouts:         c.rollouts.GetStore().LastStoreSyncResourceVersion(),
		replicaSets:      c.replicaSets.GetStore().LastStoreSyncResourceVersion(),
		services:         c.services.GetStore().LastStoreSyncResourceVersion(),
		budgets:          c.budgets.GetStore().LastStoreSyncResourceVersion(),
		runs:             c.runs.GetStore().LastStoreSyncResourceVersion(),
		experiments:      c.experiments.GetStore().LastStoreSyncResourceVersion(),
		templates:        c.templates.GetStore().LastStoreSyncResourceVersion(),
		clusterTemplates: c.clusterTemplates.position(),
	}
}

// snapshot leaves out the Routers and the templates. It returns false if the cache has no such Rollout.
func (c *caches) snapshot(key types.NamespacedName) (rollout.Snapshot, bool) {
	ro, found := c.rollout(key)
	if !found {
		return rollout.Snapshot{}, false
	}
	s := rollout.Snapshot{Rollout: &ro.Rollout, Undecodable: ro.undecodable, ReplicaSets: c.ownedReplicaSets(key), Budgets: c.budgetsOf(&ro.Rollout)}
	workload, _ := c.workloads.last(s.Rollout)
	s.TakeWorkload(workload)
	if orphans := byIndex[*appsv1.ReplicaSet](c.replicaSets, orphanIndex, key.Namespace); len(orphans) > 0 {
		selector := selectorOf(s.Rollout)
		for _, rs := range orphans {
			if selector.Matches(labels.Set(rs.Labels)) {
				s.ReplicaSets = append(s.ReplicaSets, rs)
			}
		}
	}
	runs, experiments := rollout.Named(s.Rollout)
	s.Runs = plainRuns(cachedFamily[*lenientRun](c.runs, rolloutIndex, s.Rollout, runs))
	s.Experiments = plainExperiments(cachedFamily[*lenientExperiment](c.experiments, rolloutIndex, s.Rollout, experiments))
	for _, ex := range s.Experiments {
		for _, rs := range byIndex[*appsv1.ReplicaSet](c.replicaSets, experimentIndex, keyOf(ex).String()) {
			if selectorOf(s.Rollout).Matches(labels.Set(rs.Labels)) {
				s.ReplicaSets = append(s.ReplicaSets, rs)
			}
		}
	}
	slices.SortFunc(s.ReplicaSets, byName)
	for _, name := range c.serviceNames(s.Rollout) {
		if service, found := byKey[*corev1.Service](c.services, types.NamespacedName{Namespace: key.Namespace, Name: name}); found {
			s.Services = append(s.Services, service)
		}
	}
	return s, true
}

func (c *caches) rollout(key types.NamespacedName) (*lenientRollout, bool) {
	return byKey[*lenientRollout](c.rollouts, key)
}

func (c *caches) ownedReplicaSets(key types.NamespacedName) []*appsv1.ReplicaSet {
	return byIndex[*appsv1.ReplicaSet](c.replicaSets, rolloutIndex, key.String())
}

// managedServices names the Services that are marked as managed by this Rollout, which may be gone.
func (c *caches) managedServices(key types.NamespacedName) []string {
	var names []string
	for _, service := range byIndex[*corev1.Service](c.services, rolloutIndex, key.String()) {
		names = append(names, service.Name)
	}
	return names
}

// serviceNames lists the Services that belong in the Rollout's Snapshot, each once.
func (c *caches) serviceNames(ro *v1alpha1.Rollout) []string {
	names := append(c.managedServices(keyOf(ro)), rollout.ServiceNames(ro)...)
	slices.Sort(names)
	return slices.Compact(names)
}

// byKey and byIndex drop the store's error, which only an index that was never added can cause.
func byKey[T metav1.Object](informer cache.SharedIndexInformer, key types.NamespacedName) (T, bool) {
	item, _, _ := informer.GetStore().GetByKey(key.String())
	object, found := item.(T)
	return object, found
}

func byIndex[T metav1.Object](informer cache.SharedIndexInformer, index, value string) []T {
	items, _ := informer.GetIndexer().ByIndex(index, value)
	objects := make([]T, len(items))
	for i, item := range items {
		objects[i] = item.(T)
	}
	return objects
}

func byName[T metav1.Object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }

// managerKeys are the keys of the Rollouts that some Service or routing object is marked as managed by.
func (c *caches) managerKeys() []string {
	keys := c.services.GetIndexer().ListIndexFuncValues(rolloutIndex)
	c.routing.mu.Lock()
	defer c.routing.mu.Unlock()
	for _, filled := range c.routing.filled {
		keys = append(keys, filled.GetIndexer().ListIndexFuncValues(rolloutIndex)...)
	}
	return keys
}
