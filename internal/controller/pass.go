package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// maxDecisions is well above what one pass can need, so that a fault in Decide cannot hold a worker.
const maxDecisions = 12

// timerSlack is the most that the wait after a refused eviction delays a Plan's timers. Without any, a
// Plan that polls its pods would ask for the eviction as often.
const timerSlack = 3 * time.Second

// pass is one look at one Rollout: snapshot, decide, apply.
type pass struct {
	*turn
	caller   *caller
	verifier *verifier
	snapshot rollout.Snapshot
	// lagging means that the caches had not caught up with what is known of this Rollout.
	lagging bool
	// presumed means that the Snapshot is live but for its Rollout, which is the cache's and may prove stale.
	presumed bool
}

// run returns when the Rollout is due again, or zero if only a watch event can make it so.
func (p *pass) run(ctx context.Context) (time.Time, error) {
	p.rollCallOf(ctx, p.memory.term)
	at := p.caches.position()
	cached, found := p.caches.snapshot(p.key)
	if !found {
		return time.Time{}, errors.Join(p.letGo(ctx), p.releaseRules(ctx, nil), p.releaseIngresses(ctx, nil))
	}
	if cached.Rollout.UID != p.memory.uid {
		p.forget(true)
		p.memory.uid = cached.Rollout.UID
	}
	routing := p.caches.routing.addCached(&cached)
	templates := p.caches.gather(p.key.Namespace, rollout.TemplateRefs(cached.Rollout))
	cached.Templates, cached.TemplateError = templates.specs, templates.fault
	p.snapshot, p.seen, at.routing = cached, &p.snapshot, routing.at

	p.lagging = !p.memory.admits(at, append(contents(cached, routing), templates.objects...))
	workload, current := p.caches.workloads.last(cached.Rollout)
	needsLive := !current || workload != cached.Workload || p.memory.retry > 0 || routing.blind || templates.blind || p.memory.blind
	if p.lagging && !needsLive && time.Now().Before(p.memory.deadline) {
		return p.memory.deadline, nil
	}
	if p.lagging || needsLive {
		if err := p.readLive(ctx); err != nil {
			return time.Time{}, err
		}
	}
	wakeAt, err := p.decideAndApply(ctx)
	wakeAt, err = p.settleNotices(ctx, wakeAt, err)
	if err != nil {
		return time.Time{}, err
	}
	if _, until := p.memory.reverts.standing(time.Now()); !until.IsZero() {
		wakeAt = dueWithin(time.Until(until), wakeAt)
	}
	if p.memory.blind || routing.blind || templates.blind || p.caches.workloads.blind(p.snapshot.Rollout) || !p.caches.routing.watchesAll(p.snapshot.Rollout) {
		wakeAt = dueWithin(routingPoll, wakeAt)
	}
	return wakeAt, errors.Join(p.releaseRules(ctx, p.snapshot.Rollout), p.releaseIngresses(ctx, p.snapshot.Rollout))
}

