package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const (
	// crowd is the number of Rollouts in a namespace above which their ReplicaSets are read by name. A list
	// costs the API server a look at every ReplicaSet of the namespace, whatever its selector.
	crowd        = 10
	rollCallPage = 500
)

// rollCall finds out whether the cache has heard of every ReplicaSet from before a term. Later ones are
// this replica's own work. A watch cannot tell, since it is as silent when it is stuck as when nothing
// happens, so each crowded namespace is listed once.
type rollCall struct {
	api    *api
	caches *caches
	// version is that of the first list. A watch that has come as far makes all the others needless.
	version atomic.Pointer[string]

	mu sync.Mutex
	// rolls has the namespaces that are crowded, or have been in this term.
	rolls map[string]*roll
}

type roll struct {
	mu     sync.Mutex
	called bool
	// absent are the ReplicaSets that were listed and that the cache does not have.
	absent []types.NamespacedName
}

// rollCallOf begins the term's roll call in the background, so that a command seldom has to wait for it.
func (r *reconciler) rollCallOf(ctx context.Context, term *shard.Term) *rollCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if call := r.rollCalls[term]; call != nil {
		return call
	}
	if r.rollCalls == nil {
		r.rollCalls = map[*shard.Term]*rollCall{}
	}
	call := &rollCall{api: r.api, caches: r.caches, rolls: map[string]*roll{}}
	r.rollCalls[term] = call
	// The context keeps the term's fence, which ends these requests with it.
	ctx = context.WithoutCancel(ctx)
	r.callingRolls.Add(1)
	go func() {
		for _, namespace := range r.caches.rollouts.GetIndexer().ListIndexFuncValues(cache.NamespaceIndex) {
			if _, err := call.take(ctx, namespace); err != nil {
				break // The passes that need the rest will ask, and report the error.
			}
		}
		r.callingRolls.Add(-1)
		<-term.Stopping()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.rollCalls, term)
	}()
	return call
}

// take reports whether the namespace is crowded and the cache knows the names of all its ReplicaSets.
func (c *rollCall) take(ctx context.Context, namespace string) (present bool, _ error) {
	roll := c.rollOf(namespace)
	if roll == nil {
		return false, nil
	}
	roll.mu.Lock()
	defer roll.mu.Unlock()
	options := metav1.ListOptions{LabelSelector: v1alpha1.HashLabel, Limit: rollCallPage}
	for !c.caughtUp() {
		if roll.called {
			roll.absent = slices.DeleteFunc(roll.absent, c.isCached)
			return len(roll.absent) == 0, nil
		}
		page, err := c.api.metadata.Resource(replicaSetResource).Namespace(namespace).List(ctx, options)
		if err != nil {
			roll.absent = nil
			return false, fmt.Errorf("list ReplicaSets: %w", err)
		}
		c.version.CompareAndSwap(nil, new(page.ResourceVersion))
		for i := range page.Items {
			if key := keyOf(&page.Items[i]); !c.isCached(key) {
				roll.absent = append(roll.absent, key)
			}
		}
		roll.called, options.Continue = page.Continue == "", page.Continue
	}
	return true, nil
}

// rollOf returns nil for a namespace that is not crowded.
func (c *rollCall) rollOf(namespace string) *roll {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rolls[namespace] == nil && len(byIndex[metav1.Object](c.caches.rollouts, cache.NamespaceIndex, namespace)) > crowd {
		c.rolls[namespace] = &roll{}
	}
	return c.rolls[namespace]
}

func (c *rollCall) caughtUp() bool {
	version := c.version.Load()
	return version != nil && *version != "" && reached(c.caches.position().replicaSets, *version)
}

func (c *rollCall) isCached(key types.NamespacedName) bool {
	_, found := byKey[metav1.Object](c.caches.replicaSets, key)
	return found
}
