package installer

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/internal/install"
)

// ownOperator returns those of the operator's objects that exist, in the order to apply them. It fails if
// the cluster has an operator that this command did not put into this namespace.
func (c *Cluster) ownOperator(ctx context.Context, namespace string) (found []*unstructured.Unstructured, err error) {
	workloads, err := c.workloads(ctx, install.NameLabel+"="+install.OperatorName)
	if err != nil {
		return nil, err
	}
	for _, workload := range workloads {
		if err := checkOwn(workload, namespace, workload.GetNamespace()); err != nil {
			return nil, err
		}
	}
	for _, wanted := range install.Operator(install.OperatorOptions{Namespace: namespace}) {
		object, err := c.find(ctx, wanted.GetObjectKind().GroupVersionKind(), wanted.GetNamespace(), wanted.GetName())
		if err != nil {
			return nil, err
		}
		if object == nil {
			continue
		}
		home := namespace
		if _, ok := wanted.(*rbacv1.ClusterRoleBinding); ok {
			var binding rbacv1.ClusterRoleBinding
			if err := c.client.Scheme().Convert(object, &binding, nil); err != nil {
				return nil, err
			}
			if len(binding.Subjects) > 0 {
				home = binding.Subjects[0].Namespace
			}
		}
		if err := checkOwn(object, namespace, home); err != nil {
			return nil, err
		}
		found = append(found, object)
	}
	return found, nil
}

func checkOwn(object *unstructured.Unstructured, namespace, home string) error {
	if maker := madeBy(object); maker != "" {
		return fmt.Errorf("%s was installed by %s, and must be upgraded or removed the same way; nothing was changed", describe(object), maker)
	}
	if home != namespace {
		return fmt.Errorf("the operator is installed in namespace %s, not %s: pass --namespace %[1]s; nothing was changed", home, namespace)
	}
	return nil
}

// madeBy names what installed an object, and is empty if this command did.
func madeBy(object metav1.Object) string {
	switch marks := object.GetLabels(); {
	case marks["olm.owner"] != "":
		return "OLM, for " + marks["olm.owner"]
	case marks["olm.operatorframework.io/owner-name"] != "":
		return "OLM, for " + marks["olm.operatorframework.io/owner-name"]
	case object.GetAnnotations()["meta.helm.sh/release-name"] != "":
		return "Helm, as the release " + object.GetAnnotations()["meta.helm.sh/release-name"]
	case marks[managedByLabel] == owner:
		return ""
	case marks[managedByLabel] != "":
		return marks[managedByLabel]
	}
	return "something other than outrigger install"
}

// checkNoController fails if a new RolloutManager would compete with a controller that is already installed.
func (c *Cluster) checkNoController(ctx context.Context, namespace string, clusterWide bool) error {
	// Both products' charts, and Argo Rollouts' plain manifests, label their controller so.
	suspects, err := c.workloads(ctx, install.ComponentLabel+"=rollouts-controller")
	if err != nil {
		return err
	}
	named, err := c.find(ctx, appsv1.SchemeGroupVersion.WithKind("Deployment"), namespace, install.ControllerName)
	if err != nil {
		return err
	}
	suspects = append(suspects, named)
	if clusterWide {
		binding, err := c.find(ctx, rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), "", install.ControllerName)
		if err != nil {
			return err
		}
		if binding != nil && !madeByOperator(binding) {
			suspects = append(suspects, binding)
		}
	}
	for _, object := range suspects {
		if object == nil || !clusterWide && object.GetNamespace() != namespace {
			continue
		}
		// With no RolloutManager left, one that names it as its owner is about to be collected.
		if controller := metav1.GetControllerOf(object); controller != nil && controller.Kind == "RolloutManager" {
			continue
		}
		return fmt.Errorf("a Rollouts controller is already here: %s was installed by %s; nothing was changed. "+
			"Move it over as docs/migrating.md says, or pass --operator-only to install no second controller", describe(object), madeBy(object))
	}
	return nil
}

func madeByOperator(object metav1.Object) bool {
	return object.GetAnnotations()["outrigger.dev/managed-by"] == "operator"
}

// workloads returns the Deployments and StatefulSets of every namespace that match a label selector.
func (c *Cluster) workloads(ctx context.Context, selector string) (found []*unstructured.Unstructured, err error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(kind + "List"))
		if err := c.client.List(ctx, &list, client.MatchingLabelsSelector{Selector: parsed}); err != nil {
			return nil, fmt.Errorf("look for an existing install: %w", err)
		}
		for i := range list.Items {
			found = append(found, &list.Items[i])
		}
	}
	return found, nil
}
