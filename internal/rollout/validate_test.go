package rollout

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// specOf reads YAML over a spec that has a selector and a matching template.
func specOf(t *testing.T, text string) *v1alpha1.RolloutSpec {
	t.Helper()
	spec := &v1alpha1.RolloutSpec{}
	for _, part := range []string{"{selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}}}", text} {
		if err := yaml.UnmarshalStrict([]byte(part), spec); err != nil {
			t.Fatal(err)
		}
	}
	return spec
}

func canaryOf(fields string) string { return "strategy: {canary: {" + fields + "}}" }

func TestValidateNamesTheField(t *testing.T) {
	const (
		plain = "strategy: {canary: {}}\n"
		nginx = "stableService: s, canaryService: c, trafficRouting: {nginx: {}}, "
		istio = "stableService: s, canaryService: c, trafficRouting: {istio: {}, managedRoutes: [{name: a}]}, "
	)
	for text, want := range map[string]string{
		plain + "selector: null":                                          "spec.selector: Required",
		plain + "selector: {matchLabels: {app: b}}":                       "spec.template.metadata.labels: Invalid",
		plain + "selector: {matchExpressions: [{key: a, operator: Has}]}": "spec.selector: Invalid",
		plain + "replicas: -1":                                            "spec.replicas: Invalid value: -1",
		plain + "revisionHistoryLimit: -1":                                "spec.revisionHistoryLimit: Invalid",
		plain + "minReadySeconds: 600":                                    "spec.progressDeadlineSeconds: Invalid value: 600",

		"strategy: {}": "spec.strategy: Required",
		"strategy: {canary: {}, blueGreen: {activeService: a}}":                      "spec.strategy: Forbidden",
		"strategy: {blueGreen: {activeService: a, previewService: a}}":               "blueGreen.previewService: Invalid",
		"strategy: {blueGreen: {activeService: a, scaleDownDelayRevisionLimit: 11}}": "blueGreen.scaleDownDelayRevisionLimit: Invalid",

		canaryOf("maxSurge: 0%, maxUnavailable: 0"):          "canary.maxSurge: Invalid",
		canaryOf("stableService: a, canaryService: a"):       "canary.stableService: Invalid",
		canaryOf("dynamicStableScale: true"):                 "canary.dynamicStableScale: Forbidden",
		canaryOf("scaleDownDelaySeconds: 1"):                 "canary.scaleDownDelaySeconds: Forbidden",
		canaryOf("antiAffinity: {}"):                         "canary.antiAffinity: Invalid",
		canaryOf("steps: [{setWeight: 1}, {}]"):              "steps[1]: Required",
		canaryOf("steps: [{setWeight: 1, pause: {}}]"):       "steps[0]: Forbidden",
		canaryOf("steps: [{setWeight: 101}]"):                "steps[0].setWeight: Invalid value: 101",
		canaryOf("steps: [{pause: {duration: 1d}}]"):         `steps[0].pause.duration: Invalid value: "1d"`,
		canaryOf("steps: [{pause: {duration: -1}}]"):         "steps[0].pause.duration: Invalid",
		canaryOf("steps: [{setCanaryScale: {replicas: 1}}]"): "steps[0].setCanaryScale: Forbidden",

		plain + "disruptionBudget: {}":                   "spec.disruptionBudget: Invalid",
		plain + "disruptionBudget: {minAvailable: most}": "spec.disruptionBudget.minAvailable: Invalid",

		canaryOf("trafficRouting: {nginx: {}}"):                                                             "canary.stableService: Required",
		canaryOf("trafficRouting: {maxTrafficWeight: 1000}"):                                                "maxTrafficWeight: Forbidden",
		canaryOf(nginx + "dynamicStableScale: true, scaleDownDelaySeconds: 1"):                              "dynamicStableScale: Forbidden",
		canaryOf(nginx + "pingPong: {pingService: a, pongService: b}"):                                      "pingPong: Forbidden",
		canaryOf(nginx + "steps: [{setHeaderRoute: {name: a}}]"):                                            "setHeaderRoute: Forbidden",
		canaryOf(istio + "pingPong: {pingService: a, pongService: a}"):                                      "pingPong: Invalid",
		canaryOf(istio + "steps: [{setMirrorRoute: {name: other}}]"):                                        "setMirrorRoute.name: Invalid",
		canaryOf(istio + "steps: [{setHeaderRoute: {name: a, match: [{headerName: h, headerValue: {}}]}}]"): "match[0].headerValue: Invalid",

		"replicas: 3\n" + canaryOf(nginx+"enforceMaxSurge: true, dynamicStableScale: true"):                          "raise maxSurge to 2",
		"replicas: 8\n" + canaryOf(nginx+"enforceMaxSurge: true"):                                                    "set dynamicStableScale, or raise maxSurge to 8",
		"replicas: 8\n" + canaryOf(nginx+"enforceMaxSurge: true, dynamicStableScale: true, minPodsPerReplicaSet: 3"): "raise maxSurge to 3",

		canaryOf("antiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: {weight: 0}}"): "weight: Invalid value: 0",
	} {
		if errs := Validate(specOf(t, text)); len(errs) == 0 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, errs, want)
		}
	}
}

func TestDoubtfulValuesAreAcceptedWithAWarning(t *testing.T) {
	for fields, want := range map[string]string{
		"maxSurge: many":          `maxSurge: "many" is neither`,
		"maxUnavailable: -1":      "maxUnavailable: -1 is negative",
		"minPodsPerReplicaSet: 2": "minPodsPerReplicaSet: has no effect",
		"replicaProgressThreshold: {type: Some, value: 1}": "replicaProgressThreshold.type",
	} {
		spec := specOf(t, canaryOf(fields))
		if errs := Validate(spec); len(errs) > 0 {
			t.Errorf("%s is rejected: %v", fields, errs)
		}
		if got := strings.Join(Warnings(spec), "\n"); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestBudgetOf(t *testing.T) {
	for text, want := range map[string]Budget{
		"replicas: 10\n" + canaryOf(""):                                    {10, 3, 2},
		"replicas: 3\n" + canaryOf("maxSurge: 0"):                          {3, 0, 1},
		"replicas: 10\n" + canaryOf(`maxSurge: "50", maxUnavailable: "5"`): {10, 5, 0},
		"replicas: 2\n" + canaryOf("maxUnavailable: 7"):                    {2, 1, 2},
		"replicas: 2000000000\n" + canaryOf("maxSurge: 200%"):              {2e9, 4e9, 5e8},
	} {
		if got := BudgetOf(specOf(t, text)); got != want {
			t.Errorf("%s\ngot %+v, want %+v", text, got, want)
		}
	}
}
