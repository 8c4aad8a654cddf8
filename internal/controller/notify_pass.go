package controller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/notify"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// notices is what is kept about a Rollout that someone subscribes to.
type notices struct {
	outbox  *notify.Outbox
	release func()
	// last is for the Event of its deletion.
	last *v1alpha1.Rollout
}

func (n notices) close() {
	if n.outbox != nil {
		n.release()
	}
}

// audience has no faults until all settings have been read, since those that are missing may mend them.
func (p *turn) audience(ro *v1alpha1.Rollout) notify.Audience {
	var configs []*notify.Config
	unread := false
	for _, w := range p.notifier.watches(p.scope) {
		edition := w.current.Load()
		unread = unread || edition.configs == nil
		config := edition.configs[w.sourceFor(ro.Namespace)]
		if config == nil {
			continue
		}
		configs = append(configs, config.Config)
		// From a pass, so that a standby writes nothing, and only in the cluster that has the ConfigMap.
		if len(config.Faults) > 0 && (w.selfService || !p.notifier.visitor) && config.told.CompareAndSwap(false, true) {
			source := &corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: config.configMap.Namespace, Name: notify.ConfigMapName, UID: config.configMap.UID}
			p.events.send(source, corev1.EventTypeWarning, "NotificationConfigInvalid", strings.Join(config.Faults, "; "))
		}
	}
	audience := notify.AudienceOf(ro, configs...)
	if unread {
		audience.Faults = nil
	}
	return audience
}

func (p *turn) outbox() *notify.Outbox {
	if n := &p.memory.notices; n.outbox == nil {
		outbox, uid, all := p.newOutbox(p.key, p.memory.uid), p.memory.uid, &p.notifier.outboxes
		all.Store(uid, outbox)
		n.outbox, n.release = outbox, func() {
			all.CompareAndDelete(uid, outbox)
			outbox.Close()
		}
	}
	return p.memory.notices.outbox
}

func (p *turn) newOutbox(key types.NamespacedName, uid types.UID) *notify.Outbox {
	r := p.reconciler
	return r.notifier.courier.Outbox(notify.Owner{
		Rollout: key, Owned: p.memory.term.OpenWithin,
		Wake: func() { r.caches.wake.rollouts.ring(key) },
		Warn: func(message string) {
			r.events.record(rolloutKind, key, uid, rollout.Event{Warning: true, Reason: "NotificationFailed", Message: message})
		},
	})
}

func (r *reconciler) subjectOf(s rollout.Snapshot) notify.Subject {
	return notify.Subject{Rollout: s.Rollout, Runs: s.Runs, WholeRun: func(ctx context.Context, cut *v1alpha1.AnalysisRun) *v1alpha1.AnalysisRun {
		if whole, err := r.api.getRun(ctx, keyOf(cut)); err == nil && whole.UID == cut.UID {
			return &whole.AnalysisRun
		}
		return cut
	}}
}

// announce queues the notifications of a Rollout's Event. They see the Rollout from before the write that
// the Event tells of, as in Argo Rollouts: templates take currentStepIndex for the step that has ended.
func (p *turn) announce(event rollout.Event) {
	subject := notify.Subject{Rollout: p.memory.notices.last}
	if p.seen != nil {
		subject = p.subjectOf(*p.seen)
	}
	if subject.Rollout == nil {
		return
	}
	audience := p.audience(subject.Rollout)
	if audience.Empty() {
		return
	}
	// A new revision's number is written just after the status that announces it.
	for _, action := range p.planned {
		if ro, ok := action.Object.(*v1alpha1.Rollout); ok && action.Verb == rollout.Update {
			subject.Rollout = withAnnotation(subject.Rollout, v1alpha1.RevisionAnnotation, ro.Annotations[v1alpha1.RevisionAnnotation])
		}
	}
	p.outbox().Announce(audience, causedBy(event, subject))
}

// announceFor is announce for an Event that an Experiment's pass records on its Rollout, which is in the same shard.
func (p *turn) announceFor(key types.NamespacedName, event rollout.Event) {
	s, found := p.caches.snapshot(key)
	if !found {
		return
	}
	audience := p.audience(s.Rollout)
	if audience.Empty() {
		return
	}
	known, _ := p.notifier.outboxes.Load(s.Rollout.UID)
	outbox, found := known.(*notify.Outbox)
	if !found {
		// The Rollout has had no pass in this term, and nothing would remove its series.
		outbox = p.newOutbox(key, s.Rollout.UID)
		outbox.Close()
	}
	outbox.Announce(audience, causedBy(event, p.subjectOf(s)))
}

func causedBy(event rollout.Event, subject notify.Subject) notify.Subject {
	subject.Event = &notify.Event{Type: corev1.EventTypeNormal, Reason: event.Reason, Message: event.Message}
	if event.Warning {
		subject.Event.Type = corev1.EventTypeWarning
	}
	return subject
}

// withAnnotation removes the annotation if value is empty. The copy shares all else with ro.
func withAnnotation(ro *v1alpha1.Rollout, key, value string) *v1alpha1.Rollout {
	changed := *ro
	changed.Annotations = map[string]string{}
	maps.Copy(changed.Annotations, ro.Annotations)
	if changed.Annotations[key] = value; value == "" {
		delete(changed.Annotations, key)
	}
	return &changed
}

// settleNotices queues the conditions that have come to hold, and records those that were delivered. It is part
// of the pass, after the release's writes, so that the two never race. It takes and returns the pass's outcome,
// which a failure of its own does not spoil.
func (p *pass) settleNotices(ctx context.Context, wakeAt time.Time, outcome error) (time.Time, error) {
	if ctx.Err() != nil || isRoutine(outcome) || p.snapshot.Undecodable != nil {
		return wakeAt, outcome
	}
	again, err := p.settle(ctx)
	switch {
	case err == nil:
	case outcome == nil && (isRoutine(err) || errors.Is(err, shard.ErrLost)):
		return wakeAt, err
	default:
		p.log.Warn("Cannot record what was notified", "rollout", p.key.String(), "cause", err.Error())
		again = time.Now().Add(maxBackoff)
	}
	if !again.IsZero() {
		wakeAt = dueWithin(time.Until(again), wakeAt)
	}
	return wakeAt, outcome
}

func (p *pass) settle(ctx context.Context) (again time.Time, err error) {
	ro := p.snapshot.Rollout
	audience := p.audience(ro)
	if audience.Empty() && p.memory.notices.outbox == nil {
		return again, nil
	}
	p.memory.notices.last = ro
	review := audience.Review(p.subjectOf(p.snapshot))
	if !review.Settled() && !p.memory.proven {
		// The cache may lack what the last owner recorded.
		if err := p.readLive(ctx); err != nil {
			return again, err
		}
		return p.settle(ctx)
	}
	for _, failure := range slices.Compact(review.Errors) {
		p.log.Debug("A trigger's condition failed", "rollout", p.key.String(), "cause", failure)
	}
	p.outbox().TellFaults(audience)
	value, changed, again := p.outbox().Settle(review, time.Now())
	if !changed {
		return again, nil
	}
	return again, p.apply(ctx, []rollout.Action{{
		Verb: rollout.Update, Before: ro, Object: withAnnotation(ro, notify.Annotation, value), Why: "record what was notified",
	}})
}
