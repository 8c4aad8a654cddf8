package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// Previewer says what a controller that started now would do first. It stores nothing in the cluster.
// It is not safe for concurrent use.
type Previewer struct {
	api   *api
	scope scope
	apis  RouterAPIs
	// listed stands in for the caches, which is where a pass learns of the objects that point at a Rollout.
	// An Observer has none, and finds only what the Rollout selects or names.
	listed map[listing][]metav1.PartialObjectMetadata
}

type listing struct {
	resource  schema.GroupVersionResource
	namespace string
}

// Preview is the controller's first Plan for one Rollout, and what it was decided from.
type Preview struct {
	Snapshot rollout.Snapshot
	Plan     rollout.Plan
}

// NewPreviewer reads the WatchNamespace, InstanceID and RouterAPIs of options.
func NewPreviewer(config *rest.Config, options Options) (p *Previewer, err error) {
	p = &Previewer{apis: options.RouterAPIs, listed: map[listing][]metav1.PartialObjectMetadata{}}
	if p.scope, err = newScope(options); err != nil {
		return nil, err
	}
	if p.api, err = newAPI(config); err != nil {
		return nil, err
	}
	return p, nil
}

// Rollouts names those that the controller would manage, and counts those of other instance ids.
func (p *Previewer) Rollouts(ctx context.Context) (ours []types.NamespacedName, others int, err error) {
	all, err := p.list(ctx, rolloutResource, p.scope.namespace, "")
	for i := range all {
		if ro := (&v1alpha1.Rollout{ObjectMeta: all[i].ObjectMeta}); p.scope.includes(ro) {
			ours = append(ours, keyOf(ro))
		} else {
			others++
		}
	}
	return ours, others, err
}

// Read returns a Snapshot that has only the Rollout, its workload, and the budgets that it controls or must keep clear of.
func (p *Previewer) Read(ctx context.Context, key types.NamespacedName) (rollout.Snapshot, error) {
	ro, err := p.api.getRollout(ctx, key)
	if err != nil {
		return rollout.Snapshot{}, err
	}
	s := rollout.Snapshot{Rollout: &ro.Rollout, Undecodable: ro.undecodable, Live: true}
	workload, err := p.api.getWorkload(ctx, s.Rollout)
	if err != nil {
		return s, err
	}
	s.TakeWorkload(workload)
	owned, err := p.related(ctx, budgetResource, v1alpha1.HashLabel, key, ownerOf)
	if err != nil {
		return s, err
	}
	var known []*policyv1.PodDisruptionBudget
	for _, meta := range owned {
		known = append(known, &policyv1.PodDisruptionBudget{ObjectMeta: meta})
	}
	s.Budgets, err = p.api.listBudgets(ctx, s.Rollout, known)
	return s, err
}

// Preview decides on a live Snapshot. Where the caller's own permissions fall short it fails with
// Forbidden, since the controller's may not.
func (p *Previewer) Preview(ctx context.Context, key types.NamespacedName) (Preview, error) {
	s, err := p.snapshot(ctx, key)
	if err != nil {
		return Preview{}, err
	}
	var claims []rollout.Action
	for range maxDecisions {
		plan := rollout.Decide(s, time.Now())
		switch {
		case plan.Need != nil && plan.Need.DryRun != nil && p.listed == nil:
			return Preview{Snapshot: s, Plan: plan}, nil
		case plan.Need != nil && plan.Need.DryRun != nil:
			s.Admission, err = p.dryRun(ctx, plan.Need.DryRun)
		case plan.Need != nil:
			s.Pods, err = p.api.listPods(ctx, s.Rollout, plan.Need.Pods)
			s.PodDepth = plan.Need.Pods
		case len(plan.Actions) > 0 && isClaim(plan.Actions[0]):
			// Claims come in a Plan of their own, and what matters is the one after it.
			s, claims = claimed(s, plan.Actions), append(claims, plan.Actions...)
		default:
			plan.Actions = append(claims, plan.Actions...)
			return Preview{Snapshot: s, Plan: plan}, nil
		}
		if err != nil {
			return Preview{}, err
		}
	}
	return Preview{}, fmt.Errorf("no plan after %d decisions", maxDecisions)
}

func (p *Previewer) snapshot(ctx context.Context, key types.NamespacedName) (rollout.Snapshot, error) {
	s, err := p.Read(ctx, key)
	if err != nil {
		return s, err
	}
	owned, err := p.related(ctx, replicaSetResource, v1alpha1.HashLabel, key, ownerOf)
	if err != nil {
		return s, err
	}
	var known []*appsv1.ReplicaSet
	for _, meta := range owned {
		known = append(known, &appsv1.ReplicaSet{ObjectMeta: meta})
	}
	if s.ReplicaSets, err = p.api.listReplicaSets(ctx, s.Rollout, namesOf(known)); err != nil {
		return s, err
	}

	managed, err := p.related(ctx, serviceResource, "", key, managerOf)
	if err != nil {
		return s, err
	}
	names := rollout.ServiceNames(s.Rollout)
	for _, meta := range managed {
		names = append(names, meta.Name)
	}
	if s.Services, err = p.api.getServices(ctx, key.Namespace, slices.Compact(slices.Sorted(slices.Values(names)))); err != nil {
		return s, err
	}

	if err := p.addAnalysis(ctx, &s); err != nil {
		return s, err
	}

	var failure error
	s.Routers, s.RouterError = registry.Open(s.Rollout, func(q router.Query) ([]*unstructured.Unstructured, error) {
		resources := p.apis.resources(q.Kind)
		found, err := p.api.findRouting(ctx, resources, q)
		if _, lasting := errors.AsType[unreadable](err); !lasting {
			failure = errors.Join(failure, err)
		} else if _, cause := p.api.findAt(ctx, resources[0], q); apierrors.IsForbidden(cause) {
			failure = errors.Join(failure, cause)
		}
		return found, err
	})
	return s, failure
}

