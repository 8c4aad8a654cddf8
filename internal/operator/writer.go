package operator

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
)

// writer carries out plans. Every write is conditional on what the plan saw, so a stale cache can do no harm.
type writer struct {
	*operator
	// sent has the last patch of each object that this pass or the one before wanted to send. A patch names a
	// resourceVersion, so the same one again means that the cache is behind, or that it changed nothing because
	// a webhook or an older CRD undid it. Either way it is not repeated.
	sent, sentBefore map[types.UID]string
}

// apply reports whether all went well.
func (w *writer) apply(ctx context.Context, decided plan.Plan) (ok bool) {
	w.sentBefore, w.sent = w.sent, map[types.UID]string{}
	ok = true
	note := func(err error) {
		if ok = ok && err == nil; err != nil && !isStale(err) && ctx.Err() == nil {
			w.Logger.Error("A write failed, and will be retried", "err", err)
		}
	}
	for _, outcome := range decided.Outcomes {
		failure := w.changeAll(ctx, outcome.Changes)
		note(failure)
		if !isStale(failure) {
			note(w.report(ctx, outcome, failure))
		}
	}
	note(w.changeAll(ctx, decided.Sweep))
	return ok
}

func isStale(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func (w *writer) changeAll(ctx context.Context, changes []plan.Change) error {
	for _, change := range changes {
		if err := w.change(ctx, change); err != nil {
			return fmt.Errorf("write %s: %w", change.Key(), err)
		}
	}
	return nil
}

func (w *writer) change(ctx context.Context, change plan.Change) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if pod, ok := change.Old.(*corev1.Pod); ok {
		return w.evict(ctx, pod)
	}
	key, kinds := change.Key(), install.ManagedKinds()
	resource := kinds[slices.IndexFunc(kinds, func(kind install.ManagedKind) bool { return kind.Kind == key.Kind })].Resource
	switch {
	case change.Old == nil:
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(change.New)
		if err != nil {
			return err
		}
		if _, err := w.objects.Resource(resource).Namespace(key.Namespace).Create(ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{}); err != nil {
			return err
		}
		w.Logger.Info("Created", "object", key.String())
	case change.New == nil:
		policy := metav1.DeletePropagationBackground
		if change.Orphan {
			policy = metav1.DeletePropagationOrphan
		}
		if err := w.metadata.Resource(resource).Namespace(key.Namespace).Delete(ctx, key.Name, metav1.DeleteOptions{
			PropagationPolicy: &policy, Preconditions: unchanged(change.Old),
		}); err != nil {
			return client.IgnoreNotFound(err)
		}
		w.Logger.Info("Deleted", "object", key.String())
	default:
		sent, err := w.patch(ctx, resource, change.Old, change.New)
		if !sent {
			return err
		}
		w.Logger.Info("Updated", "object", key.String())
	}
	return nil
}

func unchanged(object install.Object) *metav1.Preconditions {
	return &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
}

// evict spares a pod that has got a node since it was seen.
func (w *writer) evict(ctx context.Context, pod *corev1.Pod) error {
	if err := w.evictions.Evictions(pod.Namespace).Evict(ctx, &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: unchanged(pod)},
	}); err != nil {
		return client.IgnoreNotFound(err)
	}
	w.Logger.Info("Evicted a pod that the scheduler has overlooked", "object", plan.KeyOf(pod).String())
	return nil
}

func (w *writer) report(ctx context.Context, outcome plan.Outcome, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	old, updated := outcome.Manager, outcome.Manager.DeepCopy()
	if updated.Status = outcome.Status(failure, time.Now()); equality.Semantic.DeepEqual(old.Status, updated.Status) {
		return nil
	}
	name := old.Namespace + "/" + old.Name
	sent, err := w.patch(ctx, managerResource, old, updated, "status")
	if err != nil {
		return fmt.Errorf("write the status of RolloutManager %s: %w", name, err)
	}
	if sent && (old.Status.Phase != updated.Status.Phase || old.Status.Message != updated.Status.Message) {
		w.Logger.Info("Status changed", "rolloutManager", name, "phase", updated.Status.Phase, "message", updated.Status.Message)
	}
	return nil
}

// patch sends only the fields that differ, so those that our types lack survive. An object that has gone is no error.
func (w *writer) patch(ctx context.Context, resource schema.GroupVersionResource, old, updated install.Object, subresources ...string) (sent bool, err error) {
	patch, err := client.MergeFromWithOptions(old, client.MergeFromWithOptimisticLock{}).Data(updated)
	if err != nil {
		return false, err
	}
	if w.sentBefore[old.GetUID()] != string(patch) {
		_, err = w.metadata.Resource(resource).Namespace(old.GetNamespace()).Patch(ctx, old.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, subresources...)
		if err != nil {
			return false, client.IgnoreNotFound(err)
		}
		sent = true
	}
	w.sent[old.GetUID()] = string(patch)
	return sent, nil
}
