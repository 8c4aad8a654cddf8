package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// parallelReads is enough for the default history to take one round trip.
const parallelReads = 16

// readReplicaSets reads those of a live Snapshot. cached are the ones that the cache has for the Rollout.
func (p *pass) readReplicaSets(ctx context.Context, ro *v1alpha1.Rollout, cached []*appsv1.ReplicaSet) ([]*appsv1.ReplicaSet, error) {
	known := slices.Concat(namesOf(cached), p.memory.uncached, p.memory.unanswered)
	slices.Sort(known)
	known = slices.Compact(known)

	found, complete, err := p.readByName(ctx, ro, known)
	if err == nil && !complete {
		found, err = p.api.listReplicaSets(ctx, ro, known)
	}
	if err != nil {
		return nil, err
	}
	p.memory.uncached = nil
	for _, rs := range found {
		p.memory.unanswered = slices.DeleteFunc(p.memory.unanswered, func(name string) bool { return name == rs.Name })
		if !slices.ContainsFunc(cached, func(other *appsv1.ReplicaSet) bool { return other.UID == rs.UID }) {
			p.memory.uncached = append(p.memory.uncached, rs.Name)
		}
	}
	return found, nil
}

// noteCreation keeps the name of a ReplicaSet that the cache cannot have yet. err is how its creation ended.
func (m *memory) noteCreation(name string, err error) {
	names := &m.uncached
	if _, rejected := errors.AsType[*rejection](err); err != nil && !rejected {
		names = &m.unanswered
	}
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
}

// readByName reports false unless the names are sure to be all of the Rollout's.
func (p *pass) readByName(ctx context.Context, ro *v1alpha1.Rollout, names []string) (_ []*appsv1.ReplicaSet, complete bool, _ error) {
	// A new Rollout may have ReplicaSets to adopt, and an experiment's are created by another loop.
	if _, experiments := usesAnalysis(ro); experiments || ro.Status.StableRS == "" {
		return nil, false, nil
	}
	if present, err := p.rollCallOf(ctx, p.memory.term).take(ctx, p.key.Namespace); !present {
		return nil, false, err
	}
	// The roll call may have been answered by a cache that has moved on since the names were taken.
	for _, rs := range p.caches.ownedReplicaSets(p.key) {
		if !slices.Contains(names, rs.Name) {
			return nil, false, nil
		}
	}
	found, err := p.api.getReplicaSets(ctx, ro, names)
	has := func(hash string) bool {
		return slices.ContainsFunc(found, func(rs *appsv1.ReplicaSet) bool { return rs.Labels[v1alpha1.HashLabel] == hash })
	}
	return found, has(ro.Status.StableRS) && has(ro.Status.CurrentPodHash), err
}

// listReplicaSets returns those that the Rollout selects, and those of known that still exist.
// The latter are how one that it controls but no longer selects gets into a live Snapshot.
func (a *api) listReplicaSets(ctx context.Context, ro *v1alpha1.Rollout, known []string) ([]*appsv1.ReplicaSet, error) {
	var listed []*appsv1.ReplicaSet
	if selector, ok := revisionSelector(ro); ok {
		list, err := a.builtin.AppsV1().ReplicaSets(ro.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return nil, fmt.Errorf("list ReplicaSets: %w", err)
		}
		for i := range list.Items {
			list.Items[i].ManagedFields = nil
			listed = append(listed, &list.Items[i])
		}
	}
	names := namesOf(listed)
	others, err := a.getReplicaSets(ctx, ro, slices.DeleteFunc(slices.Clone(known), func(name string) bool { return slices.Contains(names, name) }))
	listed = append(listed, others...)
	slices.SortFunc(listed, byName)
	return listed, err
}

// getReplicaSets leaves out those that do not exist, or do not belong in the Rollout's Snapshot.
func (a *api) getReplicaSets(ctx context.Context, ro *v1alpha1.Rollout, names []string) ([]*appsv1.ReplicaSet, error) {
	found, selector := make([]*appsv1.ReplicaSet, len(names)), selectorOf(ro)
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, name := range names {
		reads.Go(func() error {
			rs, err := a.builtin.AppsV1().ReplicaSets(ro.Namespace).Get(ctx, name, metav1.GetOptions{})
			switch {
			case apierrors.IsNotFound(err):
			case err != nil:
				return fmt.Errorf("read ReplicaSet %s: %w", name, err)
			case metav1.HasLabel(rs.ObjectMeta, v1alpha1.HashLabel) && (metav1.IsControlledBy(rs, ro) || selector.Matches(labels.Set(rs.Labels))):
				rs.ManagedFields, found[i] = nil, rs
			}
			return nil
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(found, func(rs *appsv1.ReplicaSet) bool { return rs == nil }), err
}

func namesOf[T metav1.Object](objects []T) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.GetName()
	}
	return names
}
