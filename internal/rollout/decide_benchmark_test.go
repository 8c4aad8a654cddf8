package rollout_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

const benchmarkRollout = `
metadata: {name: shop, namespace: default}
spec:
  replicas: 4
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - name: shop
        env: [{name: MODE, value: production}, {name: REGION, value: north}]
        ports: [{containerPort: 8080}]
        readinessProbe: {httpGet: {path: /ready, port: 8080}}
        resources: {requests: {cpu: 100m, memory: 128Mi}}
  strategy: `

// BenchmarkDecide replays the decisions of a simulated update to a third revision: all of them, and the last alone.
func BenchmarkDecide(b *testing.B) {
	const steps = `steps: [{setWeight: 25}, {setWeight: 50}, {setWeight: 75}]`
	for _, strategy := range []struct{ name, yaml string }{
		{"canary", `{canary: {` + steps + `}}`},
		{"routed", `{canary: {stableService: a, canaryService: b, trafficRouting: {nginx: {stableIngress: shop}}, ` + steps + `}}`},
		{"bluegreen", `{blueGreen: {activeService: a, previewService: b}}`},
	} {
		update := recordUpdate(b, benchmarkRollout+strategy.yaml)
		for _, part := range []struct {
			name      string
			decisions []decision
		}{{"update", update}, {"settled", update[len(update)-1:]}} {
			b.Run(strategy.name+"/"+part.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					for _, d := range part.decisions {
						rollout.Decide(d.snapshot, d.now)
					}
				}
				b.ReportMetric(float64(len(part.decisions)), "decisions/op")
			})
		}
	}
}

type decision struct {
	snapshot rollout.Snapshot
	now      time.Time
}

func recordUpdate(b *testing.B, manifest string) (decisions []decision) {
	var ro v1alpha1.Rollout
	if err := yaml.UnmarshalStrict([]byte(manifest), &ro); err != nil {
		b.Fatal(err)
	}
	cluster := sim.New(sim.Options{PodStart: time.Second, Decide: func(s rollout.Snapshot, now time.Time) rollout.Plan {
		decisions = append(decisions, decision{s, now})
		return rollout.Decide(s, now)
	}})
	for _, name := range rollout.ServiceNames(&ro) {
		service := &corev1.Service{Spec: corev1.ServiceSpec{Selector: ro.Spec.Selector.MatchLabels}}
		service.Name, service.Namespace = name, ro.Namespace
		cluster.ApplyService(service)
	}
	for _, image := range []string{"shop:1", "shop:2", "shop:3"} {
		decisions, ro.Spec.Template.Spec.Containers[0].Image = nil, image
		cluster.Apply(&ro)
		if err := cluster.Settle(time.Minute, time.Hour); err != nil || cluster.Rollout().Status.Phase != v1alpha1.RolloutPhaseHealthy {
			b.Fatalf("%s ended as %+v: %v", image, cluster.Rollout().Status, err)
		}
	}
	return decisions
}
