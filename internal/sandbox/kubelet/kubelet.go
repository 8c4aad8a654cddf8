// Package kubelet stands in for the kubelets of all the sandbox's nodes.
// It runs no containers: it writes the status that a pod would have, and removes a pod that has stopped.
// Only Outrigger's own image does run, as a local process.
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
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	events "k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

const workers = 8

// podKey has the UID because a StatefulSet reuses names, and the new pod must not inherit the old one's record.
type podKey struct {
	name cache.ObjectName
	uid  types.UID
}

// Options shapes how pods run.
type Options struct {
	Defaults Behavior
	// ServeHTTP makes simulated pods answer on their addresses, which must be local.
	ServeHTTP bool
	// Runtime, unless it is nil, runs the pods that have its image.
	Runtime *container.Runtime
}

// Kubelet acts out every pod that is bound to a node.
type Kubelet struct {
	client   kubernetes.Interface
	options  Options
	pods     cache.Store
	informer cache.Controller
	records  *records
	queue    workqueue.TypedRateLimitingInterface[podKey]
	recorder events.EventRecorder
}

// New returns a kubelet, which must then be Run.
func New(client kubernetes.Interface, options Options) *Kubelet {
	k := &Kubelet{
		client:  client,
		options: options,
		records: newRecords(),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[podKey](10*time.Millisecond, time.Second)),
	}
	k.pods, k.informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: boundPods(client),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    k.enqueue,
			UpdateFunc: func(before, after any) { k.enqueue(before); k.enqueue(after) },
			DeleteFunc: k.enqueue,
		},
	})
	return k
}

// boundPods goes through the typed client, which asks for protobuf where its REST client would get JSON.
func boundPods(client kubernetes.Interface) *cache.ListWatch {
	pods := client.CoreV1().Pods(metav1.NamespaceAll)
	bound := fields.OneTermNotEqualSelector("spec.nodeName", "").String()
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = bound
			return pods.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = bound
			return pods.Watch(ctx, options)
		},
	}
}

// Run returns when ctx has ended and every process is gone. It logs to the context's logger.
func (k *Kubelet) Run(ctx context.Context) {
	broadcaster := events.NewBroadcaster(events.WithContext(ctx))
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: k.client.CoreV1().Events("")})
	k.recorder = broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "sandbox-kubelet"})

	var running sync.WaitGroup
	for range workers {
		running.Go(func() { k.work(ctx) })
	}
	k.informer.RunWithContext(ctx)
	k.queue.ShutDown()
	running.Wait()
	k.records.forgetAll()
}

func (k *Kubelet) enqueue(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if pod, ok := object.(*corev1.Pod); ok {
		k.queue.Add(podKey{name: cache.MetaObjectToName(pod), uid: pod.UID})
	}
}

func (k *Kubelet) work(ctx context.Context) {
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

func (k *Kubelet) sync(ctx context.Context, key podKey) error {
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
	if !record.seen {
		record.seen = true
		k.records.setProcess(record, k.startProcess(key, pod))
	}

	var next step
	if record.process != nil {
		next = record.follow(pod, time.Now())
	} else {
		next = record.advance(pod, k.options.Defaults, time.Now())
	}
	if !next.wakeAt.IsZero() {
		k.queue.AddAfter(key, time.Until(next.wakeAt))
	}
	if next.problem != nil {
		k.recorder.Event(pod, corev1.EventTypeWarning, reasonInvalidAnnotation, next.problem.Error())
	}
	// As on a real node, the ports open and close before the status says so.
	if err := record.answer(pod, k.options.ServeHTTP && next.answers, next.errorPercent); err != nil {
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
