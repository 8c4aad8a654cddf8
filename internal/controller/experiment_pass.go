package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/experiment"
)

// experimentPass is one look at one Experiment. The caches only tell whether there is work: every write is
// decided from live reads, so they need no proof of being fresh.
type experimentPass struct{ *turn }

func (p *experimentPass) run(ctx context.Context) (time.Time, error) {
	ex, found := byKey[*lenientExperiment](p.caches.experiments, p.key)
	if !found || !p.scope.includes(ex) {
		p.reset()
		return time.Time{}, nil
	}
	if ex.UID != p.memory.uid {
		p.reset()
		p.memory.uid = ex.UID
	}
	s, blind := p.cached(ex)
	wakeAt, err := p.decideAndApply(ctx, s, blind)
	if blind {
		wakeAt = dueWithin(routingPoll, wakeAt)
	}
	return wakeAt, err
}

func (p *experimentPass) decideAndApply(ctx context.Context, s experiment.Snapshot, needsLive bool) (_ time.Time, err error) {
	// Each template may have a ReplicaSet and a Service refused, and each analysis its run.
	limit := maxDecisions + 2*len(s.Experiment.Spec.Templates) + len(s.Experiment.Spec.Analyses)
	for range limit {
		if needsLive {
			if s, err = p.readLive(ctx, s.Rejections); err != nil {
				return time.Time{}, err
			}
		}
		needsLive = true
		plan := experiment.Decide(s, time.Now())
		if plan.Need != nil {
			continue
		}
		err := p.apply(ctx, plan.Actions)
		rejected, ok := errors.AsType[*rejection](err)
		switch {
		case !ok && len(plan.Actions) > 0:
			// The watch normally brings the next pass much sooner.
			return dueWithin(patience, plan.WakeAt), err
		case !ok:
			if plan.Waiting != "" {
				p.log.Debug("Waiting", p.logKey(), p.key.String(), "for", plan.Waiting)
			}
			return plan.WakeAt, nil
		case rejected.admission == nil:
			return time.Time{}, errOvertaken
		}
		s.Rejections = append(s.Rejections, experiment.Rejection{
			Kind: rejected.kind, Name: rejected.name,
			Invalid: rejected.admission.Invalid != "", Message: rejected.admission.Invalid + rejected.admission.Refused,
		})
	}
	return time.Time{}, fmt.Errorf("no plan after %d decisions", limit)
}

// cached also reports whether the Experiment names a template of a kind that has no cache.
func (p *experimentPass) cached(ex *lenientExperiment) (_ experiment.Snapshot, blind bool) {
	named := experiment.Named(&ex.Experiment)
	templates := p.caches.gather(ex.Namespace, experiment.TemplateRefs(&ex.Experiment))
	s := experiment.Snapshot{
		Experiment: &ex.Experiment, Undecodable: ex.undecodable, Templates: templates.specs, TemplateError: templates.fault,
		ReplicaSets: cachedFamily[*appsv1.ReplicaSet](p.caches.replicaSets, experimentIndex, ex, named.ReplicaSets),
		Services:    cachedFamily[*corev1.Service](p.caches.services, experimentIndex, ex, named.Services),
		Runs:        plainRuns(cachedFamily[*lenientRun](p.caches.runs, experimentIndex, ex, named.Runs)),
	}
	if key, owned := ownerOf(ex); owned {
		ro, found := p.caches.rollout(key)
		s.RolloutExists = found && metav1.IsControlledBy(ex, ro)
	}
	return s, templates.blind
}

// readLive reads the Experiment first, so that nothing else is older than the status that it is judged by.
func (p *experimentPass) readLive(ctx context.Context, rejections []experiment.Rejection) (s experiment.Snapshot, err error) {
	ex, err := p.api.getExperiment(ctx, p.key)
	if err != nil {
		return s, fmt.Errorf("read the Experiment: %w", err)
	}
	if ex.UID != p.memory.uid || !p.scope.includes(ex) || !p.inShard() {
		return s, errOvertaken
	}
	p.written = nil
	known, _ := p.cached(ex)
	named := experiment.Named(&ex.Experiment)
	s = experiment.Snapshot{Experiment: &ex.Experiment, Undecodable: ex.undecodable, Live: true, Rejections: rejections}

	replicaSets := familyReader[*appsv1.ReplicaSet]{replicaSetResource, func(ctx context.Context, key types.NamespacedName) (*appsv1.ReplicaSet, error) {
		return p.api.builtin.AppsV1().ReplicaSets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	}}
	if s.ReplicaSets, err = replicaSets.read(ctx, p.api, ex, named.ReplicaSets, known.ReplicaSets, ""); err != nil {
		return s, err
	}
	services := familyReader[*corev1.Service]{serviceResource, func(ctx context.Context, key types.NamespacedName) (*corev1.Service, error) {
		return p.api.builtin.CoreV1().Services(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	}}
	if s.Services, err = services.read(ctx, p.api, ex, named.Services, known.Services, ""); err != nil {
		return s, err
	}
	if s.Runs, err = p.api.runReader().read(ctx, p.api, ex, named.Runs, known.Runs, ""); err != nil {
		return s, err
	}
	if key, owned := ownerOf(ex); owned {
		ro, err := p.api.metadata.Resource(rolloutResource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return s, fmt.Errorf("read Rollout %s: %w", key.Name, err)
		}
		s.RolloutExists = err == nil && metav1.IsControlledBy(ex, ro)
	}
	templates, err := p.api.gather(ctx, ex.Namespace, experiment.TemplateRefs(&ex.Experiment))
	s.Templates, s.TemplateError = templates.specs, templates.fault
	return s, err
}
