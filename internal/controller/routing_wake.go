package controller

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// routingIndex has each Rollout under "kind/" and "kind/namespace" for the kinds that it names,
// "kind/namespace/name" for each object, and "kind/namespace/" for a selector.
const routingIndex = "routing"

func routingKeys(ro *lenientRollout) (keys []string) {
	for _, q := range registry.Queries(&ro.Rollout) {
		in := kindIn{q.Kind, q.Namespace}.String()
		keys = append(keys, kindIn{q.Kind, metav1.NamespaceAll}.String(), in, in+"/"+q.Name)
	}
	return keys
}

func routingIndexers() cache.Indexers {
	return cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc, rolloutIndex: indexBy(claimantKeys)}
}

// users are the Rollouts that name anything of this kind.
func (w *routingWatches) users(key kindIn) []*lenientRollout {
	return byIndex[*lenientRollout](w.rollouts, routingIndex, key.String())
}

// usersOf are the Rollouts that name or select the object.
func (w *routingWatches) usersOf(kind *router.Kind, object metav1.Object) []*lenientRollout {
	prefix := kindIn{kind, object.GetNamespace()}.String() + "/"
	selecting := slices.DeleteFunc(byIndex[*lenientRollout](w.rollouts, routingIndex, prefix), func(ro *lenientRollout) bool {
		return !slices.ContainsFunc(registry.Queries(&ro.Rollout), func(q router.Query) bool { return q.Kind == kind && picks(q, object) })
	})
	return append(selecting, byIndex[*lenientRollout](w.rollouts, routingIndex, prefix+object.GetName())...)
}

// wakeAll is for when a cache comes or goes.
func (w *routingWatches) wakeAll(key kindIn, informer cache.SharedIndexInformer) {
	for _, ro := range w.users(key) {
		w.bell.ringAt(keyOf(ro), routine)
	}
	for _, object := range informer.GetStore().List() {
		for _, manager := range claimants(object.(metav1.Object)) {
			w.bell.ringAt(manager, routine)
		}
	}
}

func (w *routingWatches) waker(kind *router.Kind) cache.ResourceEventHandler {
	changed := func(item any, p priority) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		object, ok := item.(*unstructured.Unstructured)
		if !ok {
			return
		}
		users := w.usersOf(kind, object)
		if kind.Mentions != nil {
			for _, q := range kind.Mentions(object) {
				users = append(users, w.usersOf(q.Kind, &metav1.ObjectMeta{Namespace: q.Namespace, Name: q.Name})...)
			}
		}
		for _, ro := range users {
			w.bell.ringAt(keyOf(ro), p)
		}
		for _, manager := range claimants(object) {
			w.bell.ringAt(manager, p)
		}
	}
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, initial bool) {
			if initial {
				changed(item, routine)
			} else {
				changed(item, urgent)
			}
		},
		UpdateFunc: func(before, after any) {
			p := priorityOfUpdate(before, after)
			changed(before, p) // It may have lost the label that a Rollout selected it by.
			changed(after, p)
		},
		DeleteFunc: func(item any) { changed(item, urgent) },
	}
}

// priorityOfUpdate is routine for an object that a new list has only repeated.
func priorityOfUpdate(before, after any) priority {
	if before.(metav1.Object).GetResourceVersion() == after.(metav1.Object).GetResourceVersion() {
		return routine
	}
	return urgent
}
