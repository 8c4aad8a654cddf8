package installer

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Install applies the plan, or changes nothing if the cluster has another install. A RolloutManager that
// exists is the user's, and is never written. With wait, it returns once all that it installed is available.
func (c *Cluster) Install(ctx context.Context, plan *Plan, wait bool) error {
	if err := c.checkUpgrade(ctx, plan); err != nil {
		return err
	}
	var manager *v1alpha1.RolloutManager
	if !plan.OperatorOnly {
		var err error
		if manager, err = c.existingManager(ctx, plan); err != nil {
			return err
		}
	}

	// A namespace that exists is someone's, and keeps its field managers.
	if found, err := c.find(ctx, plan.namespace.GroupVersionKind(), "", plan.Namespace); err != nil {
		return err
	} else if found == nil {
		if err := c.apply(ctx, plan.namespace); err != nil {
			return err
		}
	}
	if err := c.installCRDs(ctx, plan.crds); err != nil {
		return err
	}
	if err := c.apply(ctx, plan.operator...); err != nil {
		return err
	}

	var key *client.ObjectKey
	switch {
	case manager != nil:
		key = new(client.ObjectKeyFromObject(manager))
		c.progressf("RolloutManager %s left as it is", key)
		if manager.Spec.Image != "" || manager.Spec.Version != "" {
			c.warnf("RolloutManager %s sets spec.image or spec.version, and those win over --image for the controller", key)
		}
	case plan.manager != nil:
		key = new(client.ObjectKeyFromObject(plan.manager))
		if err := c.apply(ctx, plan.manager); err != nil {
			return err
		}
	}
	return c.finish(ctx, plan, key, wait)
}

// checkUpgrade fails if applying the plan would take over an operator, or quietly undo its Subscription.
func (c *Cluster) checkUpgrade(ctx context.Context, plan *Plan) error {
	existing, err := c.ownOperator(ctx, plan.Namespace)
	if err != nil {
		return err
	}
	for _, object := range existing {
		if name, ok := object.GetAnnotations()[subscriptionAnnotation]; ok && plan.Subscription == nil {
			return fmt.Errorf("%s has the config of %s, which would be lost: pass --subscription again, "+
				"with no spec.config if that is what you want; nothing was changed", describe(object), name)
		}
	}
	return nil
}

// existingManager returns the RolloutManager that the plan's own would collide with, or nil if a new one is safe.
func (c *Cluster) existingManager(ctx context.Context, plan *Plan) (*v1alpha1.RolloutManager, error) {
	managers, err := c.managers(ctx)
	if err != nil {
		return nil, err
	}
	// The oldest is the one that the operator serves.
	slices.SortStableFunc(managers, func(a, b v1alpha1.RolloutManager) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	at := slices.IndexFunc(managers, func(m v1alpha1.RolloutManager) bool { return m.Namespace == plan.Namespace })
	if at < 0 && !plan.namespaceScoped() {
		at = slices.IndexFunc(managers, func(m v1alpha1.RolloutManager) bool { return !m.Spec.NamespaceScoped })
	}
	if at < 0 {
		return nil, c.checkNoController(ctx, plan.Namespace, !plan.namespaceScoped())
	}
	return &managers[at], nil
}

func (c *Cluster) apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		// Forced, because the CRDs may be Argo Rollouts', and the rest kubectl's from a dry run.
		if err := c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.ForceOwnership); err != nil {
			return fmt.Errorf("apply %s: %w", describe(object), err)
		}
		c.progressf("%s applied", describe(object))
	}
	return nil
}
