package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// cachedFamily returns an owner's family of one kind: the objects that it controls, and any other that
// has one of the names.
func cachedFamily[T metav1.Object](informer cache.SharedIndexInformer, index string, owner metav1.Object, names []string) []T {
	family := slices.DeleteFunc(byIndex[T](informer, index, keyOf(owner).String()), func(member T) bool { return !metav1.IsControlledBy(member, owner) })
	for _, name := range names {
		member, found := byKey[T](informer, types.NamespacedName{Namespace: owner.GetNamespace(), Name: name})
		if found && !slices.ContainsFunc(family, func(other T) bool { return other.GetName() == name }) {
			family = append(family, member)
		}
	}
	slices.SortFunc(family, byName)
	return family
}

// familyReader reads the same from the API server.
type familyReader[T metav1.Object] struct {
	resource schema.GroupVersionResource
	get      func(context.Context, types.NamespacedName) (T, error)
}

// read gets the named objects and those of known. With a selector, it first lists the metadata of what
// that matches, which finds members that no cache has yet and spares reading the unchanged history.
func (f familyReader[T]) read(ctx context.Context, a *api, owner metav1.Object, names []string, known []T, selector string) ([]T, error) {
	wanted, versions := sets.New(names...), map[string]string{}
	if selector != "" {
		list, err := a.metadata.Resource(f.resource).Namespace(owner.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", f.resource.Resource, err)
		}
		for i := range list.Items {
			if item := &list.Items[i]; metav1.IsControlledBy(item, owner) {
				wanted.Insert(item.Name)
				versions[item.Name] = item.ResourceVersion
			}
		}
	}
	var family []T
	for _, member := range known {
		name := member.GetName()
		if version, listed := versions[name]; listed && version == member.GetResourceVersion() && !slices.Contains(names, name) {
			family = append(family, member)
			wanted.Delete(name)
		} else {
			wanted.Insert(name)
		}
	}
	for name := range wanted {
		if !isName(name) {
			continue
		}
		switch member, err := f.get(ctx, types.NamespacedName{Namespace: owner.GetNamespace(), Name: name}); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read %s/%s: %w", f.resource.Resource, name, err)
		case metav1.IsControlledBy(member, owner) || slices.Contains(names, name):
			family = append(family, member)
		}
	}
	slices.SortFunc(family, byName)
	return family, nil
}

func (a *api) getRun(ctx context.Context, key types.NamespacedName) (*lenientRun, error) {
	var run lenientRun
	return &run, a.argo.Get().Namespace(key.Namespace).Resource(runResource.Resource).Name(key.Name).Do(ctx).Into(&run)
}

func (a *api) getExperiment(ctx context.Context, key types.NamespacedName) (*lenientExperiment, error) {
	var ex lenientExperiment
	return &ex, a.argo.Get().Namespace(key.Namespace).Resource(experimentResource.Resource).Name(key.Name).Do(ctx).Into(&ex)
}

func (a *api) runReader() familyReader[*v1alpha1.AnalysisRun] {
	return familyReader[*v1alpha1.AnalysisRun]{runResource, func(ctx context.Context, key types.NamespacedName) (*v1alpha1.AnalysisRun, error) {
		run, err := a.getRun(ctx, key)
		return &run.AnalysisRun, err
	}}
}

func (a *api) experimentReader() familyReader[*v1alpha1.Experiment] {
	return familyReader[*v1alpha1.Experiment]{experimentResource, func(ctx context.Context, key types.NamespacedName) (*v1alpha1.Experiment, error) {
		ex, err := a.getExperiment(ctx, key)
		return &ex.Experiment, err
	}}
}

func plainRuns(all []*lenientRun) (runs []*v1alpha1.AnalysisRun) {
	for _, run := range all {
		runs = append(runs, &run.AnalysisRun)
	}
	return runs
}

func plainExperiments(all []*lenientExperiment) (experiments []*v1alpha1.Experiment) {
	for _, ex := range all {
		experiments = append(experiments, &ex.Experiment)
	}
	return experiments
}

// usesAnalysis reports whether the Rollout's spec or status speaks of runs, and of experiments.
func usesAnalysis(ro *v1alpha1.Rollout) (runs, experiments bool) {
	namedRuns, namedExperiments := rollout.Named(ro)
	canary := ro.Spec.Strategy.Canary
	return len(namedRuns) > 0 || len(rollout.TemplateRefs(ro)) > 0, len(namedExperiments) > 0 ||
		canary != nil && slices.ContainsFunc(canary.Steps, func(step v1alpha1.CanaryStep) bool { return step.Experiment != nil })
}

// addAnalysis adds the runs, experiments and templates to a live Snapshot that has its ReplicaSets. It makes
// no request for a Rollout that uses none and is not known to have any.
func (a *api) addAnalysis(ctx context.Context, s *rollout.Snapshot, runs []*v1alpha1.AnalysisRun, experiments []*v1alpha1.Experiment) (_ gathered, err error) {
	ro := s.Rollout
	usesRuns, usesExperiments := usesAnalysis(ro)
	namedRuns, namedExperiments := rollout.Named(ro)
	if usesRuns || len(runs) > 0 {
		if s.Runs, err = a.runReader().read(ctx, a, ro, namedRuns, runs, sameHashes(objects(s.ReplicaSets), objects(runs))); err != nil {
			return gathered{}, err
		}
	}
	if usesExperiments || len(experiments) > 0 {
		if s.Experiments, err = a.experimentReader().read(ctx, a, ro, namedExperiments, experiments, sameHashes(objects(s.ReplicaSets), objects(experiments))); err != nil {
			return gathered{}, err
		}
	}
	templates, err := a.gather(ctx, ro.Namespace, rollout.TemplateRefs(ro))
	s.Templates, s.TemplateError = templates.specs, templates.fault
	return templates, err
}

// sameHashes selects what has the hash label of one of the objects. It is empty if they have none.
func sameHashes(groups ...[]rollout.Object) string {
	hashes := sets.New[string]()
	for _, object := range slices.Concat(groups...) {
		if hash := object.GetLabels()[v1alpha1.HashLabel]; hash != "" {
			hashes.Insert(hash)
		}
	}
	among, err := labels.NewRequirement(v1alpha1.HashLabel, selection.In, sets.List(hashes))
	if err != nil {
		return ""
	}
	return among.String()
}
