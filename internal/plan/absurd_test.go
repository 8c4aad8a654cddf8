package plan_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/lint"
	"github.com/outrigger-cd/outrigger/internal/plan"
)

// In these manifests each number in angle brackets may give way to an absurd one.
var (
	slot = regexp.MustCompile(`<(\d+)>`)

	slottedPod = `containers: [{name: app, image: app, ports: [{containerPort: 80}], resources: {requests: {cpu: "1e<0>", memory: "<1>Gi"}},
  readinessProbe: {initialDelaySeconds: <2>}, lifecycle: {preStop: {sleep: {seconds: <2>}}}}], terminationGracePeriodSeconds: <30>`
	slottedSpec = `replicas: <4>, minReadySeconds: <1>, progressDeadlineSeconds: <600>, revisionHistoryLimit: <3>, rollbackWindow: {revisions: <1>},
  analysis: {successfulRunHistoryLimit: <1>}, disruptionBudget: {minAvailable: "<50>%"}, `
	slottedMetric = condition + `interval: <5>s, initialDelay: <1>h, count: 2, failureLimit: <1>, consecutiveErrorLimit: <1>`

	slotted = []string{
		webWith(slottedSpec+`strategy: {canary: {maxSurge: "<25>%", maxUnavailable: <1>, replicaProgressThreshold: {type: Percent, value: <90>},
  steps: [{setWeight: <25>}, {pause: {duration: <5>}}, {analysis: `+check+`}]}}`, slottedPod) + template(slottedMetric),
		web(`replicas: <4>, strategy: {canary: {stableService: stable, canaryService: canary, trafficRouting: {nginx: {stableIngress: web}, maxTrafficWeight: <100>},
  dynamicStableScale: true, maxSurge: <2>, drainSeconds: <5>, minPodsPerReplicaSet: <1>, abortScaleDownDelaySeconds: <5>,
  steps: [{setCanaryScale: {weight: <50>, minReplicas: <1>}}, {setWeight: <25>}, {setCanaryScale: {replicas: <2>}}, {pause: {duration: <1>h}}]}}`),
		webWith(`replicas: 2, strategy: {canary: {stableService: stable, canaryService: canary, trafficRouting: {smi: {}}, scaleDownDelaySeconds: <5>,
  steps: [{experiment: {duration: <5>m, scaleDownDelaySeconds: <5>, templates: [{name: a, specRef: canary, replicas: <1>, weight: <10>}]}}]}}`,
			`containers: [{name: app, image: app, ports: [{containerPort: <80>}]}]`),
		web(`replicas: <2>, strategy: {blueGreen: {activeService: a, previewReplicaCount: <1>, autoPromotionSeconds: <5>, maxUnavailable: "<0>%",
  scaleDownDelaySeconds: <5>, abortScaleDownDelaySeconds: <5>, scaleDownDelayRevisionLimit: <1>}}`),
	}
	absurd = []string{"2147483647", "-2147483648", "-1", "0", "9223372036854775807"}
)

// Each slot gets each absurd number, and then pairs of slots get some.
func TestAbsurdNumbersArePlannedOrRefusedAtTheirPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, text := range slotted {
		slots := len(slot.FindAllString(text, -1))
		try := func(values map[int]string) bool {
			i := -1
			return checkAbsurd(t, slot.ReplaceAllStringFunc(text, func(usual string) string {
				if i++; values[i] != "" {
					return values[i]
				}
				return strings.Trim(usual, "<>")
			}))
		}
		if !try(nil) {
			t.Fatalf("the usual numbers cannot be planned in %s", text)
		}
		for i := range slots {
			for _, value := range absurd {
				try(map[int]string{i: value})
			}
			try(map[int]string{i: absurd[0], random.IntN(slots): absurd[random.IntN(len(absurd)-1)]})
		}
	}
}

func checkAbsurd(t *testing.T, text string) (planned bool) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%v over %s", r, text)
		}
	}()
	for _, finding := range lint.Run([]string{"-"}, lint.Options{Stdin: strings.NewReader(text)}).Findings {
		if finding.Line == 0 || finding.Object == "" || finding.Field == "" {
			t.Errorf("lint does not place %q in %s", finding, text)
		}
	}
	r := report(t, text, plan.Options{AbortAt: new(0)})
	if len(r.Errors) > 0 {
		if !strings.HasPrefix(r.Errors[0], "<stdin>:") || strings.Contains(r.Errors[0], "simulator failed") {
			t.Errorf("plan says %q of %s", r.Errors[0], text)
		}
		return false
	}
	encoded, err := json.Marshal(r.Rollouts[0].Release)
	if negative := regexp.MustCompile(`"\w+":-`).Find(encoded); err != nil || negative != nil || r.Text() == "" {
		t.Errorf("the plan has %s and the error %v for %s", negative, err, text)
	}
	return true
}

func TestLintReadsThousandsOfSteps(t *testing.T) {
	text := canary(4, "steps: ["+strings.Repeat("{setWeight: 1}, {pause: {}},\n", 2500)+"{setWeight: 2000000000}]")
	findings := lint.Run([]string{"-"}, lint.Options{Stdin: strings.NewReader(text)}).Findings
	if !slices.ContainsFunc(findings, func(f lint.Finding) bool {
		return f.Field == "spec.strategy.canary.steps[5000].setWeight" && f.Line == 2505
	}) {
		t.Errorf("got %v", findings)
	}
}
