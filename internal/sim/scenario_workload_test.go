package sim

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// deployment is the scenario command of that name.
func (s *scenario) deployment(t *testing.T, d *datadriven.TestData) {
	if d.HasArg("gone") {
		s.putWorkload(nil)
		return
	}
	next := newDeployment(0)
	if s.stored.workload != nil {
		next = s.stored.workload.DeepCopy()
	}
	replicas := int(*next.Spec.Replicas)
	d.MaybeScanArgs(t, "replicas", &replicas)
	d.MaybeScanArgs(t, "image", &next.Spec.Template.Spec.Containers[0].Image)
	next.Spec.Replicas = new(int32(replicas))
	s.ApplyWorkload(next)
}

func newDeployment(replicas int32) *appsv1.Deployment {
	spec := newRollout().Spec
	d := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: spec.Selector, Template: spec.Template}}
	d.Name = "source"
	return d
}

// The new Deployment has the generation of the old one, and is older than the ReplicaSet that was planned from that.
func TestADeploymentReplacedDuringAPassIsReleased(t *testing.T) {
	c := New(Options{PodStart: time.Second})
	c.ApplyWorkload(newDeployment(0))
	ro := newRollout()
	ro.Spec = v1alpha1.RolloutSpec{
		Strategy:    v1alpha1.RolloutStrategy{Canary: &v1alpha1.CanaryStrategy{}},
		WorkloadRef: &v1alpha1.ObjectRef{Kind: "Deployment", Name: "source"},
	}
	c.Apply(ro)
	for !slices.ContainsFunc(c.controller.actions, func(a rollout.Action) bool { return a.Verb == rollout.Create }) {
		if !c.step() {
			t.Fatal("no ReplicaSet was planned")
		}
	}

	next := newDeployment(0)
	next.Spec.Template.Spec.Containers[0].Image = "v2"
	c.putWorkload(nil)
	c.ApplyWorkload(next)
	c.now = c.now.Add(2 * time.Second)
	check(t, c.Settle(time.Minute, time.Hour))
	check(t, errors.Join(checkOutcome(c), checkQuiet(c)))
}

func TestAnEarlyScaleDownOfTheDeploymentIsCaught(t *testing.T) {
	c := New(Options{PodStart: time.Second, Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
		plan := rollout.Decide(s, now)
		for _, action := range plan.Actions {
			if scale, ok := action.Object.(*autoscalingv1.Scale); ok {
				scale.Spec.Replicas = 2
			}
		}
		return plan
	}})
	c.ApplyWorkload(newDeployment(6))
	ro := newRollout()
	ro.Spec = v1alpha1.RolloutSpec{
		Replicas: new(int32(4)), Strategy: v1alpha1.RolloutStrategy{Canary: &v1alpha1.CanaryStrategy{}},
		WorkloadRef: &v1alpha1.ObjectRef{Kind: "Deployment", Name: "source", ScaleDown: "progressively"},
	}
	c.Apply(ro)
	if broken, ok := errors.AsType[*Violation](c.Run(time.Minute)); !ok || broken.Guarantee != "G2" {
		t.Errorf("got %v, want G2 to be broken", broken)
	}
}
