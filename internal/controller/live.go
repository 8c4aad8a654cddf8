package controller

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const unfinishedPods = "status.phase!=" + string(corev1.PodFailed) + ",status.phase!=" + string(corev1.PodSucceeded)

func (a *api) getRollout(ctx context.Context, key types.NamespacedName) (*lenientRollout, error) {
	var ro lenientRollout
	if err := a.argo.Get().Namespace(key.Namespace).Resource(rolloutResource.Resource).Name(key.Name).Do(ctx).Into(&ro); err != nil {
		return nil, fmt.Errorf("read the Rollout: %w", err)
	}
	return &ro, nil
}

// listReplicaSets returns those that the Rollout selects, and those of known that still exist.
// The latter are how one that it controls but no longer selects gets into a live Snapshot.
func (a *api) listReplicaSets(ctx context.Context, ro *v1alpha1.Rollout, known []*appsv1.ReplicaSet) ([]*appsv1.ReplicaSet, error) {
	client := a.builtin.AppsV1().ReplicaSets(ro.Namespace)
	var found []*appsv1.ReplicaSet
	if selector, ok := revisionSelector(ro); ok {
		list, err := client.List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return nil, fmt.Errorf("list ReplicaSets: %w", err)
		}
		for i := range list.Items {
			found = append(found, &list.Items[i])
		}
	}
	for _, rs := range known {
		if slices.ContainsFunc(found, func(listed *appsv1.ReplicaSet) bool { return listed.Name == rs.Name }) {
			continue
		}
		current, err := client.Get(ctx, rs.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read ReplicaSet %s: %w", rs.Name, err)
		case metav1.HasLabel(current.ObjectMeta, v1alpha1.HashLabel) && metav1.IsControlledBy(current, ro):
			found = append(found, current)
		}
	}
	slices.SortFunc(found, byName)
	return found, nil
}

// getServices leaves out those that do not exist.
func (a *api) getServices(ctx context.Context, namespace string, names []string) ([]*corev1.Service, error) {
	var services []*corev1.Service
	for _, name := range names {
		if !isName(name) {
			continue
		}
		service, err := a.builtin.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read Service %s: %w", name, err)
		default:
			services = append(services, service)
		}
	}
	return services, nil
}

func (a *api) listPods(ctx context.Context, ro *v1alpha1.Rollout, depth rollout.PodDepth) ([]*corev1.Pod, error) {
	selector, ok := revisionSelector(ro)
	if !ok {
		return nil, nil
	}
	options := metav1.ListOptions{LabelSelector: selector, FieldSelector: unfinishedPods}
	var pods []*corev1.Pod
	if depth == rollout.PodMetadata {
		list, err := a.metadata.Resource(podResource).Namespace(ro.Namespace).List(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("list pods: %w", err)
		}
		for i := range list.Items {
			pods = append(pods, &corev1.Pod{ObjectMeta: list.Items[i].ObjectMeta})
		}
		return pods, nil
	}
	list, err := a.builtin.CoreV1().Pods(ro.Namespace).List(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("list pods: %w", err)
	}
	for i := range list.Items {
		pods = append(pods, &list.Items[i])
	}
	return pods, nil
}

// revisionSelector matches what the Rollout selects and has the hash label. It returns false if the
// Rollout selects nothing, which a list request cannot express.
func revisionSelector(ro *v1alpha1.Rollout) (string, bool) {
	selector := selectorOf(ro)
	return selector.String() + "," + v1alpha1.HashLabel, !labels.MatchesNothing(selector)
}
