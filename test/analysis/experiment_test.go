//go:build linux

package analysis

import (
	"context"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var experimentScenarios = []scenario{
	{"an Experiment stands alone", standaloneExperiment},
	{"an experiment step takes weighted traffic", weightedExperiment},
}

func standaloneExperiment(a *app) {
	health := a.newJudge("unsure")
	a.template("health", patient+health.metric)
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: Experiment
metadata: {name: trial}
spec:
  scaleDownDelaySeconds: 1
  analyses:
    - {name: health, templateName: health, requiredForCompletion: true, args: [{name: hash, value: "{{templates.purple.podTemplateHash}}"}]}
  templates:
    - name: orange
      selector: {matchLabels: {color: orange}}
      template: {metadata: {labels: {color: orange}}, spec: {containers: [{name: app, image: orange}]}}
    - name: purple
      replicas: 2
      service: {name: purple}
      selector: {matchLabels: {color: purple}}
      template: {metadata: {labels: {color: purple}}, spec: {containers: [{name: app, image: purple, ports: [{containerPort: 8080}]}]}}
`)
	run, _ := a.awaitMeasurements("health", 1)
	a.awaitImages("orange", "purple", "purple")
	a.awaitSelects("purple", *run.Spec.Args[0].Value)
	a.awaitExperiment(v1alpha1.AnalysisPhaseRunning)

	health.answer.Store("good")
	a.awaitExperiment(successful)
	a.awaitImages()
	a.awaitServices(0)
}

func weightedExperiment(a *app) {
	health := a.newJudge("unsure")
	a.template("health", patient+health.metric)
	a.services("stable", "canary")
	a.apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: edge, namespace: default}]
  hostnames: [web.test]
  rules: [{backendRefs: [{name: stable, port: 8080, weight: 100}, {name: canary, port: 8080, weight: 0}]}]
`)
	a.deploy(`canary: {stableService: stable, canaryService: canary, drainSeconds: 1, scaleDownDelaySeconds: 1,
    trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {httpRoute: web}}},
    steps: [{experiment: {scaleDownDelaySeconds: 1, analyses: [{name: health, templateName: health, requiredForCompletion: true}],
      templates: [{name: baseline, specRef: stable, weight: 10}, {name: candidate, specRef: canary, weight: 20}]}}, {pause: {}}]}`)
	a.release("v2")
	a.awaitWeights(map[string]int32{"stable": 70, "canary": 0, "baseline": 10, "candidate": 20})
	a.awaitAnswers(map[string]int{"v1": 80, "v2": 20})

	health.answer.Store("good")
	a.awaitExperiment(successful)
	a.awaitPause(v1alpha1.PauseReasonCanaryPauseStep)
	a.awaitWeights(map[string]int32{"stable": 100, "canary": 0})
	a.awaitAnswers(map[string]int{"v1": 100})
	a.awaitServices(2)
	a.resume()
	a.awaitPromoted("v2")
}

func (a *app) awaitExperiment(phase v1alpha1.AnalysisPhase) {
	a.t.Helper()
	a.eventually("the one Experiment to be "+string(phase), func(ctx context.Context) error {
		var list v1alpha1.ExperimentList
		err := a.list(ctx, &list)
		return sandboxtest.Expect(len(list.Items) == 1 && list.Items[0].Status.Phase == phase, "it is not, among %d (%v)", len(list.Items), err)
	})
}

func (a *app) awaitServices(n int) {
	a.t.Helper()
	a.eventually("the experiment's Services to go", func(ctx context.Context) error {
		var list corev1.ServiceList
		err := a.list(ctx, &list)
		return sandboxtest.Expect(err == nil && len(list.Items) == n, "there are %d, want %d (%v)", len(list.Items), n, err)
	})
}

// awaitWeights knows a backend by the last word of its name.
func (a *app) awaitWeights(want map[string]int32) {
	a.t.Helper()
	a.eventually("the route's weights", func(ctx context.Context) error {
		var route gatewayv1.HTTPRoute
		if err := a.get(ctx, "web", &route); err != nil {
			return err
		}
		got := map[string]int32{}
		for _, backend := range route.Spec.Rules[0].BackendRefs {
			name := string(backend.Name)
			got[name[strings.LastIndex(name, "-")+1:]] += ptr.Deref(backend.Weight, 1)
		}
		return sandboxtest.Expect(maps.Equal(got, want), "they are %v, want %v", got, want)
	})
}

// awaitAnswers counts 100 answers by image. Traefik takes turns, so a count is off by one at most.
func (a *app) awaitAnswers(want map[string]int) {
	a.t.Helper()
	a.eventually("the requests to follow the weights", func(ctx context.Context) error {
		got := map[string]int{}
		for range 100 {
			image, err := get(ctx, "http://"+a.gateway.String(), "web.test")
			if err != nil {
				return err
			}
			got[image]++
		}
		return sandboxtest.Expect(maps.EqualFunc(got, want, func(x, y int) bool { return max(x-y, y-x) <= 1 }), "they went to %v, want %v", got, want)
	})
}
