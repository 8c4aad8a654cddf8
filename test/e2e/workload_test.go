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

const referringRollout = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: %s}, spec: {replicas: 3, %s}}`

func podTemplate(app, image string) string {
	return fmt.Sprintf(`{metadata: {labels: {app: %s}}, spec: {containers: [{name: app, image: %s}]}}`, app, image)
}

// awaitWorkloadSeen waits as Argo CD does: a phase counts only once the annotation and the status agree.
func (a *app) awaitWorkloadSeen(workload string, phase v1alpha1.RolloutPhase) {
	a.t.Helper()
	generation := a.kubectl("get", workload, "-o=jsonpath={.metadata.generation}")
	a.eventually("generation "+generation+" of "+workload+" to be "+string(phase), func(ctx context.Context) error {
		now, err := a.state(ctx)
		if err != nil {
			return err
		}
		return sandboxtest.Expect(now.Metadata.Annotations[v1alpha1.WorkloadGenerationAnnotation] == generation &&
			now.Status.WorkloadObservedGeneration == generation && now.Status.Phase == phase, "it is %+v", now)
	})
}

func TestWorkloadRef(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()

	t.Run("Deployment", func(t *testing.T) {
		t.Parallel()
		a := (&space{t: t, cluster: s.cluster, namespace: s.namespace}).newApp(manifest{})
		a.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: source},
			spec: {replicas: 3, selector: {matchLabels: {app: web}}, template: ` + podTemplate("web", "v1") + `}}`)
		a.kubectl("rollout", "status", "deployment/source")
		a.count()
		a.census.Reset()

		a.apply(fmt.Sprintf(referringRollout, "web", `workloadRef: {apiVersion: apps/v1, kind: Deployment, name: source, scaleDown: progressively},
			strategy: {canary: {maxUnavailable: 0, steps: [{setWeight: 33}, {pause: {}}]}}`))
		a.kubectl("wait", "deployment/source", "--for=jsonpath={.spec.replicas}=0", "--timeout="+sandboxtest.Timeout.String())
		a.awaitWorkloadSeen("deployment/source", v1alpha1.RolloutPhaseHealthy)
		a.requireWithin(bounds{maxPods: 6, minReady: 3})
		first := a.awaitStatus("known", func(v1alpha1.RolloutStatus) bool { return true }).StableRS

		a.kubectl("set", "image", "deployment/source", "app=v2")
		a.awaitWorkloadSeen("deployment/source", v1alpha1.RolloutPhasePaused)
		a.kubectl("set", "image", "deployment/source", "app=v1")
		a.awaitWorkloadSeen("deployment/source", v1alpha1.RolloutPhaseHealthy)
		a.awaitStatus("back on its first revision", func(s v1alpha1.RolloutStatus) bool { return s.CurrentPodHash == first })
		a.requireWithin(bounds{maxPods: 6, minReady: 3})
		if spec := a.kubectl("get", "rollout/web", "-o=jsonpath={.spec}"); strings.Contains(spec, "containers") || strings.Contains(spec, "selector") {
			t.Errorf("the workload's template or selector was stored: %s", spec)
		}
	})

	for kind, body := range map[string]string{
		"PodTemplate": `apiVersion: v1, template: %s`,
		"ReplicaSet":  `apiVersion: apps/v1, spec: {replicas: 0, selector: {matchLabels: {app: replicaset}}, template: %s}`,
	} {
		t.Run(kind+" that comes late", func(t *testing.T) {
			t.Parallel()
			name := strings.ToLower(kind)
			a := (&space{t: t, cluster: s.cluster, namespace: s.namespace}).newApp(manifest{name: name})
			a.apply(fmt.Sprintf(referringRollout, name,
				fmt.Sprintf(`workloadRef: {kind: %s, name: source}, selector: {matchLabels: {app: %s}}, strategy: {canary: {steps: [{pause: {}}]}}`, kind, name)))
			a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "spec.workloadRef.name", "no "+kind)
			for _, next := range []struct {
				image string
				phase v1alpha1.RolloutPhase
			}{{"v1", v1alpha1.RolloutPhaseHealthy}, {"v2", v1alpha1.RolloutPhasePaused}} {
				a.apply(fmt.Sprintf(`{kind: %s, metadata: {name: source}, `+body+`}`, kind, podTemplate(name, next.image)))
				a.awaitWorkloadSeen(name+"/source", next.phase)
			}
		})
	}
}
