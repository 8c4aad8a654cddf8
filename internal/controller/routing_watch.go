package controller

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/istio"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// watchRetry is how often a kind that cannot be watched is tried again, while a Rollout names it.
const watchRetry = 2 * time.Second

// kindIn is a kind of routing object in one namespace, or in all.
type kindIn struct {
	kind      *router.Kind
	namespace string
}

func (k kindIn) String() string { return k.kind.Name + "." + k.kind.Group + "/" + k.namespace }

// routingWatches caches each kind of routing object from when it is first needed, for as long as the
// cluster serves it. Nothing waits for one: a Rollout whose kind is not cached is read live.
type routingWatches struct {
	api      *api
	apis     RouterAPIs
	scope    scope
	rollouts cache.SharedIndexInformer
	bell     *bell

	mu sync.Mutex
	// started has every kind that has a goroutine, and filled those whose cache is usable.
	started map[kindIn]bool
	filled  map[kindIn]filledCache
}

type filledCache struct {
	cache.SharedIndexInformer
	resource schema.GroupVersionResource
}

// start follows the Rollouts, on a standby too, to learn which kinds to watch.
func (w *routingWatches) start(ctx context.Context, running *sync.WaitGroup) error {
	notice := func(object any) {
		for _, q := range registry.Queries(&object.(*lenientRollout).Rollout) {
			if isAskable(q) {
				w.ensure(ctx, running, w.covering(q.Kind, q.Namespace))
			}
		}
	}
	_, err := w.rollouts.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: notice, UpdateFunc: func(_, object any) { notice(object) }})
	running.Go(func() { w.findAbandoned(ctx, running, istio.DestinationRule) })
	running.Go(func() { w.findAbandoned(ctx, running, router.Ingress) })
	return err
}

// covering names the watch that has a namespace's objects. With --namespaced, another namespace that a
// Rollout names gets a watch of its own, so that a Role there is enough.
func (w *routingWatches) covering(kind *router.Kind, namespace string) kindIn {
	if w.scope.namespace == metav1.NamespaceAll {
		namespace = metav1.NamespaceAll
	}
	return kindIn{kind, namespace}
}

func (w *routingWatches) cacheOf(kind *router.Kind, namespace string) (filledCache, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	filled, ok := w.filled[w.covering(kind, namespace)]
	return filled, ok
}

// resources puts the one that is being watched first.
func (w *routingWatches) resources(q router.Query) []schema.GroupVersionResource {
	resources := w.apis.resources(q.Kind)
	if filled, ok := w.cacheOf(q.Kind, q.Namespace); ok && filled.resource != resources[0] {
		return append([]schema.GroupVersionResource{filled.resource}, resources...)
	}
	return resources
}

func (w *routingWatches) ensure(ctx context.Context, running *sync.WaitGroup, key kindIn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started[key] {
		return
	}
	w.started[key] = true
	running.Go(func() {
		for {
			for _, resource := range w.apis.resources(key.kind) {
				if err := w.follow(ctx, key, resource); !apierrors.IsNotFound(err) {
					break
				}
			}
			if !delay.Passed(ctx, watchRetry) || w.giveUp(key) {
				return
			}
		}
	})
}

// giveUp holds the lock while it looks, so that a Rollout that it misses starts the watch anew.
func (w *routingWatches) giveUp(key kindIn) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.users(key)) == 0 {
		delete(w.started, key)
	}
	return !w.started[key]
}

// follow keeps a cache until ctx ends or the resource is found to be missing or forbidden, and returns which.
func (w *routingWatches) follow(ctx context.Context, key kindIn, resource schema.GroupVersionResource) error {
	client := w.api.watches.dynamic.Resource(resource).Namespace(key.namespace)
	source := &cache.ListWatch{
		ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) { return client.Watch(ctx, o) },
	}
	informer := cache.NewSharedIndexInformerWithOptions(source, &unstructured.Unstructured{},
		cache.SharedIndexInformerOptions{Indexers: routingIndexers(), ObjectDescription: resource.String()})
	return whileServed(ctx, informer, w.waker(key.kind), func(usable bool) {
		w.mu.Lock()
		if usable {
			w.filled[key] = filledCache{informer, resource}
		} else {
			delete(w.filled, key)
		}
		w.mu.Unlock()
		w.wakeAll(key, informer)
	})
}
