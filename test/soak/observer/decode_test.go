package observer_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// A limit that was read as looser than it is would let every write pass.
func TestRulesAreResolvedAgainstReplicas(t *testing.T) {
	for strategy, want := range map[string]observer.Rules{
		`canary: {}`: {Ceiling: 8, Floor: 5},
		`canary: {maxSurge: 0, maxUnavailable: 10%}`: {Ceiling: 6, Floor: 5},
		`canary: {maxSurge: 1, maxUnavailable: 0, analysis: {}, steps: [{setWeight: 20}, {pause: {}}, {pause: {duration: 1s}}, {analysis: {}}, {experiment: {}}]}`: {
			Ceiling: 7, Floor: 6, Background: true,
			Steps: []observer.Step{{Weight: 20}, {Weight: 20, Approval: true}, {Weight: 20}, {Weight: 20, Gate: observer.StepGate}, {Weight: 20, Gate: observer.ExperimentGate}},
		},
		`canary: {trafficRouting: {}, stableService: s, canaryService: c, minPodsPerReplicaSet: 9}`: {Floor: 5, MinPods: 6, Main: "s", Trial: "c", Drain: 5 * time.Second},
		`canary: {trafficRouting: {}, enforceMaxSurge: true, maxSurge: 50%, drainSeconds: 1}`:       {Ceiling: 9, Floor: 5, Drain: time.Second},
		`blueGreen: {activeService: a, autoPromotionEnabled: false, prePromotionAnalysis: {}, postPromotionAnalysis: {}}`: {
			Floor: 5, Main: "a", Drain: 5 * time.Second, Pre: true, Post: true, Approval: true,
		},
	} {
		stored, err := yaml.YAMLToJSON([]byte("spec: {replicas: 6, strategy: {" + strategy + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		change, err := observer.Decode("shop", "/registry/argoproj.io/rollouts/shop/web", stored)
		if err != nil {
			t.Fatal(err)
		}
		want.Replicas = 6
		if diff := cmp.Diff(want, change.Object.(*observer.Rollout).Rules); diff != "" {
			t.Errorf("%s (-want +got):\n%s", strategy, diff)
		}
	}
}
