package controller

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const (
	rolloutKind    = "Rollout"
	replicaSetKind = "ReplicaSet"
	runKind        = "AnalysisRun"
	experimentKind = "Experiment"
)

const (
	rolloutIndex = "rollout" // Other objects, by the key of the Rollout in charge.
	orphanIndex  = "orphan"  // ReplicaSets without a controller, by namespace.
	serviceIndex = "service" // Rollouts, by the key of each Service that they name.
	budgetIndex  = "budget"  // Rollouts that have spec.disruptionBudget, by namespace.
)

func rolloutIndexers() cache.Indexers {
	return cache.Indexers{
		cache.NamespaceIndex: cache.MetaNamespaceIndexFunc,
		serviceIndex: indexBy(func(ro *lenientRollout) (keys []string) {
			for _, name := range rollout.ServiceNames(&ro.Rollout) {
				keys = append(keys, types.NamespacedName{Namespace: ro.Namespace, Name: name}.String())
			}
			return keys
		}),
		budgetIndex: indexBy(func(ro *lenientRollout) []string {
			if ro.Spec.DisruptionBudget != nil {
				return []string{ro.Namespace}
			}
			return nil
		}),
		routingIndex:  indexBy(routingKeys),
		workloadIndex: indexBy(workloadKeys),
		templateIndex: indexBy(func(ro *lenientRollout) []string { return templateKeys(ro, rollout.TemplateRefs(&ro.Rollout)) }),
	}
}

func replicaSetIndexers() cache.Indexers {
	return cache.Indexers{
		rolloutIndex:    indexBy(ownerKeys),
		experimentIndex: indexBy(experimentKeys),
		orphanIndex: indexBy(func(rs *appsv1.ReplicaSet) []string {
			if isOrphan(rs) {
				return []string{rs.Namespace}
			}
			return nil
		}),
	}
}

func serviceIndexers() cache.Indexers {
	return cache.Indexers{rolloutIndex: indexBy(managerKeys), experimentIndex: indexBy(experimentKeys)}
}

func ownerKeys(object metav1.Object) []string {
	if key, owned := ownerOf(object); owned {
		return []string{key.String()}
	}
	return nil
}

func managerKeys(object metav1.Object) []string {
	if key, managed := managerOf(object); managed {
		return []string{key.String()}
	}
	return nil
}

func indexBy[T metav1.Object](values func(T) []string) cache.IndexFunc {
	return func(object any) ([]string, error) { return values(object.(T)), nil }
}

// sources wake each Rollout whose Snapshot holds an object that has changed. What the caches hold when
// they connect is left to the first sweep.
func (c *caches) sources() []source.Source {
	news := []predicate.Predicate{predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}}
	return []source.Source{
		&source.Informer{Informer: c.rollouts, Predicates: news, Handler: &handler.EnqueueRequestForObject{}},
		&source.Informer{Informer: c.replicaSets, Predicates: news, Handler: handler.EnqueueRequestsFromMapFunc(c.wokenByReplicaSet)},
		&source.Informer{Informer: c.services, Predicates: news, Handler: handler.EnqueueRequestsFromMapFunc(c.wokenByService)},
		&source.Informer{Informer: c.budgets, Predicates: news, Handler: handler.EnqueueRequestsFromMapFunc(c.wokenByBudget)},
	}
}

func (c *caches) wokenByReplicaSet(_ context.Context, rs client.Object) (requests []reconcile.Request) {
	if isOrphan(rs) {
		for _, ro := range byIndex[*lenientRollout](c.rollouts, cache.NamespaceIndex, rs.GetNamespace()) {
			if selectorOf(&ro.Rollout).Matches(labels.Set(rs.GetLabels())) {
				requests = append(requests, reconcile.Request{NamespacedName: keyOf(ro)})
			}
		}
	} else if key, owned := ownerOf(rs); owned {
		if _, ours := c.rollout(key); ours {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
	}
	return requests
}

func (c *caches) wokenByService(_ context.Context, service client.Object) (requests []reconcile.Request) {
	for _, ro := range byIndex[*lenientRollout](c.rollouts, serviceIndex, keyOf(service).String()) {
		requests = append(requests, reconcile.Request{NamespacedName: keyOf(ro)})
	}
	// Also when the cache has no such Rollout: the Service may need releasing.
	if key, managed := managerOf(service); managed {
		requests = append(requests, reconcile.Request{NamespacedName: key})
	}
	return requests
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func isOrphan(rs metav1.Object) bool { return metav1.GetControllerOfNoCopy(rs) == nil }

func ownerOf(object metav1.Object) (types.NamespacedName, bool) {
	return controllerOf(object, rolloutKind)
}

func controllerOf(object metav1.Object, kind string) (types.NamespacedName, bool) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || owner.Kind != kind || !strings.HasPrefix(owner.APIVersion, v1alpha1.GroupVersion.Group+"/") {
		return types.NamespacedName{}, false
	}
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: owner.Name}, true
}

func managerOf(object metav1.Object) (types.NamespacedName, bool) {
	name := object.GetAnnotations()[v1alpha1.ManagedByAnnotation]
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: name}, isName(name)
}

// isName reports whether an object could be called this. client-go refuses to ask for some that could not.
func isName(name string) bool { return name != "" && len(validation.IsDNS1123Subdomain(name)) == 0 }

// selectorOf selects nothing if the Rollout's selector is missing, empty or malformed.
func selectorOf(ro *v1alpha1.Rollout) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(ro.Spec.Selector)
	if err != nil || selector.Empty() {
		return labels.Nothing()
	}
	return selector
}
