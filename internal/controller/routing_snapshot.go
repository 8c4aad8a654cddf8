package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// routingPoll is how often a Rollout is looked at while no watch would tell of a change to its routers.
const routingPoll = 10 * time.Second

// routing is what was read for a Snapshot's Routers.
type routing struct {
	objects []*unstructured.Unstructured
	// at is how far each cache had come before it was read.
	at map[kindIn]string
	// blind means that a kind had no cache, or that the API server would not show it.
	blind bool
}

// addCached sets the Snapshot's Routers from the caches. They mean nothing if the result is blind.
func (w *routingWatches) addCached(s *rollout.Snapshot) (r routing) {
	s.Routers, s.RouterError = registry.Open(s.Rollout, func(q router.Query) ([]*unstructured.Unstructured, error) {
		filled, ok := w.cacheOf(q.Kind, q.Namespace)
		if !ok {
			r.blind = r.blind || isAskable(q)
			return nil, nil
		}
		if r.at == nil {
			r.at = map[kindIn]string{}
		}
		if key := (kindIn{q.Kind, q.Namespace}); r.at[key] == "" {
			r.at[key] = filled.GetStore().LastStoreSyncResourceVersion()
		}
		found := filled.find(q)
		r.objects = append(r.objects, found...)
		return found, nil
	})
	return r
}

func (c filledCache) find(q router.Query) []*unstructured.Unstructured {
	if q.Selector == nil {
		if object, found := byKey[*unstructured.Unstructured](c, types.NamespacedName{Namespace: q.Namespace, Name: q.Name}); found {
			return []*unstructured.Unstructured{object}
		}
		return nil
	}
	found := slices.DeleteFunc(byIndex[*unstructured.Unstructured](c, cache.NamespaceIndex, q.Namespace),
		func(object *unstructured.Unstructured) bool { return !picks(q, object) })
	slices.SortFunc(found, byName)
	return found
}

// addLive sets the Snapshot's Routers from the API server. An error that may pass is returned, and is
// no verdict on the Rollout.
func (w *routingWatches) addLive(ctx context.Context, s *rollout.Snapshot) (r routing, failure error) {
	s.Routers, s.RouterError = registry.Open(s.Rollout, func(q router.Query) ([]*unstructured.Unstructured, error) {
		found, err := w.api.findRouting(ctx, w.resources(q), q)
		if _, lasting := errors.AsType[unreadable](err); lasting {
			r.blind = true
		} else if err != nil {
			failure = err
		}
		r.objects = append(r.objects, found...)
		return found, err
	})
	return r, failure
}

// watchesAll reports whether every kind that the Rollout names is cached.
func (w *routingWatches) watchesAll(ro *v1alpha1.Rollout) bool {
	return !slices.ContainsFunc(registry.Queries(ro), func(q router.Query) bool {
		_, cached := w.cacheOf(q.Kind, q.Namespace)
		return !cached && isAskable(q)
	})
}
