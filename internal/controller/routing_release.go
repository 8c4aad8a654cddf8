package controller

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/istio"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

// releaseRules lets go of the DestinationRules that are marked as managed by this Rollout, if it is gone
// or no longer names them. last is the Rollout as last seen, or nil.
func (p *pass) releaseRules(ctx context.Context, last *v1alpha1.Rollout) error {
	watches := p.caches.routing
	filled, ok := watches.cacheOf(istio.DestinationRule, p.key.Namespace)
	if !ok {
		return nil
	}
	// Rules first: a Rollout that claims one after that makes our write to it conflict.
	var rules []*unstructured.Unstructured
	for _, cached := range byIndex[*unstructured.Unstructured](filled, rolloutIndex, p.key.String()) {
		if namesRule(last, cached) {
			continue
		}
		q := router.Query{Kind: istio.DestinationRule, Namespace: p.key.Namespace, Name: cached.GetName()}
		found, err := p.api.findRouting(ctx, watches.resources(q), q)
		if _, lasting := errors.AsType[unreadable](err); err != nil && !lasting {
			return err
		}
		rules = append(rules, found...)
	}
	if len(rules) == 0 {
		return nil
	}

	current, ours, err := p.currentRollout(ctx)
	if err != nil || !ours {
		return err
	}
	var actions []rollout.Action
	for _, rule := range rules {
		if manager, _ := managerOf(rule); manager != p.key || namesRule(current, rule) {
			continue
		}
		inUse := slices.ContainsFunc(watches.usersOf(istio.DestinationRule, rule), func(ro *lenientRollout) bool { return keyOf(ro) != p.key })
		actions = append(actions, rollout.Action{Verb: rollout.Update, Before: rule, Object: istio.Release(rule, inUse), Why: "its Rollout no longer names it"})
	}
	return p.apply(ctx, actions)
}

// currentRollout reads the Rollout live, and returns nil if it is gone. One that cannot be read, or that
// has another instance id, is not ours to judge.
func (p *pass) currentRollout(ctx context.Context) (_ *v1alpha1.Rollout, ours bool, _ error) {
	switch ro, err := p.api.getRollout(ctx, p.key); {
	case apierrors.IsNotFound(err):
		return nil, true, nil
	case err != nil:
		return nil, false, err
	default:
		return &ro.Rollout, ro.undecodable == nil && p.scope.includes(&ro.Rollout), nil
	}
}

func namesRule(ro *v1alpha1.Rollout, rule metav1.Object) bool {
	return ro != nil && slices.ContainsFunc(registry.Queries(ro), func(q router.Query) bool { return q.Kind == istio.DestinationRule && picks(q, rule) })
}

// findAbandoned starts the watch on a kind if any object of it is marked as managed. Its Rollout may
// have gone while no controller ran, and then nothing else would.
func (w *routingWatches) findAbandoned(ctx context.Context, running *sync.WaitGroup, kind *router.Kind) {
	for resources := w.apis.resources(kind); len(resources) > 0; {
		list, err := w.api.metadata.Resource(resources[0]).Namespace(w.scope.namespace).List(ctx, metav1.ListOptions{})
		switch {
		case err == nil:
			if slices.ContainsFunc(list.Items, func(object metav1.PartialObjectMetadata) bool { return len(claimants(&object)) > 0 }) {
				w.ensure(ctx, running, kindIn{kind, w.scope.namespace})
			}
			return
		case apierrors.IsNotFound(err):
			resources = resources[1:]
		case apierrors.IsForbidden(err) || !delay.Passed(ctx, routingPoll):
			return
		}
	}
}
