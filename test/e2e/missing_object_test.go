//go:build linux

package e2e

import (
	"fmt"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// The selector goes with the Deployment, and under maxSurge 0 the pods have to be listed.
func TestAbortFinishesWithoutTheWorkload(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.newApp(manifest{})
	a.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: source},
		spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: ` + podTemplate("web", "v1") + `}}`)
	a.apply(fmt.Sprintf(referringRollout, "web", `workloadRef: {apiVersion: apps/v1, kind: Deployment, name: source},
		strategy: {canary: {maxSurge: 0, maxUnavailable: 1, steps: [{setWeight: 67}, {pause: {}}]}}`))
	a.awaitWorkloadSeen("deployment/source", v1alpha1.RolloutPhaseHealthy)
	a.count()
	a.census.Reset()
	a.kubectl("set", "image", "deployment/source", "app=v2")
	a.awaitWorkloadSeen("deployment/source", v1alpha1.RolloutPhasePaused)

	a.kubectl("delete", "deployment/source", "--cascade=foreground")
	a.requirePods(pods{"v1": 1, "v2": 2})
	a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "no Deployment")
	a.abort()
	a.awaitCondition(v1alpha1.RolloutProgressing, "RolloutAborted")
	a.awaitPods(pods{"v1": 3})
	a.requireWithin(bounds{maxPods: 3, minReady: 2})
}
