//go:build linux

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// sync applies all of a routed app again, as a tool does that ignores no difference.
func (a *app) sync(image string, flags ...string) {
	a.t.Helper()
	documents := []string{weightedRoute, a.yaml(image)}
	for _, name := range []string{"stable", "canary"} {
		documents = append(documents, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: web}, ports: [{port: 80}]}}`, name))
	}
	apply := a.cluster.KubectlCommand(a.t.Context(), append([]string{"apply", "-n", a.namespace, "-f", "-", "--field-manager=git"}, flags...)...)
	apply.Stdin = strings.NewReader("---\n" + strings.Join(documents, "\n---\n"))
	if output, err := apply.CombinedOutput(); err != nil {
		a.t.Fatalf("kubectl apply: %v\n%s", err, output)
	}
}

func TestSyncsThroughoutARelease(t *testing.T) {
	t.Parallel()
	a, h := deployRouted(t, manifest{replicas: 4,
		strategy: routedCanary(`scaleDownDelaySeconds: 0, steps: [{setWeight: 25}, {pause: {}}, {setWeight: 75}, {pause: {}}]`)})
	serverSide := []string{"--server-side", "--force-conflicts"}

	a.sync("v2")
	a.awaitPause(1, pods{"v1": 4, "v2": 1})
	a.sync("v2")
	h.awaitShares(map[string]int{"v1": 75, "v2": 25})
	a.promote()
	a.awaitPause(3, pods{"v1": 4, "v2": 3})
	// A server-side apply also takes the hash out of each Service's selector.
	for range 3 {
		a.sync("v2", serverSide...)
		h.awaitShares(map[string]int{"v1": 25, "v2": 75})
	}
	status := a.awaitCondition(v1alpha1.RolloutReverted, "KeepsBeingReverted", "HTTPRoute web keeps being reverted by git")
	a.awaitEvent("KeepsBeingReverted", "by git")
	if *status.CurrentStepIndex != 3 || len(status.PauseConditions) == 0 {
		t.Errorf("the syncs moved the release: %+v", status)
	}

	a.promote()
	a.sync("v2", serverSide...)
	a.awaitPods(pods{"v2": 4})
	a.sync("v2", serverSide...)
	h.awaitShares(map[string]int{"v2": 100})
	a.awaitHealthy("v2")
	a.requireWithin(bounds{maxPods: 8, minReady: 4})
	h.requireAlways("no revision with more traffic than it covers", func(m moment) bool {
		for image, share := range m.shares() {
			// A Service that a sync has just stripped of its hash leads to every pod.
			if image != "" && share*a.replicas > m.ready[image]*100 {
				return false
			}
		}
		return true
	})
}

func TestFieldsThatTheCRDDroppedAreReported(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	controller := s.startController()
	a := s.deploy(manifest{replicas: 1, strategy: `{canary: {}}`, spec: `podReplacementPolicy: TerminationComplete`})
	// That is what a CRD without the field leaves: it is in the last applied manifest, and not in the spec.
	a.patchSpec(`{"podReplacementPolicy":null}`)
	a.awaitCondition(v1alpha1.RolloutUnsupported, "FieldsIgnored", "spec.podReplacementPolicy: was applied but is not stored")
	a.release("v1")
	a.awaitNoCondition(v1alpha1.RolloutUnsupported)

	s.eventually("the shipped CRD to be found complete", func(context.Context) error {
		return sandboxtest.Expect(strings.Contains(controller.Get("/metrics"), "\noutrigger_crd_missing_fields 0\n"), "the metric is missing or not 0")
	})
}
