package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// TestAnUpdateTakesTheFewestWrites holds the benchmark's update to its least: eight sizes, the first of which
// comes with the ReplicaSet, one annotation, and a status for the start, each step and the end. The controller looks
// after every change in the world, as a real one does.
func TestAnUpdateTakesTheFewestWrites(t *testing.T) {
	var requests []string
	liveReads := 0
	c := New(Options{
		PodStart: 100 * time.Millisecond,
		OnWrite: func(a rollout.Action) {
			requests = append(requests, fmt.Sprintf("%s %s (%s)", a.Verb, a.Object.GetName(), a.Why))
		},
		Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
			plan := rollout.Decide(s, now)
			switch need := plan.Need; {
			case need == nil:
			case need.Live:
				liveReads++
			default:
				requests = append(requests, fmt.Sprintf("need %+v", *need))
			}
			return plan
		},
	})
	ro := newRollout()
	patch(t, &ro.Spec, `{replicas: 4, strategy: {canary: {steps: [{setWeight: 25}, {setWeight: 50}, {setWeight: 75}]}}}`)
	ro.Spec.Template.Spec.Containers[0].Image = "registry.example.com/app:1"
	c.Apply(ro)
	check(t, c.Settle(time.Minute, time.Hour))

	requests, liveReads = nil, 0
	ro.Spec.Template.Spec.Containers[0].Image = "registry.example.com/app:2"
	c.Apply(ro)
	for acted := true; acted || c.Tick(); {
		var err error
		acted, err = c.Turn()
		check(t, err)
		c.deliver(len(c.controller.undelivered), watchAll)
		for c.stepController() {
			c.deliver(len(c.controller.undelivered), watchAll)
		}
	}

	if status := c.Rollout().Status; status.Phase != "Healthy" || status.Replicas != 4 || status.UpdatedReplicas != 4 {
		t.Fatalf("the update ended as %+v", status)
	}
	if len(requests) != 14 || liveReads != 5 {
		t.Errorf("%d writes and %d live reads, want 14 and 5:\n%s", len(requests), liveReads, strings.Join(requests, "\n"))
	}
}
