package rollout

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
)

// verification is what AWS has to confirm before pods go or a release moves on. It is empty at rest, also
// for a controller that has just started, because the status and the exposures show what was confirmed.
type verification struct {
	checks   []alb.Check
	findings map[string]alb.Finding
	// ingresses names those whose resources the status shows.
	ingresses []string
}

// verify sets the ALB Ingresses' confirmations. The exposures must have been read.
func (v *view) verify(s Snapshot) {
	if !s.VerifyTargetGroups {
		return
	}
	aws := verification{findings: s.Findings}
	var ofIngresses []alb.Check
	var splits []*router.Split
	for i, r := range v.routers {
		if check, ok := alb.CheckOfRouter(r); ok {
			ofIngresses, splits = append(ofIngresses, check), append(splits, v.states[i].Split)
			aws.ingresses = append(aws.ingresses, check.Rules.Ingress)
		}
	}
	if len(ofIngresses) == 0 && v.blueGreen == nil {
		return
	}
	if !v.weightsOnRecord(aws.ingresses) || slices.ContainsFunc(v.revisions, v.overexposed) {
		aws.checks = ofIngresses
	}
	for i, split := range splits {
		if split.Confirmation = router.Confirmed; len(aws.checks) > 0 && !aws.findings[ofIngresses[i].Key].Verified {
			split.Confirmation = router.Pending
		}
	}
	for _, l := range v.lanes() {
		if v.justSwitched(l) {
			aws.checks = append(aws.checks, alb.CheckOfService(l.balanced()))
		}
	}
	v.aws = aws
}

// weightsOnRecord reports whether the stored status calls the weights, as they are now, verified on these Ingresses.
func (v *view) weightsOnRecord(ingresses []string) bool {
	stored, now := &v.ro.Status, weights(v)
	if now == nil {
		return false
	}
	now.Verified = new(true)
	return sameWeights(stored.Canary.Weights, now) &&
		slices.EqualFunc(stored.ALBs, ingresses, func(s v1alpha1.ALBStatus, name string) bool { return s.Ingress == name })
}

// drained is the lanes of an exposure once the drain that is under way, if any, is over.
func (e exposure) drained() map[string]int {
	if e.At.IsZero() {
		return e.Lanes
	}
	return e.Next
}

// overexposed reports whether a revision's exposure has to fall, which takes a confirmation.
func (v *view) overexposed(r *revision) bool {
	return !maps.Equal(r.exposure.drained(), exposure{}.raised(v, r, v.lanes()).Lanes)
}

// justSwitched reports whether a lane's Service has left a revision that it may still lead to. Ping-pong
// switches before the pods start, so that readiness gates can see to their targets, and an idle canary lane has none to await.
func (v *view) justSwitched(l *lane) bool {
	if l.service == nil || l.open() || v.pingPong || (l == v.trial && v.lanesMeet()) {
		return false
	}
	return slices.ContainsFunc(v.revisions, func(r *revision) bool {
		_, lingers := r.exposure.drained()[l.name]
		return lingers && !l.reaches(r)
	})
}

// balanced is the lane's Service that a load balancer leads to.
func (l *lane) balanced() *corev1.Service { return cmp.Or(l.paired, l.service) }

// lanesMeet reports whether both lanes' Services select the same pods.
func (t traffic) lanesMeet() bool {
	return t.trial != nil && len(t.main.hashes) > 0 && len(t.trial.hashes) > 0 && t.main.hashes[0] == t.trial.hashes[0]
}

// awaited returns the first of the matching checks that has not passed, or nil.
func (a verification) awaited(matches func(alb.Check) bool) *alb.Check {
	for i, check := range a.checks {
		if matches(check) && !a.findings[check.Key].Verified {
			return &a.checks[i]
		}
	}
	return nil
}

func (a verification) pending() *alb.Check {
	return a.awaited(func(alb.Check) bool { return true })
}

// lacksTargets reports whether a lane's target groups have yet to get the pods that its Service now selects.
func (t traffic) lacksTargets(l *lane) bool {
	return t.aws.awaited(func(check alb.Check) bool { return check.Service != nil && check.Service == l.balanced() }) != nil
}

// mayNotRise reports whether a lane's weight has to wait for its targets. Stable's does only while the
// other lane leads to the same pods: AWS must not hold up an abort (G5).
func (t traffic) mayNotRise(l *lane) bool {
	return t.lacksTargets(l) && (l == t.trial || t.lanesMeet())
}

// targetsRegistered holds a blue-green release, after the switch, until the load balancer has followed.
func targetsRegistered(v *view, c *course) wait {
	if v.lacksTargets(v.main) && !c.skipsSteps(v) {
		return OnTraffic.wait("the target groups of Service %s to be verified", v.main.service.Name)
	}
	return noWait
}

// hold explains the wait for a check that is pending.
func (a verification) hold() *condition {
	check := a.pending()
	return heldBy(reasonRouteUnconfirmed, "The release waits for AWS, and keeps the pods that may still have traffic. "+
		cmp.Or(a.findings[check.Key].Message, check.Subject+" is being verified"))
}

// restate sets status.albs, and status.alb to the last of them. What was found earlier stands until more is known.
func (a verification) restate(status *v1alpha1.RolloutStatus) {
	known := status.ALBs
	status.ALB, status.ALBs = nil, nil
	for _, check := range a.checks {
		if found := a.findings[check.Key].Resources; found.Ingress != "" {
			known = append([]v1alpha1.ALBStatus{found}, known...)
		}
	}
	for _, name := range a.ingresses {
		if i := slices.IndexFunc(known, func(s v1alpha1.ALBStatus) bool { return s.Ingress == name }); i >= 0 {
			status.ALB, status.ALBs = new(known[i]), append(status.ALBs, known[i])
		}
	}
}
