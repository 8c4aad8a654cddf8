package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

var errBudgetRefused = errors.New("a disruption budget refuses the eviction")

type objectID struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func (id objectID) String() string { return id.resource.Resource + "/" + id.name }

func identify(object rollout.Object) (objectID, error) {
	id := objectID{namespace: object.GetNamespace(), name: object.GetName()}
	switch object := object.(type) {
	case *v1alpha1.Rollout:
		id.resource = rolloutResource
	case *v1alpha1.AnalysisRun:
		id.resource = runResource
	case *v1alpha1.Experiment:
		id.resource = experimentResource
	case *appsv1.ReplicaSet:
		id.resource = replicaSetResource
	case *autoscalingv1.Scale:
		id.resource = appsv1.SchemeGroupVersion.WithResource("deployments")
	case *corev1.Service:
		id.resource = serviceResource
	case *corev1.Pod:
		id.resource = podResource
	case *policyv1.PodDisruptionBudget:
		id.resource = budgetResource
	case *unstructured.Unstructured:
		kind := registry.KindOf(object)
		if kind == nil {
			return id, fmt.Errorf("cannot write a %s", object.GetKind())
		}
		served := object.GroupVersionKind().GroupVersion()
		id.resource = served.WithResource(kind.In(served.Group).Resource)
	default:
		return id, fmt.Errorf("cannot write a %T", object)
	}
	return id, nil
}

// apply runs the actions in order and stops at the first that fails.
func (p *turn) apply(ctx context.Context, actions []rollout.Action) error {
	p.planned = actions
	for _, action := range actions {
		id, err := identify(action.Object)
		if err != nil {
			return err
		}
		log := p.log.With(p.logKey(), p.key.String(), "verb", string(action.Verb), "object", id.String())
		if err := p.write(ctx, id, action); err != nil {
			if _, rejected := errors.AsType[*rejection](err); rejected || errors.Is(err, errBudgetRefused) {
				log.Info("Refused", "cause", err.Error())
			} else {
				// The write may have landed unseen, so the caches prove nothing until the next live read.
				p.memory.proven = false
			}
			err = fmt.Errorf("%s %s: %w", action.Verb, id, err)
			if _, routing := action.Object.(*unstructured.Unstructured); routing {
				return routingFailure{router.WithReason(action.Failure, err)}
			}
			return err
		}
		log.Info("Applied", "why", action.Why)
		p.memory.reverts.note(action, time.Now())
		p.events.metrics.releases.note(action, time.Now())
		for _, event := range action.Events {
			p.record(event)
			if key, owned := ownerOf(action.Object); owned && event.OnOwner {
				p.events.record(rolloutKind, key, metav1.GetControllerOf(action.Object).UID, event)
				p.announceFor(key, event)
			}
		}
	}
	return nil
}

func (p *turn) record(event rollout.Event) {
	// After a freeze, the answer to a write can arrive long after the term.
	if p.memory.uid != "" && !p.memory.term.Lapsed() {
		p.events.record(p.kind, p.key, p.memory.uid, event)
		p.announce(event)
	}
}

func (p *turn) write(ctx context.Context, id objectID, action rollout.Action) error {
	client := p.api.metadata.Resource(id.resource).Namespace(id.namespace)
	switch action.Verb {
	case rollout.Create:
		created, err := p.create(ctx, id, action.Object)
		if id.resource == replicaSetResource && p.kind == rolloutKind {
			p.memory.noteCreation(id.name, err)
		}
		if err == nil {
			p.wrote(id, action.Object, created.GetResourceVersion())
		}
		return err

	case rollout.Update, rollout.UpdateStatus:
		patch, err := mergePatch(action.Before, action.Object, p.versionOf(id, action.Before))
		if err != nil {
			return err
		}
		var subresource []string
		// Runs and experiments have no status subresource.
		if action.Verb == rollout.UpdateStatus && id.resource == rolloutResource {
			subresource = []string{"status"}
		}
		if _, scaling := action.Object.(*autoscalingv1.Scale); scaling {
			subresource = []string{"scale"}
		}
		updated, err := client.Patch(ctx, id.name, types.MergePatchType, patch, metav1.PatchOptions{}, subresource...)
		if err == nil {
			p.wrote(id, action.Object, updated.ResourceVersion)
		}
		return err

	case rollout.Delete:
		err := client.Delete(ctx, id.name, p.deleteOptions(id, action.Object))
		if err == nil {
			p.memory.lost(action.Object.GetUID(), p.versionOf(id, action.Object), time.Now())
		}
		return err

	case rollout.Evict, rollout.TryEvict:
		options := p.deleteOptions(id, action.Object)
		if action.Verb == rollout.TryEvict {
			options.DryRun = []string{metav1.DryRunAll}
		}
		return p.api.evict(ctx, keyOf(action.Object), options)
	}
	return errors.New("unknown verb")
}

func (a *api) create(ctx context.Context, id objectID, object rollout.Object) (rollout.Object, error) {
	switch object := object.(type) {
	case *appsv1.ReplicaSet:
		return a.createReplicaSet(ctx, object)
	case *v1alpha1.AnalysisRun:
		return a.createArgo(ctx, id, runKind, &lenientRun{AnalysisRun: *object})
	case *v1alpha1.Experiment:
		return a.createArgo(ctx, id, experimentKind, &lenientExperiment{Experiment: *object})
	case *corev1.Service:
		created, err := a.builtin.CoreV1().Services(id.namespace).Create(ctx, object, metav1.CreateOptions{})
		return created, rejected("Service", id.name, err)
	case *policyv1.PodDisruptionBudget:
		return a.builtin.PolicyV1().PodDisruptionBudgets(id.namespace).Create(ctx, object, metav1.CreateOptions{})
	case *unstructured.Unstructured:
		return a.dynamic.Resource(id.resource).Namespace(id.namespace).Create(ctx, object, metav1.CreateOptions{})
	}
	return nil, fmt.Errorf("cannot create a %T", object)
}

// createArgo overwrites object with the answer.
func (a *api) createArgo(ctx context.Context, id objectID, kind string, object rollout.Object) (rollout.Object, error) {
	object.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	err := a.argo.Post().Namespace(id.namespace).Resource(id.resource.Resource).Body(object).Do(ctx).Into(object)
	return object, rejected(kind, id.name, err)
}

func (p *turn) wrote(id objectID, object rollout.Object, version string) {
	if p.written == nil {
		p.written = map[objectID]string{}
	}
	p.written[id] = version
	p.memory.saw(object, version, time.Now())
}

// versionOf returns the resourceVersion that guards the next write to an object.
func (p *turn) versionOf(id objectID, read rollout.Object) string {
	return cmp.Or(p.written[id], read.GetResourceVersion())
}

func (p *turn) deleteOptions(id objectID, object rollout.Object) metav1.DeleteOptions {
	return metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(p.versionOf(id, object))}}
}

func (a *api) evict(ctx context.Context, pod types.NamespacedName, options metav1.DeleteOptions) error {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}, DeleteOptions: &options}
	// A refusal can carry Retry-After, on which client-go would sleep and try again up to ten times.
	err := a.builtin.PolicyV1().RESTClient().Post().AbsPath("/api/v1").
		Namespace(pod.Namespace).Resource(podResource.Resource).Name(pod.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(ctx).Error()
	if cause, refused := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); refused {
		return fmt.Errorf("%w: %s", errBudgetRefused, cause.Message)
	}
	return err
}
