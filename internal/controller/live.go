package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const unfinishedPods = "status.phase!=" + string(corev1.PodFailed) + ",status.phase!=" + string(corev1.PodSucceeded)

// readLive replaces the Snapshot with one from the API server. The Rollout is read first, so that
// nothing else is older than the status that it will be judged by.
func (p *pass) readLive(ctx context.Context) error {
	ro, err := p.api.getRollout(ctx, p.key)
	if err != nil {
		return err
	}
	p.presumed = false
	return p.readWith(ctx, ro)
}

// readAround reads all but the Rollout. Most Plans begin with a write to it, whose guard shows for
// nothing that the cache's copy was current. confirm shows it for the others.
func (p *pass) readAround(ctx context.Context) error {
	ro, found := p.caches.rollout(p.key)
	if !found {
		return errOvertaken
	}
	p.presumed = true
	return p.readWith(ctx, ro)
}

// confirm makes sure that nothing follows from a presumed Rollout that has changed. If it has, it reads
// the Snapshot again and reports false.
func (p *pass) confirm(ctx context.Context, plan rollout.Plan) (current bool, _ error) {
	if !p.presumed {
		return true, nil
	}
	if plan.Calls == (rollout.Calls{}) {
		if len(plan.Actions) == 0 {
			return true, nil
		}
		if _, guarded := plan.Actions[0].Object.(*v1alpha1.Rollout); guarded {
			return true, nil
		}
	}
	stored, err := p.api.metadata.Resource(rolloutResource).Namespace(p.key.Namespace).Get(ctx, p.key.Name, metav1.GetOptions{})
	if err != nil {
		return false, fmt.Errorf("read the Rollout: %w", err)
	}
	if stored.ResourceVersion != p.snapshot.Rollout.ResourceVersion {
		return false, p.readLive(ctx)
	}
	p.presumed = false
	return true, nil
}

func (p *pass) readWith(ctx context.Context, ro *lenientRollout) (err error) {
	var held []rollout.Object
	cached, found := p.caches.snapshot(p.key)
	if found {
		routing := p.caches.routing.addCached(&cached)
		held = append(contents(cached, routing), p.caches.gather(p.key.Namespace, rollout.TemplateRefs(cached.Rollout)).objects...)
	}
	if ro.UID != p.memory.uid || !p.scope.includes(&ro.Rollout) {
		return errOvertaken
	}
	live := rollout.Snapshot{Rollout: &ro.Rollout, Undecodable: ro.undecodable, Live: true}
	if err := p.caches.workloads.addLive(ctx, p.api, &live); err != nil {
		return err
	}
	if live.ReplicaSets, err = p.readReplicaSets(ctx, live.Rollout, cached.ReplicaSets); err != nil {
		return err
	}
	if live.Services, err = p.api.getServices(ctx, ro.Namespace, p.caches.serviceNames(live.Rollout)); err != nil {
		return err
	}
	if live.Budgets, err = p.api.listBudgets(ctx, live.Rollout, cached.Budgets); err != nil {
		return err
	}
	templates, err := p.api.addAnalysis(ctx, &live, cached.Runs, cached.Experiments)
	if err != nil {
		return err
	}
	routing, err := p.caches.routing.addLive(ctx, &live)
	if err != nil {
		return err
	}
	if sameRevision(p.snapshot, live) {
		live.Admission = p.snapshot.Admission
	}
	p.snapshot, p.written = live, nil
	p.memory.read(live.Rollout, append(contents(live, routing), templates.objects...), held, time.Now())
	p.memory.proven, p.memory.blind = true, routing.blind || templates.blind
	return nil
}

func (a *api) getRollout(ctx context.Context, key types.NamespacedName) (*lenientRollout, error) {
	var ro lenientRollout
	if err := a.argo.Get().Namespace(key.Namespace).Resource(rolloutResource.Resource).Name(key.Name).Do(ctx).Into(&ro); err != nil {
		return nil, fmt.Errorf("read the Rollout: %w", err)
	}
	ro.ManagedFields = nil
	return &ro, nil
}

// getServices leaves out those that do not exist.
func (a *api) getServices(ctx context.Context, namespace string, names []string) ([]*corev1.Service, error) {
	var services []*corev1.Service
	for _, name := range names {
		if !isName(name) {
			continue
		}
		service, err := a.builtin.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read Service %s: %w", name, err)
		default:
			services = append(services, service)
		}
	}
	return services, nil
}

func (a *api) listPods(ctx context.Context, ro *v1alpha1.Rollout, depth rollout.PodDepth) ([]*corev1.Pod, error) {
	selector, ok := revisionSelector(ro)
	if !ok {
		return nil, nil
	}
	options := metav1.ListOptions{LabelSelector: selector, FieldSelector: unfinishedPods}
	var pods []*corev1.Pod
	if depth == rollout.PodMetadata {
		list, err := a.metadata.Resource(podResource).Namespace(ro.Namespace).List(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("list pods: %w", err)
		}
		for i := range list.Items {
			pods = append(pods, &corev1.Pod{ObjectMeta: list.Items[i].ObjectMeta})
		}
		return pods, nil
	}
	list, err := a.builtin.CoreV1().Pods(ro.Namespace).List(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("list pods: %w", err)
	}
	for i := range list.Items {
		pods = append(pods, &list.Items[i])
	}
	return pods, nil
}

// revisionSelector matches what the Rollout selects and has the hash label. It returns false if the
// Rollout selects nothing, which a list request cannot express.
func revisionSelector(ro *v1alpha1.Rollout) (string, bool) {
	selector := selectorOf(ro)
	return selector.String() + "," + v1alpha1.HashLabel, !labels.MatchesNothing(selector)
}
