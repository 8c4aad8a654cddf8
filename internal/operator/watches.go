package operator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// monitorPoll is how often a cluster without ServiceMonitors is asked for them.
const monitorPoll = 5 * time.Second

var managerResource = v1alpha1.GroupVersion.WithResource("rolloutmanagers")

// watches caches RolloutManagers, and of every other kind only the objects with a known name or label.
type watches struct {
	*operator
	running sync.WaitGroup
	// changed has a value if anything may have changed since it was last read.
	changed chan struct{}

	managers, pods, otherOperators cache.SharedInformer
	managed, elections             []cache.SharedInformer
	// monitors is nil while the cluster does not serve ServiceMonitors.
	monitors atomic.Pointer[cache.SharedInformer]
	// askedForMonitors is set once that is known either way.
	askedForMonitors atomic.Bool
}

func (o *operator) watch(ctx context.Context) *watches {
	w := &watches{operator: o, changed: make(chan struct{}, 1)}
	start := func(kind string, resource schema.GroupVersionResource, filter metav1.ListOptions) cache.SharedInformer {
		informer := w.informer(kind, resource, filter)
		w.running.Go(func() { informer.RunWithContext(ctx) })
		return informer
	}
	pods := corev1.SchemeGroupVersion.WithResource("pods")
	w.managers = start("RolloutManager", managerResource, metav1.ListOptions{})
	w.pods = start("Pod", pods, metav1.ListOptions{LabelSelector: labels.FormatLabels(install.ControllerSelector())})
	w.otherOperators = start("Pod", pods, metav1.ListOptions{LabelSelector: upstreamPodLabel})
	for _, name := range []string{upstreamLease, install.OperatorName} {
		w.elections = append(w.elections, start("Lease", coordinationv1.SchemeGroupVersion.WithResource("leases"), named(name)))
	}
	for _, kind := range install.ManagedKinds() {
		for _, name := range kind.Names {
			if kind.Kind == "ServiceMonitor" {
				w.running.Go(func() { w.followMonitors(ctx, kind, named(name)) })
			} else {
				w.managed = append(w.managed, start(kind.Kind, kind.Resource, named(name)))
			}
		}
	}
	return w
}

// named is also what lets RBAC limit a list or a watch to one name.
func named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: "metadata.name=" + name}
}

func (w *watches) informer(kind string, resource schema.GroupVersionResource, filter metav1.ListOptions) cache.SharedInformer {
	narrow := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector, options.FieldSelector = filter.LabelSelector, filter.FieldSelector
		return options
	}
	informer := cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			if kind == "Secret" {
				return w.metadata.Resource(resource).List(ctx, narrow(options))
			}
			return w.objects.Resource(resource).List(ctx, narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if kind == "Secret" {
				return w.metadata.Resource(resource).Watch(ctx, narrow(options))
			}
			return w.objects.Resource(resource).Watch(ctx, narrow(options))
		},
	}, nil, 0)

	// Neither call can fail before the informer runs.
	_ = informer.SetTransform(func(object any) (any, error) { return decode(object, resource.GroupVersion().WithKind(kind)) })
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { w.notify() },
		DeleteFunc: func(any) { w.notify() },
		UpdateFunc: func(old, object any) {
			if isNews(old, object, w.Namespace) {
				w.notify()
			}
		},
	})
	return informer
}

// isNews is false of the updates that the operator in this namespace causes over and over.
func isNews(old, object any, namespace string) bool {
	switch object := object.(type) {
	case *coordinationv1.Lease:
		return object.Name != install.OperatorName || object.Namespace != namespace
	case *unstructured.Unstructured:
		if object.GetKind() != "RolloutManager" {
			return true
		}
		// An error's text can differ each time, and reporting it must not cut short the wait for the retry.
		before, beforeErr := decodeManager(old.(*unstructured.Unstructured))
		after, afterErr := decodeManager(object)
		return beforeErr != nil || afterErr != nil || before.UID != after.UID || before.Generation != after.Generation || !before.IsRetrying() || !after.IsRetrying()
	}
	return true
}

