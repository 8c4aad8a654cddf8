package view

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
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
