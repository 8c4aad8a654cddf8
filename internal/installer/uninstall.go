package installer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// The objects that may hold a user's settings.
var settings = []struct{ kind, name string }{{"ConfigMap", install.ConfigMapName}, {"Secret", install.SecretName}}

// Uninstall removes the namespace's RolloutManagers, unless operatorOnly, and then the operator. It needs
// nothing of the operator, and can be repeated. It never deletes a CRD, a Rollout, settings or a namespace.
func (c *Cluster) Uninstall(ctx context.Context, namespace string, operatorOnly bool) error {
	operator, err := c.ownOperator(ctx, namespace)
	if err != nil {
		return err
	}
	managers, err := c.managers(ctx)
	if err != nil {
		return err
	}
	var left []v1alpha1.RolloutManager
	for _, manager := range managers {
		if operatorOnly || manager.Namespace != namespace || !isOurs(&manager) {
			left = append(left, manager)
		} else if err := c.removeManager(ctx, &manager); err != nil {
			return err
		}
	}
	if len(operator) == 0 && len(left) == len(managers) {
		c.progressf("Nothing to remove in namespace %s.", namespace)
	}

	slices.Reverse(operator)
	if err := c.remove(ctx, operator...); err != nil {
		return err
	}
	lease, err := c.find(ctx, coordinationv1.SchemeGroupVersion.WithKind("Lease"), namespace, install.OperatorName)
	if err != nil {
		return err
	}
	if err := c.remove(ctx, lease); err != nil {
		return err
	}
	if len(left) == 0 {
		// Cluster roles can have no owner, and the operator may not have got to them.
		if err := c.removeManaged(ctx, "", madeByOperator); err != nil {
			return err
		}
	}
	return c.reportLeft(ctx, namespace, left)
}

// isOurs tells our RolloutManagers from those that Argo Rollouts' operator serves, which writes no observedGeneration.
func isOurs(manager *v1alpha1.RolloutManager) bool {
	if meta.IsStatusConditionTrue(manager.Status.Conditions, v1alpha1.ManagerWaiting) {
		return false
	}
	return manager.Status.ObservedGeneration != 0 || manager.Status.Phase == "" && madeBy(manager) == ""
}

func (c *Cluster) removeManager(ctx context.Context, manager *v1alpha1.RolloutManager) error {
	if err := c.disownSettings(ctx, manager); err != nil {
		return err
	}
	if err := c.client.Delete(ctx, manager, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete RolloutManager %s: %w", nameOf(manager), err)
	}
	c.progressf("RolloutManager %s deleted", nameOf(manager))
	// The garbage collector would do this, but takes up to half a minute to learn of a new or changed CRD.
	return c.removeManaged(ctx, manager.Namespace, func(object metav1.Object) bool { return metav1.IsControlledBy(object, manager) })
}

// disownSettings keeps the garbage collector from taking a user's data along with the RolloutManager.
func (c *Cluster) disownSettings(ctx context.Context, manager *v1alpha1.RolloutManager) error {
	for _, setting := range settings {
		object, err := c.find(ctx, corev1.SchemeGroupVersion.WithKind(setting.kind), manager.Namespace, setting.name)
		if err != nil {
			return err
		}
		if object == nil || object.Object["data"] == nil {
			continue
		}
		before := object.DeepCopy()
		object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == manager.UID }))
		if len(object.GetOwnerReferences()) == len(before.GetOwnerReferences()) {
			continue
		}
		if err := c.client.Patch(ctx, object, client.MergeFrom(before)); err != nil {
			return fmt.Errorf("keep %s: %w", describe(object), err)
		}
	}
	return nil
}

// removeManaged removes the chosen ones of what the operator makes in a namespace or, with none, cluster-wide.
func (c *Cluster) removeManaged(ctx context.Context, namespace string, chosen func(metav1.Object) bool) error {
	for _, kind := range install.ManagedKinds() {
		if strings.HasPrefix(kind.Kind, "Cluster") != (namespace == "") {
			continue
		}
		for _, name := range kind.Names {
			object, err := c.find(ctx, kind.Resource.GroupVersion().WithKind(kind.Kind), namespace, name)
			if err == nil && object != nil && chosen(object) {
				err = c.remove(ctx, object)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// remove skips nil, which is what find returns for an object that is gone.
func (c *Cluster) remove(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if object == nil {
			continue
		}
		if err := c.client.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete %s: %w", describe(object), err)
		}
		c.progressf("%s deleted", describe(object))
	}
	return nil
}

func (c *Cluster) reportLeft(ctx context.Context, namespace string, managers []v1alpha1.RolloutManager) error {
	var left []string
	rollouts := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "RolloutList"}}
	if err := c.client.List(ctx, &rollouts); err == nil {
		left = append(left, fmt.Sprintf("The CRDs, and every Rollout (%d) with its pods. Deleting the CRDs would delete those applications.", len(rollouts.Items)))
	} else if !isUnserved(err) {
		return fmt.Errorf("count the Rollouts: %w", err)
	}
	for _, manager := range managers {
		left = append(left, fmt.Sprintf("RolloutManager %s, and its controller", nameOf(&manager)))
	}
	for _, setting := range settings {
		object, err := c.find(ctx, corev1.SchemeGroupVersion.WithKind(setting.kind), namespace, setting.name)
		if err != nil {
			return err
		}
		if object != nil && (len(managers) > 0 || len(object.GetOwnerReferences()) == 0) {
			left = append(left, describe(object))
		}
	}
	if object, err := c.find(ctx, corev1.SchemeGroupVersion.WithKind("Namespace"), "", namespace); err != nil {
		return err
	} else if object != nil {
		left = append(left, describe(object)+", with the controller's Leases")
	}
	if len(left) > 0 {
		c.progressf("Left in place:")
	}
	for _, line := range left {
		c.progressf("  %s", line)
	}
	return nil
}
