package sandbox

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/outrigger-cd/outrigger/deploy"
)

func (c *Cluster) installOwnCRDs(ctx context.Context) error {
	crds, err := deploy.CRDObjects()
	if err != nil {
		return err
	}
	return c.InstallCRDs(ctx, crds)
}

// InstallCRDs returns once clients can discover and use the kinds.
func (c *Cluster) InstallCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	client, err := apiextensions.NewForConfig(c.config)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		if _, err := client.CustomResourceDefinitions().Create(ctx, crd, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("create the CRD %s: %w", crd.Name, err)
		}
	}
	for _, crd := range crds {
		err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
			if !c.discoverable(crd) {
				return false, nil
			}
			current, err := client.CustomResourceDefinitions().Get(ctx, crd.Name, metav1.GetOptions{})
			return err == nil && apihelpers.IsCRDConditionTrue(current, apiextensionsv1.Established), err
		})
		if err != nil {
			return fmt.Errorf("wait for the CRD %s to be served: %w", crd.Name, err)
		}
	}
	return nil
}

func (c *Cluster) discoverable(crd *apiextensionsv1.CustomResourceDefinition) bool {
	served := max(0, slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served }))
	// A partial answer comes with an error, and is enough if it has this kind.
	_, groups, _ := c.client.Discovery().ServerGroupsAndResources()
	return slices.ContainsFunc(groups, func(group *metav1.APIResourceList) bool {
		return group.GroupVersion == crd.Spec.Group+"/"+crd.Spec.Versions[served].Name &&
			slices.ContainsFunc(group.APIResources, func(r metav1.APIResource) bool { return r.Name == crd.Spec.Names.Plural })
	})
}