func (p *pass) decideAndApply(ctx context.Context) (time.Time, error) {
	for range maxDecisions {
		p.snapshot.Reverts, _ = p.memory.reverts.standing(time.Now())
		p.snapshot.Answers, p.snapshot.CountsHeldSince = p.memory.calls.read(), p.memory.countsHeldSince
		p.addFindings()
		plan := rollout.Decide(p.snapshot, time.Now())
		if len(plan.Actions) > 0 && !p.memory.proven {
			plan = rollout.Plan{Need: &rollout.Need{Live: true}}
		}
		if plan.Need != nil {
			if err := p.satisfy(ctx, plan.Need); err != nil {
				return time.Time{}, err
			}
			continue
		}

		if current, err := p.confirm(ctx, plan); err != nil {
			return time.Time{}, err
		} else if !current {
			continue
		}

		p.memory.countsHeldSince = plan.CountsHeldSince
		p.startCalls(plan.Calls)
		plan.WakeAt = p.inquire(plan)
		err := p.apply(ctx, plan.Actions)
		if err == nil {
			p.memory.calls.recorded(p.snapshot)
		}
		switch rejected, ok := errors.AsType[*rejection](err); {
		case !ok:
		case rejected.kind == replicaSetKind:
			if err := p.learnFrom(ctx, rejected); err != nil {
				return time.Time{}, err
			}
			continue
		case rejected.admission == nil:
			// The status gives the name, so whoever has it is in the next live Snapshot.
			return time.Time{}, errOvertaken
		}
		if errors.Is(err, errBudgetRefused) {
			// A budget's status trails its pods, so a first refusal is often out of date within a second.
			p.memory.evictionWait = min(max(2*p.memory.evictionWait, time.Second), rollout.EvictionRetry)
			return dueAfterRefusal(time.Now(), p.memory.evictionWait, plan.WakeAt), nil
		}
		if cause := p.snapshot.RouterError; cause != nil && err == nil && reportsFirst(plan.Actions, cause) {
			for _, event := range routingEvents(cause) {
				p.record(event)
			}
		}
		p.memory.evictionWait = 0
		if len(plan.Actions) > 0 {
			// The watch normally brings the next pass much sooner.
			return dueWithin(patience, plan.WakeAt), err
		}
		if plan.Waiting != "" {
			p.log.Debug("Waiting", "rollout", p.key.String(), "for", plan.Waiting)
			if p.lagging {
				// A watch that is stuck would not tell when the wait is over.
				return dueWithin(patience, plan.WakeAt), nil
			}
		}
		return plan.WakeAt, nil
	}
	return time.Time{}, fmt.Errorf("no plan after %d decisions", maxDecisions)
}

func (p *pass) satisfy(ctx context.Context, need *rollout.Need) (err error) {
	switch {
	case need.Live && p.memory.proven:
		err = p.readAround(ctx)
	case need.Live:
		err = p.readLive(ctx)
	case need.DryRun != nil:
		p.snapshot.Admission, err = p.api.dryRun(ctx, need.DryRun)
	default:
		p.snapshot.Pods, err = p.api.listPods(ctx, p.snapshot.Rollout, need.Pods)
		p.snapshot.PodDepth = need.Pods
	}
	return err
}

// learnFrom adds the API server's answer to a failed Create to the Snapshot.
func (p *pass) learnFrom(ctx context.Context, rejected *rejection) error {
	if before := p.snapshot; len(p.written) > 0 || !before.Live {
		if err := p.readLive(ctx); err != nil {
			return err
		}
		if !sameRevision(before, p.snapshot) {
			return errOvertaken
		}
	}
	if rejected.admission != nil {
		p.snapshot.Admission = rejected.admission
		return nil
	}
	holder, err := p.api.builtin.AppsV1().ReplicaSets(p.key.Namespace).Get(ctx, rejected.name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("read ReplicaSet %s: %w", rejected.name, err)
	}
	p.snapshot.ReplicaSets = slices.DeleteFunc(p.snapshot.ReplicaSets, func(rs *appsv1.ReplicaSet) bool { return rs.Name == holder.Name })
	p.snapshot.ReplicaSets = append(p.snapshot.ReplicaSets, holder)
	return nil
}

// sameRevision reports whether both Snapshots would have the same ReplicaSet created.
func sameRevision(a, b rollout.Snapshot) bool {
	sameWorkload := a.Workload == b.Workload ||
		(a.Workload != nil && b.Workload != nil && a.Workload.UID == b.Workload.UID && a.Workload.Generation == b.Workload.Generation)
	return sameWorkload && a.Rollout.Generation == b.Rollout.Generation &&
		ptr.Equal(a.Rollout.Status.CollisionCount, b.Rollout.Status.CollisionCount)
}

// dueAfterRefusal ends the wait after a refused eviction early if the Plan has a timer before that.
func dueAfterRefusal(now time.Time, wait time.Duration, wakeAt time.Time) time.Time {
	if !wakeAt.IsZero() {
		wait = min(wait, max(wakeAt.Sub(now), timerSlack))
	}
	return now.Add(wait)
}

// dueWithin returns wakeAt, unless it is zero or more than limit away.
func dueWithin(limit time.Duration, wakeAt time.Time) time.Time {
	if latest := time.Now().Add(limit); wakeAt.IsZero() || wakeAt.After(latest) {
		return latest
	}
	return wakeAt
}