func (p *Previewer) addAnalysis(ctx context.Context, s *rollout.Snapshot) error {
	var runs []*v1alpha1.AnalysisRun
	var experiments []*v1alpha1.Experiment
	// The caller needs no right to these kinds for Rollouts that make no use of them.
	if mayHaveRuns, mayHaveExperiments := usesAnalysis(s.Rollout); mayHaveRuns || mayHaveExperiments {
		ownedRuns, runsErr := p.related(ctx, runResource, "", keyOf(s.Rollout), ownerOf)
		ownedExperiments, experimentsErr := p.related(ctx, experimentResource, "", keyOf(s.Rollout), ownerOf)
		if err := cmp.Or(runsErr, experimentsErr); err != nil {
			return err
		}
		// Without a resourceVersion, each is read in full.
		for _, meta := range ownedRuns {
			runs = append(runs, &v1alpha1.AnalysisRun{ObjectMeta: metav1.ObjectMeta{Name: meta.Name}})
		}
		for _, meta := range ownedExperiments {
			experiments = append(experiments, &v1alpha1.Experiment{ObjectMeta: metav1.ObjectMeta{Name: meta.Name}})
		}
	}
	templates, err := p.api.addAnalysis(ctx, s, runs, experiments)
	if apierrors.IsForbidden(templates.fault) {
		return templates.fault
	}
	return err
}

// dryRun keeps a refusal of the caller from passing for a refusal of the template.
func (p *Previewer) dryRun(ctx context.Context, rs *appsv1.ReplicaSet) (*rollout.Admission, error) {
	admission, err := p.api.dryRun(ctx, rs)
	if err != nil || admission.Refused == "" {
		return admission, err
	}
	review, err := p.api.builtin.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: rs.Namespace, Verb: "create", Group: replicaSetResource.Group, Resource: replicaSetResource.Resource,
		}},
	}, metav1.CreateOptions{})
	if err == nil && !review.Status.Allowed {
		err = apierrors.NewForbidden(replicaSetResource.GroupResource(), "",
			errors.New("the template matches no ReplicaSet by hash, and comparing it takes a dry run, which needs the create verb"))
	}
	return admission, err
}

// related returns the objects that point at the Rollout.
func (p *Previewer) related(ctx context.Context, resource schema.GroupVersionResource, selector string, key types.NamespacedName,
	pointsAt func(metav1.Object) (types.NamespacedName, bool),
) (found []metav1.ObjectMeta, err error) {
	if p.listed == nil {
		return nil, nil
	}
	all, err := p.list(ctx, resource, key.Namespace, selector)
	for i := range all {
		if target, ok := pointsAt(&all[i]); ok && target == key {
			found = append(found, all[i].ObjectMeta)
		}
	}
	return found, err
}

func (p *Previewer) list(ctx context.Context, resource schema.GroupVersionResource, namespace, selector string) ([]metav1.PartialObjectMetadata, error) {
	if items, ok := p.listed[listing{resource, namespace}]; ok {
		return items, nil
	}
	list, err := p.api.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
	}
	p.listed[listing{resource, namespace}] = list.Items
	return list.Items, nil
}

// isClaim reports whether the action sets the default replica count, or adopts or releases a ReplicaSet.
func isClaim(action rollout.Action) bool {
	switch before := action.Before.(type) {
	case *v1alpha1.Rollout:
		return action.Verb == rollout.Update && before.Spec.Replicas == nil
	case *appsv1.ReplicaSet:
		return !equality.Semantic.DeepEqual(before.OwnerReferences, action.Object.GetOwnerReferences())
	}
	return false
}

// claimed returns the Snapshot as it would be after the claims.
func claimed(s rollout.Snapshot, claims []rollout.Action) rollout.Snapshot {
	s.ReplicaSets = slices.Clone(s.ReplicaSets)
	for _, claim := range claims {
		switch after := claim.Object.(type) {
		case *v1alpha1.Rollout:
			s.Rollout = after.DeepCopy()
			s.Rollout.Generation++
		case *appsv1.ReplicaSet:
			s.ReplicaSets[slices.IndexFunc(s.ReplicaSets, func(rs *appsv1.ReplicaSet) bool { return rs.Name == after.Name })] = after
		}
	}
	return s
}
