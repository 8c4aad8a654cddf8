package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// templateIndex has the Rollouts and Experiments that name any template, under their namespace and under
// the empty one, which is that of the cluster's templates.
const templateIndex = "template"

func templateKeys(user metav1.Object, refs []analysis.Ref) []string {
	if len(refs) == 0 {
		return nil
	}
	return []string{user.GetNamespace(), metav1.NamespaceNone}
}

// gathered is what was read for a Snapshot's Templates.
type gathered struct {
	specs analysis.Templates
	// fault lasts until someone puts it right.
	fault   error
	asked   []analysis.Ref
	objects []rollout.Object
	// blind means that ClusterAnalysisTemplates have no cache, or that the API server would not show one.
	blind bool
}

// follow reads refs and what they nest. For a missing template, get returns nil.
func (g *gathered) follow(refs []analysis.Ref, get func(analysis.Ref) (*lenientTemplate, error)) {
	if len(refs) == 0 {
		return
	}
	g.specs, g.asked, g.fault = analysis.Gather(refs, func(ref analysis.Ref) (*v1alpha1.AnalysisTemplateSpec, error) {
		if !isName(ref.Name) {
			return nil, nil
		}
		template, err := get(ref)
		if template == nil {
			return nil, err
		}
		g.objects = append(g.objects, template)
		if template.undecodable != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", ref, template.undecodable)
		}
		return &template.Spec, nil
	})
}

// gather reads templates from the caches. They mean nothing if the result is blind.
func (c *caches) gather(namespace string, refs []analysis.Ref) (g gathered) {
	g.follow(refs, func(ref analysis.Ref) (template *lenientTemplate, _ error) {
		if !ref.Cluster {
			template, _ = byKey[*lenientTemplate](c.templates, types.NamespacedName{Namespace: namespace, Name: ref.Name})
		} else if informer, ok := c.clusterTemplates.cache(); ok {
			item, _, _ := informer.GetStore().GetByKey(ref.Name)
			template, _ = item.(*lenientTemplate)
		} else {
			g.blind = true
		}
		return template, nil
	})
	return g
}

// gather reads templates from the API server. An error that may pass is returned, and is no verdict on
// whoever names them.
func (a *api) gather(ctx context.Context, namespace string, refs []analysis.Ref) (g gathered, failure error) {
	g.follow(refs, func(ref analysis.Ref) (*lenientTemplate, error) {
		request := a.argo.Get().Resource(clusterTemplateResource.Resource)
		if !ref.Cluster {
			request = a.argo.Get().Resource(templateResource.Resource).Namespace(namespace)
		}
		var template lenientTemplate
		switch err := request.Name(ref.Name).Do(ctx).Into(&template); {
		case err == nil:
			return &template, nil
		case apierrors.IsNotFound(err):
			return nil, nil
		case apierrors.IsForbidden(err) && ref.Cluster:
			g.blind = true
			return nil, fmt.Errorf("the controller may not read %s: grant it get, list and watch on %s with a ClusterRoleBinding, or use an AnalysisTemplate: %w",
				ref, clusterTemplateResource.Resource, err)
		default:
			failure = fmt.Errorf("read %s: %w", ref, err)
			return nil, failure
		}
	})
	return g, failure
}

func (c *caches) watchClusterTemplates(api *api) *optionalWatch {
	return &optionalWatch{
		build: func() cache.SharedIndexInformer {
			source := listWatch(api.watches.argo, clusterTemplateResource.Resource, metav1.NamespaceNone, "", &lenientTemplate{})
			return cache.NewSharedIndexInformer(source, &lenientTemplate{}, 0, nil)
		},
		handler: onChange(c.templateChanged),
		flipped: func() { c.wakeTemplateUsers(metav1.NamespaceNone, func(ref analysis.Ref) bool { return ref.Cluster }) },
	}
}

func (c *caches) templateChanged(template metav1.Object) {
	changed := analysis.Ref{Name: template.GetName(), Cluster: template.GetNamespace() == metav1.NamespaceNone}
	c.wakeTemplateUsers(template.GetNamespace(), func(ref analysis.Ref) bool { return ref == changed })
}

// wakeTemplateUsers wakes those who reach an affected template, directly or through nesting.
func (c *caches) wakeTemplateUsers(namespace string, affected func(analysis.Ref) bool) {
	for _, ro := range byIndex[*lenientRollout](c.rollouts, templateIndex, namespace) {
		if slices.ContainsFunc(c.gather(ro.Namespace, rollout.TemplateRefs(&ro.Rollout)).asked, affected) {
			c.wake.rollouts.ring(keyOf(ro))
		}
	}
	for _, ex := range byIndex[*lenientExperiment](c.experiments, templateIndex, namespace) {
		if slices.ContainsFunc(c.gather(ex.Namespace, experiment.TemplateRefs(&ex.Experiment)).asked, affected) {
			c.wake.experiments.ring(keyOf(ex))
		}
	}
}