// decode gives Kubernetes' own kinds their Go types. Custom resources stay unstructured, so that one
// that cannot be decoded does not end the watch of all.
func decode(item any, kind schema.GroupVersionKind) (any, error) {
	object, ok := item.(install.Object)
	if !ok {
		return item, nil
	}
	object.SetManagedFields(nil)
	object.GetObjectKind().SetGroupVersionKind(kind)
	content, ok := object.(*unstructured.Unstructured)
	if !ok || !scheme.Scheme.Recognizes(kind) {
		return object, nil
	}
	typed, err := scheme.Scheme.New(kind)
	if err != nil {
		return nil, err
	}
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(content.Object, typed)
}

func (w *watches) notify() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// followMonitors watches ServiceMonitors whenever their CRD is installed.
func (w *watches) followMonitors(ctx context.Context, kind install.ManagedKind, filter metav1.ListOptions) {
	for ctx.Err() == nil {
		asking, cancel := context.WithTimeout(ctx, requestTimeout)
		_, err := w.metadata.Resource(kind.Resource).List(asking, filter)
		cancel()
		if err == nil {
			served, gone := context.WithCancel(ctx)
			informer := w.informer(kind.Kind, kind.Resource, filter)
			_ = informer.SetWatchErrorHandler(func(*cache.Reflector, error) { gone() })
			var running sync.WaitGroup
			running.Go(func() { informer.RunWithContext(served) })
			if cache.WaitForCacheSync(served.Done(), informer.HasSynced) {
				w.monitors.Store(&informer)
				w.notify()
			}
			w.askedForMonitors.Store(true)
			running.Wait()
			w.monitors.Store(nil)
		} else if !apierrors.IsNotFound(err) && ctx.Err() == nil {
			w.Logger.Warn("Cannot list ServiceMonitors", "err", err)
		}
		w.askedForMonitors.Store(true)
		delay.Passed(ctx, monitorPoll)
	}
}

func (w *watches) awaitSync(ctx context.Context) bool {
	synced := []cache.InformerSynced{w.managers.HasSynced, w.pods.HasSynced, w.otherOperators.HasSynced, w.askedForMonitors.Load}
	for _, informers := range [][]cache.SharedInformer{w.managed, w.elections} {
		for _, informer := range informers {
			synced = append(synced, informer.HasSynced)
		}
	}
	return cache.WaitForCacheSync(ctx.Done(), synced...)
}

func (w *watches) leases() []*coordinationv1.Lease {
	return cached[*coordinationv1.Lease](w.elections...)
}

func (w *watches) rivalPods() []*corev1.Pod { return cached[*corev1.Pod](w.otherOperators) }

func (w *watches) snapshot() (plan.Snapshot, error) {
	snapshot := plan.Snapshot{Objects: map[plan.Key]install.Object{}, Pods: cached[*corev1.Pod](w.pods)}
	objects := cached[install.Object](w.managed...)
	if monitors := w.monitors.Load(); monitors != nil {
		snapshot.ServiceMonitors, objects = true, append(objects, cached[install.Object](*monitors)...)
	}
	for _, object := range objects {
		snapshot.Objects[plan.KeyOf(object)] = object
	}
	for _, content := range cached[*unstructured.Unstructured](w.managers) {
		manager, err := decodeManager(content)
		if err != nil {
			return snapshot, fmt.Errorf("RolloutManager %s/%s: %w", content.GetNamespace(), content.GetName(), err)
		}
		snapshot.Managers = append(snapshot.Managers, manager)
	}
	return snapshot, nil
}

// decodeManager reads the spec a field at a time, to name the one that cannot be read.
func decodeManager(content *unstructured.Unstructured) (plan.Manager, error) {
	manager, read := plan.Manager{RolloutManager: &v1alpha1.RolloutManager{}}, quantity.FromUnstructured
	whole := maps.Clone(content.Object)
	spec, _ := whole["spec"].(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(spec)) {
		if err := read(map[string]any{field: spec[field]}, &v1alpha1.RolloutManagerSpec{}); err != nil {
			manager.Unreadable = fmt.Errorf("spec.%s cannot be read: %w", field, err)
			delete(whole, "spec")
		}
	}
	return manager, read(whole, manager.RolloutManager)
}

func cached[T any](informers ...cache.SharedInformer) (objects []T) {
	for _, informer := range informers {
		for _, item := range informer.GetStore().List() {
			objects = append(objects, item.(T))
		}
	}
	return objects
}
