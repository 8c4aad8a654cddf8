//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// storedPrecision is how much earlier than its event a timer can start: the API keeps whole seconds.
const storedPrecision = time.Second

func deployBlueGreen(t *testing.T, entries, spec string) (*app, *history) {
	t.Helper()
	s := newSpace(t)
	s.startController()
	s.createServices("active", "preview")
	a := s.deploy(manifest{start: 500 * time.Millisecond, spec: spec,
		strategy: fmt.Sprintf(`{blueGreen: {activeService: active, previewService: preview, %s}}`, entries)})
	s.awaitService("active", a.hashOf("v1"))
	return a, a.record()
}

func (a *app) awaitApproval(want pods) {
	a.t.Helper()
	a.awaitStatus("waiting for approval", func(s v1alpha1.RolloutStatus) bool {
		return slices.ContainsFunc(s.PauseConditions, func(p v1alpha1.PauseCondition) bool { return p.Reason == v1alpha1.PauseReasonBlueGreenPause })
	})
	a.requirePods(want)
}

func (h *history) requireActiveWhole(replicas int) {
	h.t.Helper()
	h.requireAlways("every replica ready behind the active Service", func(m moment) bool { return m.ready[m.selects["active"]] == replicas })
}

func (h *history) requireActiveOnly(image string) {
	h.t.Helper()
	h.requireAlways("the active Service on "+image, func(m moment) bool { return m.selects["active"] == image })
}

func TestBlueGreenPreviewsThenWaitsForPromotion(t *testing.T) {
	t.Parallel()
	const delay = 8 * time.Second // Longer than the drain, which would hold the pods by itself.
	a, h := deployBlueGreen(t, fmt.Sprintf(`autoPromotionEnabled: false, previewReplicaCount: 1, scaleDownDelaySeconds: %d`, delay/time.Second), "")
	a.release("v2")
	h.awaitSelected("preview", "v2")
	a.awaitApproval(pods{"v1": 3, "v2": 1})
	h.requireActiveOnly("v1")
	h.requireAlways("one preview pod at most", func(m moment) bool { return m.live["v2"] <= 1 })

	asked := time.Now()
	a.promote()
	h.awaitSelected("active", "v2")
	a.awaitPods(pods{"v2": 3})
	h.requireActiveWhole(a.replicas)
	h.requireNotBefore(asked.Add(delay-storedPrecision), "fewer old pods", func(m moment) bool { return m.live["v1"] < 3 })
}

func TestBlueGreenPromotesItselfAfterItsWait(t *testing.T) {
	t.Parallel()
	const wait = 4 * time.Second
	a, h := deployBlueGreen(t, fmt.Sprintf(`autoPromotionSeconds: %d, scaleDownDelaySeconds: 1`, wait/time.Second), "")
	asked := time.Now()
	a.release("v2")
	h.awaitSelected("active", "v2")
	a.awaitPods(pods{"v2": 3})
	h.requireActiveWhole(a.replicas)
	h.requireNotBefore(asked.Add(wait-storedPrecision), "the switch", func(m moment) bool { return m.selects["active"] == "v2" })
}

func TestBlueGreenRollsBackToKeptPodsWithoutApproval(t *testing.T) {
	t.Parallel()
	a, h := deployBlueGreen(t, `autoPromotionEnabled: false, scaleDownDelaySeconds: 600`, "")
	a.release("v2")
	a.awaitApproval(pods{"v1": 3, "v2": 3})
	a.promote()
	h.awaitSelected("active", "v2")
	a.awaitStatus("promoted", func(s v1alpha1.RolloutStatus) bool { return s.StableRS == s.CurrentPodHash })
	both := a.podNames()

	a.release("v1")
	h.awaitSelected("active", "v1")
	a.requireSamePods(both)
	h.requireActiveWhole(a.replicas)
}

func TestBlueGreenAbortLeavesTheActiveServiceAlone(t *testing.T) {
	t.Parallel()
	a, h := deployBlueGreen(t, `autoPromotionEnabled: false, abortScaleDownDelaySeconds: 1`, "")
	blue := a.podNames()
	a.release("v2")
	a.awaitApproval(pods{"v1": 3, "v2": 3})
	a.abort()
	a.awaitPods(pods{"v1": 3})
	a.requireSamePods(blue)

	a.retry()
	a.awaitApproval(pods{"v1": 3, "v2": 3})
	h.requireActiveOnly("v1")
	h.requireActiveWhole(a.replicas)
}
