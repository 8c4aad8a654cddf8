package sim

import (
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// These tests give the actors their turns in an order that no scenario can express.

// settledAt returns a cluster whose Rollout has that spec and is at rest.
func settledAt(t *testing.T, spec string) *Cluster {
	t.Helper()
	c, ro := New(Options{}), newRollout()
	patch(t, &ro.Spec, spec)
	setUp(c, ro)
	c.Apply(ro)
	check(t, c.Settle(time.Minute, time.Hour))
	return c
}

// controllerAlone lets the controller do all that it can while no other actor moves.
func controllerAlone(c *Cluster) {
	for range 100 {
		c.deliver(len(c.controller.undelivered), watchAll)
		c.stepController()
	}
}

func TestAPodThatTheStatusCallsReadyIsNotShedForFree(t *testing.T) {
	c := settledAt(t, `{replicas: 2, minReadySeconds: 3, strategy: {canary: {maxUnavailable: 0, steps: [{setWeight: 50}, {pause: {}}]}}}`)
	c.Break("v2")
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Template.Spec.Containers[0].Image = "v2" })
	check(t, c.Run(10*time.Second))

	// A restart has the pods read, which show a failure that their ReplicaSet has not reported.
	c.sicken(c.pods[1])
	c.Restart()
	c.Edit(func(spec *v1alpha1.RolloutSpec) {
		spec.Replicas, spec.Strategy.Canary.Steps[0].SetWeight = new(int32(4)), new(int32(100))
	})
	c.deliver(len(c.controller.undelivered), watchAll)
	c.stepController()

	// The pod is ready again before the plan is carried out, so the available one could go in its place.
	c.Mend()
	c.runKubelet()
	controllerAlone(c)
	check(t, c.checker.err)
	check(t, finish(c))
	check(t, checkOutcome(c))
}

func TestAPodThatTheStatusLeavesOutIsRelabelled(t *testing.T) {
	c := settledAt(t, `{replicas: 1, strategy: {blueGreen: {activeService: active, previewMetadata: {labels: {role: canary}}}}}`)
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Template.Spec.Containers[0].Image = "v2" })
	// The ReplicaSet controller's cache never gets the pod that it creates here.
	turns := func() {
		for range 5 {
			controllerAlone(c)
			for _, rs := range c.ReplicaSets() {
				c.syncReplicaSet(rs)
			}
		}
	}
	turns()
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = new(int32(0)) })
	turns()
	if s := &c.Rollout().Status; s.StableRS != s.CurrentPodHash || len(c.livePods("app-"+s.StableRS)) != 1 {
		t.Fatalf("want a promotion with one pod left over, got\n%s", summary(c))
	}

	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = new(int32(1)) })
	controllerAlone(c)
	check(t, finish(c))
	check(t, checkOutcome(c))
}

func TestACanaryBelowItsFloorGetsNoTraffic(t *testing.T) {
	c := settledAt(t, `{replicas: 3, strategy: {canary: {stableService: stable, canaryService: canary, minPodsPerReplicaSet: 2, drainSeconds: 0,
		trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {}}}, replicaProgressThreshold: {type: Pods, value: 1}, steps: [{setWeight: 50}, {pause: {}}]}}}`)
	c.Edit(func(spec *v1alpha1.RolloutSpec) {
		spec.Replicas, spec.Template.Spec.Containers[0].Image = new(int32(1)), "v2"
	})
	controllerAlone(c)

	// Stable has not finished scaling down, which keeps the canary at one pod. That covers the weight.
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = new(int32(2)) })
	canary := c.Rollout().Status.CurrentPodHash
	for range 5 {
		c.syncReplicaSet(c.stored.replicaSet(canary))
		c.seePods()
		c.runKubelet()
		controllerAlone(c)
	}
	if rs := c.stored.replicaSet(canary); *rs.Spec.Replicas != 1 || rs.Status.AvailableReplicas != 1 {
		t.Fatalf("want the canary held at one available pod, got\n%s", summary(c))
	}
	check(t, c.checker.err)
	check(t, finish(c))
	check(t, checkOutcome(c))
}
