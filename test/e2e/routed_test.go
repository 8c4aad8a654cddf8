//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

const (
	routedDrain = 2 * time.Second

	weightedRoute = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web},
  spec: {rules: [{backendRefs: [{name: stable, port: 80, weight: 100}, {name: canary, port: 80, weight: 0}]}]}}`
)

// routedCanary is a strategy with these further entries, behind weightedRoute.
func routedCanary(entries string) string {
	return fmt.Sprintf(`{canary: {stableService: stable, canaryService: canary, drainSeconds: %d,
    trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {httpRoute: web}}}, %s}}`, routedDrain/time.Second, entries)
}

func deployRouted(t *testing.T, m manifest) (*app, *history) {
	t.Helper()
	s := newSpace(t)
	s.cluster.InstallGatewayAPI(t)
	s.startController()
	s.createServices("stable", "canary")
	s.apply(weightedRoute)
	a := s.deploy(m)
	s.awaitService("stable", a.hashOf("v1"))
	return a, a.record()
}

// setFailure makes every pod of an image fail, or mends them.
func (a *app) setFailure(image string, failure sandbox.Failure) {
	a.t.Helper()
	a.kubectl("annotate", "pods", "--overwrite", "--selector", v1alpha1.HashLabel+"="+a.hashOf(image), sandbox.FailAnnotation+"="+string(failure))
}

func (a *app) awaitNoCondition(kind v1alpha1.RolloutConditionType) {
	a.t.Helper()
	a.awaitStatus("rid of "+string(kind), func(s v1alpha1.RolloutStatus) bool {
		return !slices.ContainsFunc(s.Conditions, func(c v1alpha1.RolloutCondition) bool { return c.Type == kind && c.Status == "True" })
	})
}

func TestSmallWeightKeepsThePodFloor(t *testing.T) {
	t.Parallel()
	a, h := deployRouted(t, manifest{replicas: 10, start: 500 * time.Millisecond,
		strategy: routedCanary(`minPodsPerReplicaSet: 2, steps: [{setWeight: 5}, {pause: {}}]`)})
	a.release("v2")
	h.awaitShares(map[string]int{"v1": 95, "v2": 5})
	a.awaitPods(pods{"v1": 10, "v2": 2})
	h.requireAlways("two canary pods at most, and both ready before any traffic", func(m moment) bool {
		return m.live["v2"] <= 2 && (m.shares()["v2"] == 0 || m.ready["v2"] == 2)
	})
	h.requireCovered(a.replicas)
}

func TestLowerWeightMovesTrafficBeforePods(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		dynamic bool
		at90    pods
		at10    pods
	}{
		"fixed stable":   {false, pods{"v1": 10, "v2": 9}, pods{"v1": 10, "v2": 1}},
		"dynamic stable": {true, pods{"v1": 1, "v2": 9}, pods{"v1": 9, "v2": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, h := deployRouted(t, manifest{replicas: 10, start: 500 * time.Millisecond, strategy: routedCanary(fmt.Sprintf(
				`dynamicStableScale: %t, steps: [{setWeight: 90}, {pause: {}}, {setWeight: 10}, {pause: {}}]`, test.dynamic))})
			a.release("v2")
			h.awaitShares(map[string]int{"v1": 10, "v2": 90})
			a.awaitPods(test.at90)
			a.awaitPause(1, test.at90)

			lowering, asked := a.record(), time.Now()
			a.promote()
			h.awaitShares(map[string]int{"v1": 90, "v2": 10})
			a.awaitPods(test.at10)
			h.requireCovered(a.replicas)
			lowering.requireNotBefore(asked.Add(routedDrain), "a smaller canary", func(m moment) bool { return m.live["v2"] < 9 })
		})
	}
}

func TestEnforceMaxSurgeCapsARoutedCanary(t *testing.T) {
	t.Parallel()
	a, h := deployRouted(t, manifest{replicas: 40, start: 200 * time.Millisecond,
		strategy: routedCanary(`dynamicStableScale: true, enforceMaxSurge: true, maxSurge: 25%, steps: [{setWeight: 100}]`)})
	a.release("v2")
	// One wait for each round, so that a slow machine does not have to fit them all into one.
	for _, weight := range []int{25, 50, 75, 100} {
		h.await(fmt.Sprint("weight ", weight), func(m moment) bool { return m.shares()["v2"] >= weight })
	}
	a.awaitPods(pods{"v2": 40})
	a.requireWithin(bounds{maxPods: 50, minReady: 40})
	h.requireCovered(a.replicas)
}

func TestUnreadyCanaryLosesItsTrafficUntilItReturns(t *testing.T) {
	t.Parallel()
	a, h := deployRouted(t, manifest{replicas: 10, strategy: routedCanary(`steps: [{setWeight: 20}, {pause: {}}]`)})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 10, "v2": 2})
	h.awaitShares(map[string]int{"v1": 80, "v2": 20})
	before := a.podNames()

	a.setFailure("v2", sandbox.FailUnready)
	h.awaitShares(map[string]int{"v1": 100})
	a.awaitCondition(v1alpha1.RolloutHeld, "TrafficWithdrawn", "0 of 2 pods")

	returning := a.record()
	a.setFailure("v2", sandbox.FailNone)
	h.awaitShares(map[string]int{"v1": 80, "v2": 20})
	returning.requireCovered(a.replicas)
	a.awaitNoCondition(v1alpha1.RolloutHeld)
	a.awaitPause(1, pods{"v1": 10, "v2": 2})
	a.requireSamePods(before)

	// The reverse does not hold: unapproved code gets no more traffic because stable is down.
	a.setFailure("v1", sandbox.FailUnready)
	a.awaitStatus("aware of the loss", func(s v1alpha1.RolloutStatus) bool { return s.AvailableReplicas == 2 })
	a.setFailure("v1", sandbox.FailNone)
	a.awaitStatus("whole", func(s v1alpha1.RolloutStatus) bool { return s.AvailableReplicas == 12 })
	h.requireAlways("no more than the step's weight on the canary", func(m moment) bool { return m.shares()["v2"] <= 20 })
}
