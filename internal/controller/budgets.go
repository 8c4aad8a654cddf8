package controller

import (
	"context"
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func budgetIndexers() cache.Indexers {
	return cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc, rolloutIndex: indexBy(ownerKeys)}
}

func (c *caches) budgetsOf(ro *v1alpha1.Rollout) []*policyv1.PodDisruptionBudget {
	index, value := rolloutIndex, keyOf(ro).String()
	if ro.Spec.DisruptionBudget != nil {
		index, value = cache.NamespaceIndex, ro.Namespace
	}
	budgets := byIndex[*policyv1.PodDisruptionBudget](c.budgets, index, value)
	slices.SortFunc(budgets, byName)
	return budgets
}

// listBudgets makes no request for a Rollout that wants no budget and is not known to have one.
func (a *api) listBudgets(ctx context.Context, ro *v1alpha1.Rollout, known []*policyv1.PodDisruptionBudget) (budgets []*policyv1.PodDisruptionBudget, err error) {
	client := a.builtin.PolicyV1().PodDisruptionBudgets(ro.Namespace)
	if ro.Spec.DisruptionBudget != nil {
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, fmt.Errorf("list PodDisruptionBudgets: %w", err)
		}
		for i := range list.Items {
			budgets = append(budgets, &list.Items[i])
		}
		return budgets, nil
	}
	for _, budget := range known {
		if !metav1.IsControlledBy(budget, ro) {
			continue
		}
		current, err := client.Get(ctx, budget.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read PodDisruptionBudget %s: %w", budget.Name, err)
		case metav1.IsControlledBy(current, ro):
			budgets = append(budgets, current)
		}
	}
	return budgets, nil
}

func (c *caches) wokenByBudget(_ context.Context, budget client.Object) (requests []reconcile.Request) {
	if key, owned := ownerOf(budget); owned {
		if _, ours := c.rollout(key); ours {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
	}
	for _, ro := range byIndex[*lenientRollout](c.rollouts, budgetIndex, budget.GetNamespace()) {
		requests = append(requests, reconcile.Request{NamespacedName: keyOf(ro)})
	}
	return requests
}
