//go:build linux

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// passes returns the sample that counts the controller's passes over a Rollout.
func (p *process) passes(a *app) (count int) {
	p.t.Helper()
	_, sample, _ := strings.Cut(p.Get("/metrics"), fmt.Sprintf("rollout_reconcile_count{name=%q,namespace=%q}", a.name, a.namespace))
	_, _ = fmt.Sscan(sample, &count) // No sample is no pass.
	return count
}

func TestSettledRolloutCostsNoWrites(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	first := s.startController()
	s.createServices("stable", "canary")
	a := s.deploy(manifest{strategy: canaryWithServices})
	paused := s.deploy(manifest{name: "paused", strategy: cappedCanary})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	a.promote()
	a.awaitHealthy("v2")
	paused.release("v2")
	paused.awaitPause(1, pods{"v1": 2, "v2": 1})
	s.awaitService("stable", a.hashOf("v2"))
	s.eventually("the controller to fall silent", func(context.Context) error {
		before := first.Log()
		time.Sleep(2 * time.Second)
		return sandboxtest.Expect(first.Log() == before, "it is still at work")
	})
	first.Stop()

	second, proxy := s.startProxiedController("--rollout-resync=1")
	s.eventually("several passes over each Rollout", func(context.Context) error {
		return sandboxtest.Expect(second.passes(a) >= 4 && second.passes(paused) >= 4, "there were fewer than 4")
	})
	if writes := proxy.Writes("leases"); len(writes) > 0 {
		t.Errorf("settled Rollouts cost these writes: %+v", writes)
	}
}

func TestBusyReleaseLosesNoEvent(t *testing.T) {
	t.Parallel()
	// More steps than client-go's defaults would let through, by reason or in all.
	const steps = 30
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: `{canary: {steps: [` + strings.Repeat(`{setWeight: 33}, {setWeight: 66}, `, steps/2) + `]}}`})
	a.release("v2")
	a.awaitHealthy("v2")
	s.awaitEvent("RolloutCompleted", a.hashOf("v2"))
	s.awaitEvent("NewReplicaSetCreated", a.hashOf("v2"))
	s.awaitEvent("ScalingReplicaSet", a.hashOf("v2"))

	events, err := s.events(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	completed := 0
	for _, event := range events {
		if event.Reason == "RolloutStepCompleted" {
			completed++
		}
		if strings.Contains(event.Message, "combined from similar") {
			t.Errorf("Events were merged: %s", event.Message)
		}
	}
	if completed != steps {
		t.Errorf("%d steps gave %d RolloutStepCompleted Events", steps, completed)
	}
	if described := s.kubectl("describe", "rollout", a.name); !strings.Contains(described, "rollouts-controller") {
		t.Errorf("kubectl describe shows no Events:\n%s", described)
	}
}

func TestMetricsFollowTheRollout(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	controller := s.startController()
	a := s.deploy(manifest{strategy: noSteps})
	controller.Get("/healthz")
	controller.Get("/readyz")
	metrics := controller.Get("/metrics")
	for _, series := range []string{
		`rollout_reconcile_bucket{name="web"`, `rollout_events_total{name="web"`,
		"argo_rollouts_controller_info{", "build_info{", "go_goroutines ", "process_cpu_seconds_total ", "workqueue_depth{",
	} {
		if !strings.Contains(metrics, "\n"+series) {
			t.Errorf("/metrics lacks %s", series)
		}
	}

	s.kubectl("delete", "rollout", a.name)
	s.awaitEvent("RolloutDeleted", a.name)
	s.eventually("the Rollout's series to go", func(context.Context) error {
		return sandboxtest.Expect(!strings.Contains(controller.Get("/metrics"), `name="web"`), "some are left")
	})
}

func TestFailedWriteIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	controller := s.startController()
	controller.mayLogErrors = true
	a := s.deploy(manifest{strategy: noSteps})
	old := a.podNames()
	// The API server cannot evict a pod that two budgets match.
	s.kubectl("create", "poddisruptionbudget", "one", "--selector=app=web", "--max-unavailable=1")
	s.kubectl("create", "poddisruptionbudget", "two", "--selector=app=web", "--max-unavailable=1")
	a.restart()
	s.awaitEvent("ReconciliationError", "more than one PodDisruptionBudget")
	if !strings.Contains(controller.Get("/metrics"), `rollout_reconcile_error{name="web"`) {
		t.Error("/metrics does not count the failure")
	}
	s.kubectl("delete", "poddisruptionbudget", "one", "two")
	a.awaitReplaced(old, pods{"v1": 3})
}
