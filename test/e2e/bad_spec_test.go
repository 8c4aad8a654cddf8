//go:build linux

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const noSteps = `{canary: {}}`

func TestInvalidSpecLeavesPodsAlone(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name          string
		spoil         func(*manifest)
		field, reason string
	}{
		{"weight", func(m *manifest) { m.strategy = `{canary: {steps: [{setWeight: 140}]}}` }, "steps[0].setWeight", "100"},
		{"missing Service", func(m *manifest) { m.strategy = `{canary: {stableService: absent}}` }, "stableService", "absent"},
		{"pod template", func(m *manifest) { m.container = `ports: [{containerPort: 70000}]` }, "spec.template.spec.containers[0].ports[0].containerPort", "65535"},
		{"unreadable number", func(m *manifest) { m.strategy = `{canary: {maxSurge: 99999999999}}` }, "spec.strategy.canary.maxSurge", "99999999999"},
		{"unreadable quantity", func(m *manifest) { m.container = `resources: {limits: {cpu: plenty}}` }, "containers[0].resources.limits.cpu", "plenty"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			s.startController()
			a := s.deploy(manifest{strategy: noSteps})
			before := a.podNames()

			bad := a.manifest
			bad.replicas = 5
			test.spoil(&bad)
			a.apply(bad.yaml("v2"))
			status := a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", test.field, test.reason)
			if status.Phase != v1alpha1.RolloutPhaseDegraded || status.StableRS != a.hashOf("v1") {
				t.Errorf("the phase is %s and the stable hash %q; want Degraded and that of v1", status.Phase, status.StableRS)
			}
			if sets := a.replicaSets(); len(sets) != 1 || *sets["v1"].Spec.Replicas != 3 {
				t.Errorf("there are %d ReplicaSets and v1 asks for %d pods; want 1 and 3", len(sets), *sets["v1"].Spec.Replicas)
			}

			a.release("v1")
			a.awaitHealthy("v1")
			a.requireSamePods(before)
			a.requireWithin(bounds{maxPods: 3, minReady: 3})
		})
	}
}

func TestUndecodableRolloutStallsNoOther(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	listed := s.newApp(manifest{name: "listed", strategy: `{canary: {maxSurge: 99999999999}}`})
	listed.release("v1")
	s.startController()
	listed.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "maxSurge")

	watched := s.newApp(manifest{name: "watched", strategy: noSteps, container: `resources: {requests: {memory: lots}}`})
	watched.release("v1")
	watched.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "requests.memory")

	healthy := s.deploy(manifest{strategy: noSteps})
	healthy.release("v2")
	healthy.awaitHealthy("v2")

	listed.strategy = noSteps
	listed.release("v1")
	listed.awaitHealthy("v1")
}

func TestQuotaRefusalIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: noSteps})
	before := a.podNames()
	s.kubectl("create", "quota", "one", "--hard=count/replicasets.apps=1")
	s.eventually("the quota to count the ReplicaSet", func(context.Context) error {
		used := s.kubectl("get", "quota", "one", "--output=jsonpath={.status.used}")
		return sandboxtest.Expect(strings.Contains(used, `"1"`), "it has used %s", used)
	})

	a.release("v2")
	a.awaitCondition(v1alpha1.RolloutProgressing, "ReplicaSetCreateError", "exceeded quota")
	s.awaitEvent("ReplicaSetCreateError", "exceeded quota")
	a.requireSamePods(before)

	s.kubectl("delete", "quota", "one")
	a.awaitHealthy("v2")
}
