// Package kubelet stands in for the kubelets of all the sandbox's nodes.
// It runs no containers: it writes the status that a pod would have, and removes a pod that has stopped.
package kubelet

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	events "k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

const workers = 8

// podKey has the UID because a StatefulSet reuses names, and the new pod must not inherit the old one's record.
type podKey struct {
	name cache.ObjectName
	uid  types.UID
}

type kubelet struct {
	client    kubernetes.Interface
	defaults  Behavior
	serveHTTP bool
	pods      cache.Store
	records   *records
	queue     workqueue.TypedRateLimitingInterface[podKey]
	recorder  events.EventRecorder
}

// Run acts out every pod that is bound to a node, until ctx ends. It logs to the context's logger.
// With serveHTTP, pods answer on their addresses, which must be local.
func Run(ctx context.Context, client kubernetes.Interface, defaults Behavior, serveHTTP bool) {
	broadcaster := events.NewBroadcaster(events.WithContext(ctx))
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})

	k := &kubelet{
		client:    client,
		defaults:  defaults,
		serveHTTP: serveHTTP,
		records:   newRecords(),
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[podKey](10*time.Millisecond, time.Second)),
		recorder:  broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "sandbox-kubelet"}),
	}
	bound := fields.OneTermNotEqualSelector("spec.nodeName", "")
	var informer cache.Controller
	k.pods, informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, bound),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    k.enqueue,
			UpdateFunc: func(before, after any) { k.enqueue(before); k.enqueue(after) },
			DeleteFunc: k.enqueue,
		},
	})

	var running sync.WaitGroup
	for range workers {
		running.Go(func() { k.work(ctx) })
	}
	informer.RunWithContext(ctx)
	k.queue.ShutDown()
	running.Wait()
	k.records.forgetAll()
}

func (k *kubelet) enqueue(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if pod, ok := object.(*corev1.Pod); ok {
		k.queue.Add(podKey{name: cache.MetaObjectToName(pod), uid: pod.UID})
	}
}

func (k *kubelet) work(ctx context.Context) {
	for {
		key, shutDown := k.queue.Get()
		if shutDown {
			return
		}
		// A conflict or a missing pod means that a newer event is on its way.
		if err := k.sync(ctx, key); err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			klog.FromContext(ctx).Error(err, "Updating a pod failed", "pod", key.name)
			k.queue.AddRateLimited(key)
		} else {
			k.queue.Forget(key)
		}
		k.queue.Done(key)
	}
}

func (k *kubelet) sync(ctx context.Context, key podKey) error {
	object, _, err := k.pods.GetByKey(key.name.String())
	if err != nil {
		return err
	}
	pod, exists := object.(*corev1.Pod)
	if !exists || pod.UID != key.uid {
		k.records.forget(key.uid)
		return nil
	}
	record, err := k.records.of(pod.UID)
	if err != nil {
		return err
	}

	next := record.advance(pod, k.defaults, time.Now())
	if !next.wakeAt.IsZero() {
		k.queue.AddAfter(key, time.Until(next.wakeAt))
	}
	if next.problem != nil {
		k.recorder.Event(pod, corev1.EventTypeWarning, reasonInvalidAnnotation, next.problem.Error())
	}
	// As on a real node, the ports open and close before the status says so.
	if err := record.answer(pod, k.serveHTTP && next.answers); err != nil {
		return err
	}
	pods := k.client.CoreV1().Pods(pod.Namespace)
	switch {
	case next.remove:
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case next.status != nil && !equality.Semantic.DeepEqual(next.status, &pod.Status):
		updated := pod.DeepCopy()
		updated.Status = *next.status
		_, err = pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{})
	}
	return err
}
