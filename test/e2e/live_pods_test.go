//go:build linux

package e2e

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestEphemeralMetadataChangesOnLivePods(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: `{canary: {
    canaryMetadata: {labels: {role: canary}, annotations: {note: trial}},
    stableMetadata: {labels: {role: stable}},
    steps: [{setWeight: 33}, {pause: {}}]}}`})
	awaitMarks := func(want map[string]int) {
		t.Helper()
		s.eventually("the pods' metadata", func(ctx context.Context) error {
			list, err := s.cluster.Client.CoreV1().Pods(s.namespace).List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			marks := map[string]int{}
			for _, pod := range list.Items {
				marks[strings.TrimSpace(pod.Spec.Containers[0].Image+" "+pod.Labels["role"]+" "+pod.Annotations["note"])]++
			}
			return sandboxtest.Expect(maps.Equal(marks, want), "have %v, want %v", marks, want)
		})
	}
	awaitMarks(map[string]int{"v1 stable": 3})

	a.release("v2")
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	awaitMarks(map[string]int{"v1 stable": 2, "v2 canary trial": 1})
	canary := s.kubectl("get", "pods", "--selector=role=canary", "--output=jsonpath={.items[0].metadata.name}")

	a.promote()
	a.awaitHealthy("v2")
	awaitMarks(map[string]int{"v2 stable": 3})
	if now := a.podNames(); !slices.Contains(now, canary) {
		t.Errorf("the canary pod %s was replaced and not relabelled: the pods are %v", canary, now)
	}
}

func TestRestartHonoursDisruptionBudget(t *testing.T) {
	t.Parallel()
	for _, policy := range []v1alpha1.PodReplacementPolicy{v1alpha1.TerminationStarted, v1alpha1.TerminationComplete} {
		t.Run(string(policy), func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			// With one worker, a pass that waited for the budget would stall the other Rollout.
			controller, proxy := s.startProxiedController("--rollout-threads=1")
			a := s.deploy(manifest{
				strategy: `{canary: {maxSurge: 0, maxUnavailable: 3}}`, spec: "podReplacementPolicy: " + string(policy), start: 300 * time.Millisecond,
			})
			old := a.podNames()
			s.kubectl("create", "poddisruptionbudget", "web", "--selector=app=web", "--min-available=3")

			a.restart()
			controller.AwaitLog(`msg=Refused .*disruption budget`)
			s.deploy(manifest{name: "other", replicas: 1, strategy: noSteps})
			a.requireSamePods(old)
			evictions := slices.DeleteFunc(proxy.Writes(), func(write sandboxtest.Request) bool { return write.Subresource != "eviction" })
			if len(evictions) > 10 {
				t.Errorf("the refused eviction was tried %d times", len(evictions))
			}

			s.kubectl("patch", "poddisruptionbudget", "web", "--patch", `{"spec":{"minAvailable":2}}`)
			a.awaitReplaced(old, pods{"v1": 3})
			a.awaitHealthy("v1")
			a.requireWithin(bounds{maxPods: 3, minReady: 2})
		})
	}
}
