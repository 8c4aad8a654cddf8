package installer

import (
	"context"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// installCRDs returns once their kinds are served. One that is current is not sent again, because the API
// server spends half a second on each of these schemas.
func (c *Cluster) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	var pending []string
	for _, crd := range crds {
		var live apiextensionsv1.CustomResourceDefinition
		if err := c.client.Get(ctx, client.ObjectKeyFromObject(crd), &live); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("read CustomResourceDefinition %s: %w", crd.Name, err)
		}
		if live.DeletionTimestamp != nil {
			return fmt.Errorf("CustomResourceDefinition %s is being deleted: install again when it is gone", crd.Name)
		}
		if isCurrent(&live, crd) && whyNotEstablished(&live) == nil {
			c.progressf("CustomResourceDefinition %s unchanged", crd.Name)
			continue
		}
		if err := c.apply(ctx, manifestOf(crd)); err != nil {
			return err
		}
		pending = append(pending, crd.Name)
	}
	return c.await(ctx, "the CRDs", func() error {
		for ; len(pending) > 0; pending = pending[1:] {
			var live apiextensionsv1.CustomResourceDefinition
			if err := c.client.Get(ctx, client.ObjectKey{Name: pending[0]}, &live); err != nil {
				return err
			}
			if err := whyNotEstablished(&live); err != nil {
				return err
			}
		}
		// Discovery follows a moment later.
		return c.client.List(ctx, &v1alpha1.RolloutManagerList{}, client.Limit(1))
	})
}

func isCurrent(live, wanted *apiextensionsv1.CustomResourceDefinition) bool {
	wanted = wanted.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(wanted)
	has := func(all, some labels.Set) bool { return labels.Equals(labels.Merge(all, some), all) }
	return has(live.Labels, wanted.Labels) && has(live.Annotations, wanted.Annotations) && equality.Semantic.DeepEqual(live.Spec, wanted.Spec)
}

func whyNotEstablished(crd *apiextensionsv1.CustomResourceDefinition) error {
	if names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
		return fmt.Errorf("%s: %s", crd.Name, names.Message)
	}
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return fmt.Errorf("%s is not established", crd.Name)
	}
	return nil
}
