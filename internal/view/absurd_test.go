package view

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/controller"
)

func TestAbsurdNumbersStayInRange(t *testing.T) {
	for text, want := range map[string]int32{
		`{spec: {strategy: {canary: {}}}, status: {replicas: 2147483647, availableReplicas: 2147483647, updatedReplicas: 1610612736}}`: 75,
		`{spec: {strategy: {canary: {}}}, status: {replicas: 1, availableReplicas: 1, updatedReplicas: 2147483647}}`:                   100,
		`{spec: {strategy: {canary: {}}}, status: {replicas: 1, availableReplicas: 1, updatedReplicas: -2147483648}}`:                  0,
		`{spec: {strategy: {canary: {trafficRouting: {maxTrafficWeight: 2147483647}}}},
  status: {canary: {weights: {stable: {weight: 2147483647}, canary: {weight: 2147483647}}}}}`: 2147483647,
	} {
		if got := *Of(Objects{Rollout: parse[v1alpha1.Rollout](t, text)}, time.Now()).Weight.Actual; got != want {
			t.Errorf("%s gives weight %d, want %d", text, got, want)
		}
	}
	expectText(t, "a count past 32 bits", integer(new(intstr.FromString("4294967297"))), "2147483647")
}

// The controller's watch and the lists decode every Rollout in this way, so one that hung would stop them all (G9).
func TestARolloutWithAnAbsurdQuantityIsStillListed(t *testing.T) {
	stored := parse[map[string]any](t, `{kind: Rollout, metadata: {name: web}, status: {phase: Degraded, observedGeneration: "0"},
  spec: {template: {spec: {containers: [{resources: {limits: {cpu: "1e-2000000000"}}}]}}}}`)
	ro, err := controller.Decode[v1alpha1.Rollout](&unstructured.Unstructured{Object: *stored})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, "its phase", Summarize(ro, time.Now()).Phase, "Degraded")
}
