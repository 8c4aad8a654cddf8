package controller

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// workloadIndex has the Rollouts with a workloadRef, under its kind and under workloadKey.
const workloadIndex = "workload"

func workloadKey(kind string, key types.NamespacedName) string { return kind + "/" + key.String() }

func workloadKeys(ro *lenientRollout) []string {
	if ref := ro.Spec.WorkloadRef; ref != nil {
		return []string{ref.Kind, workloadKey(ref.Kind, types.NamespacedName{Namespace: ro.Namespace, Name: ref.Name})}
	}
	return nil
}

// workloads knows the objects that workloadRefs name. Most Deployments are no Rollout's, so a kind is watched
// only once a Rollout names it, and only for names and versions. The few that are needed are read whole.
type workloads struct {
	rollouts cache.SharedIndexInformer
	// watches are by kind.
	watches map[string]*workloadWatch
	// read holds a lastRead for the key of each Rollout.
	read sync.Map
}

type workloadWatch struct {
	optionalWatch
	started sync.Once
}

// lastRead has no workload if there was none.
type lastRead struct {
	ref      v1alpha1.ObjectRef
	workload *rollout.Workload
}

func (c *caches) watchWorkloads(api *api, scope scope) *workloads {
	w := &workloads{rollouts: c.rollouts, watches: map[string]*workloadWatch{}}
	wake := func(indexed string, p priority) {
		for _, ro := range byIndex[*lenientRollout](c.rollouts, workloadIndex, indexed) {
			c.wake.rollouts.ringAt(keyOf(ro), p)
		}
	}
	for kind, resource := range rollout.WorkloadResources {
		w.watches[kind] = &workloadWatch{optionalWatch: optionalWatch{
			build: func() cache.SharedIndexInformer {
				return metadatainformer.NewFilteredMetadataInformer(api.watches.metadata, resource, scope.namespace, 0, nil, nil).Informer()
			},
			handler: onChange(func(object metav1.Object) { wake(workloadKey(kind, keyOf(object)), urgent) }),
			flipped: func() { wake(kind, routine) },
		}}
	}
	return w
}

func (w *workloads) start(ctx context.Context, running *sync.WaitGroup) error {
	notice := func(object any) {
		if watch := w.watchOf(&object.(*lenientRollout).Rollout); watch != nil {
			watch.started.Do(func() { running.Go(func() { watch.run(ctx) }) })
		}
	}
	_, err := w.rollouts.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    notice,
		UpdateFunc: func(_, object any) { notice(object) },
		DeleteFunc: func(object any) {
			if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
				w.read.Delete(name.AsNamespacedName())
			}
		},
	})
	return err
}

// watchOf returns nil for a Rollout that names no workload, or one that could not exist.
func (w *workloads) watchOf(ro *v1alpha1.Rollout) *workloadWatch {
	if ref := ro.Spec.WorkloadRef; ref != nil && isName(ref.Name) {
		return w.watches[ref.Kind]
	}
	return nil
}

// blind reports whether no watch would tell of a change to the Rollout's workload.
func (w *workloads) blind(ro *v1alpha1.Rollout) bool {
	watch := w.watchOf(ro)
	return watch != nil && watch.filled.Load() == nil
}

// last returns the Rollout's workload as it was last read, and whether the watch knows of nothing newer.
func (w *workloads) last(ro *v1alpha1.Rollout) (workload *rollout.Workload, current bool) {
	watch := w.watchOf(ro)
	if watch == nil {
		return nil, true
	}
	stored, _ := w.read.Load(keyOf(ro))
	read, ok := stored.(lastRead)
	if !ok || read.ref != *ro.Spec.WorkloadRef {
		return nil, false
	}
	informer, ok := watch.cache()
	if !ok {
		return read.workload, false
	}
	watched, exists := byKey[*metav1.PartialObjectMetadata](informer, types.NamespacedName{Namespace: ro.Namespace, Name: read.ref.Name})
	if !exists || read.workload == nil {
		return read.workload, !exists && read.workload == nil
	}
	return read.workload, reached(read.workload.ResourceVersion, watched.ResourceVersion)
}

// addLive gives a live Snapshot its workload, and remembers that.
func (w *workloads) addLive(ctx context.Context, api *api, s *rollout.Snapshot) error {
	ro := s.Rollout
	workload, err := api.getWorkload(ctx, ro)
	switch ref := ro.Spec.WorkloadRef; {
	case apierrors.IsForbidden(err):
		s.WorkloadError = fmt.Errorf("spec.workloadRef: the controller may not read %s in namespace %s: grant it get, list and watch on them",
			rollout.WorkloadResources[ref.Kind].GroupResource(), ro.Namespace)
		w.read.Delete(keyOf(ro))
	case err != nil:
		return err
	case ref == nil:
		w.read.Delete(keyOf(ro))
	default:
		s.TakeWorkload(workload)
		w.read.Store(keyOf(ro), lastRead{*ref, workload})
	}
	return nil
}

// getWorkload returns nil if the Rollout names none that exists.
func (a *api) getWorkload(ctx context.Context, ro *v1alpha1.Rollout) (*rollout.Workload, error) {
	ref := ro.Spec.WorkloadRef
	if ref == nil || !isName(ref.Name) {
		return nil, nil
	}
	var object rollout.Object
	var err error
	switch ref.Kind {
	case "Deployment":
		object, err = a.builtin.AppsV1().Deployments(ro.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	case replicaSetKind:
		object, err = a.builtin.AppsV1().ReplicaSets(ro.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	case "PodTemplate":
		object, err = a.builtin.CoreV1().PodTemplates(ro.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	}
	switch {
	case object == nil, apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s %s: %w", ref.Kind, ref.Name, err)
	}
	return rollout.WorkloadOf(object), nil
}
