package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/plan"
)

const (
	container = `containers: [{name: app, image: app}]`
	nginx     = `stableService: stable, canaryService: canary, trafficRouting: {nginx: {stableIngress: web}}, `
)

// web is a Rollout. spec is the rest of its spec, as YAML on one line.
func web(spec string) string { return webWith(spec, container) }

func webWith(spec, pod string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, labels: {team: shop}}
spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {%s}}, %s}
`, pod, spec)
}

func canary(replicas int, strategy string) string {
	return web(fmt.Sprintf("replicas: %d, strategy: {canary: {%s}}", replicas, strategy))
}

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, rest)
}

func template(metric string) string {
	return object("argoproj.io/v1alpha1", "AnalysisTemplate", "check",
		`spec: {args: [{name: times, value: "3"}], metrics: [{name: errors, provider: {prometheus: {query: up}}, `+metric+`}]}`)
}

const (
	check     = `{templates: [{templateName: check}]}`
	condition = `successCondition: "result[0] > 0.9", `
)

func read(t testing.TB, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Read([]string{"-"}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func report(t testing.TB, text string, options plan.Options) plan.Report {
	t.Helper()
	r, err := plan.Make(t.Context(), read(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func planned(t testing.TB, text string, options plan.Options) plan.Rollout {
	t.Helper()
	r := report(t, text, options)
	if len(r.Errors) > 0 {
		t.Fatal(r.Errors)
	}
	return r.Rollouts[0]
}

// outline is each step as "achieved weight:stable+canary", and then the figures of the whole release.
func outline(ro plan.Rollout) string {
	var text string
	for _, step := range ro.Steps {
		text += fmt.Sprintf("%v:%d+%d ", step.AchievedWeight, step.StablePods, step.CanaryPods)
	}
	return text + fmt.Sprintf("peak %d, low %d, extra %d, %s, %d promotes",
		ro.PeakPods, ro.MinAvailable, ro.PeakExtraPods, time.Duration(ro.ShortestSeconds)*time.Second, ro.Promotes)
}

func TestReleases(t *testing.T) {
	const two = `steps: [{setWeight: 20}, {setWeight: 50}]`
	for name, c := range map[string]struct{ input, want string }{
		"no surge":    {canary(3, `maxSurge: 0, maxUnavailable: 1, steps: [{setWeight: 10}, {pause: {}}]`), "33.33:2+1 33.33:2+1 peak 3, low 2, extra 0, 3s, 1 promotes"},
		"a surge pod": {canary(3, `steps: [{setWeight: 10}]`), "25:3+1 peak 4, low 3, extra 1, 3s, 0 promotes"},
		"no steps":    {canary(4, `maxSurge: 1, maxUnavailable: 0`), "peak 5, low 4, extra 1, 4s, 0 promotes"},
		"no replicas": {canary(0, two), "0:0+0 0:0+0 peak 0, low 0, extra 0, 0s, 0 promotes"},
		"pause first": {canary(4, `steps: [{pause: {}}, {pause: {}}, {pause: {duration: 0}}]`), "0:4+0 0:4+0 0:4+0 peak 5, low 3, extra 1, 2s, 2 promotes"},
		"routed":      {canary(10, nginx+two), "20:10+2 50:10+5 peak 20, low 10, extra 10, 3s, 0 promotes"},
		"floor":       {canary(10, nginx+`minPodsPerReplicaSet: 3, steps: [{setWeight: 5}]`), "5:10+3 peak 20, low 10, extra 10, 2s, 0 promotes"},
		// Stable rests at 8 and at 5, but steps that do not wait leave it no time to shrink.
		"dynamic": {canary(10, nginx+`dynamicStableScale: true, `+two), "20:8+2 50:5+5 peak 20, low 10, extra 10, 3s, 0 promotes"},
		"a step plugin": {canary(4, `steps: [{setWeight: 50}, {plugin: {name: x}}, {pause: {duration: 1m}}]`),
			"50:2+2 50:2+2 50:2+2 peak 5, low 3, extra 1, 1m2s, 0 promotes"},
		"analysis": {canary(4, `steps: [{setWeight: 50}, {analysis: `+check+`}]`) + template(condition+`initialDelay: 1m, interval: 30s, count: "{{args.times}}"`),
			"50:2+2 50:2+2 peak 5, low 3, extra 1, 2m2s, 0 promotes"},
		"an argument from a label": {canary(4, `steps: [{analysis: {templates: [{templateName: check}], args: [{name: team, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}], dryRun: [{metricName: x}]}}]`),
			"0:4+0 peak 5, low 3, extra 1, 2s, 0 promotes"},
		"a month of measurements": {canary(4, `analysis: `+check+`, steps: [{setWeight: 50}, {pause: {duration: 720h}}]`) + template(condition+`interval: 1s`),
			"50:2+2 50:2+2 peak 5, low 3, extra 1, 720h0m2s, 0 promotes"},
		"promotion awaits the background": {canary(4, `analysis: `+check) + template(condition+`interval: 1s, initialDelay: 5m`), "peak 5, low 3, extra 1, 5m0s, 0 promotes"},
		"an experiment": {canary(4, `steps: [{experiment: {duration: 720h, analyses: [{name: a, templateName: check}], templates: [{name: a, specRef: stable}, {name: b, specRef: canary, replicas: 2}]}}]`) +
			template(condition+`interval: 1s`), "0:4+0 peak 5, low 3, extra 4, 720h0m3s, 0 promotes"},
		"blue-green": {web(`replicas: 4, strategy: {blueGreen: {activeService: a}}`), "0:4+4 100:4+4 peak 8, low 4, extra 4, 1s, 0 promotes"},
		"blue-green with all its gates": {web(`replicas: 4, strategy: {blueGreen: {activeService: a, previewReplicaCount: 1, autoPromotionSeconds: 60, prePromotionAnalysis: `+check+`, postPromotionAnalysis: `+check+`}}`) +
			template(condition+`initialDelay: 10s`), "0:4+1 100:4+4 peak 8, low 4, extra 4, 1m22s, 0 promotes"},
		"probes": {webWith(`replicas: 2, minReadySeconds: 10, paused: true, strategy: {canary: {maxSurge: 1, maxUnavailable: 0}}`, `containers: [{name: app, readinessProbe: {initialDelaySeconds: 20}}]`),
			"peak 3, low 2, extra 1, 1m0s, 0 promotes"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(planned(t, c.input, plan.Options{})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEveryRouterGivesTheSameRelease(t *testing.T) {
	for _, router := range []string{
		`nginx: {}`, `traefik: {}`, `istio: {}`, `istio: {destinationRule: {name: r}}`, `alb: {ingress: i}`, `smi: {}`, `apisix: {}`, `ambassador: {}`, `appMesh: {}`,
		`plugins: {argoproj-labs/gatewayAPI: {}}`, `plugins: {example/other: {}}`, `smi: {}, nginx: {}`,
	} {
		ro := planned(t, canary(10, `stableService: a, canaryService: b, trafficRouting: {`+router+`}, steps: [{setWeight: 15}]`), plan.Options{})
		if got, want := outline(ro), "15:10+2 peak 20, low 10, extra 10, 2s, 0 promotes"; got != want || ro.Strategy != plan.RoutedCanary {
			t.Errorf("%s: got a %s with %s, want %s", router, ro.Strategy, got, want)
		}
	}
}

func TestAbort(t *testing.T) {
	const steps = `steps: [{setWeight: 20}, {pause: {}}, {setWeight: 80}]`
	for name, c := range map[string]struct {
		input string
		step  int
		want  string
	}{
		"without a router": {canary(10, `maxSurge: 1, maxUnavailable: 0, `+steps), 2, "peak 11, low 10, 8s, leaves 10+0"},
		"routed":           {canary(10, nginx+steps), 2, "peak 18, low 10, 0s, leaves 10+0"},
		"pods are kept":    {canary(10, nginx+`abortScaleDownDelaySeconds: 0, `+steps), 1, "peak 12, low 12, 0s, leaves 10+2"},
		"stable regrows":   {canary(10, nginx+`dynamicStableScale: true, `+steps), 2, "peak 18, low 10, 1s, leaves 10+0"},
		"an experiment":    {canary(4, `steps: [{experiment: {duration: 1s, templates: [{name: a, specRef: canary}]}}]`), 0, "peak 4, low 4, 0s, leaves 4+0"},
		"a preview":        {web(`replicas: 4, strategy: {blueGreen: {activeService: a, previewReplicaCount: 1}}`), 0, "peak 5, low 4, 0s, leaves 4+0"},
		"after the switch": {web(`replicas: 4, strategy: {blueGreen: {activeService: a, autoPromotionEnabled: false, postPromotionAnalysis: ` + check + `}}`), 1, "peak 8, low 4, 0s, leaves 4+0"},
	} {
		t.Run(name, func(t *testing.T) {
			a := planned(t, c.input, plan.Options{AbortAt: &c.step}).Abort
			if got := fmt.Sprintf("peak %d, low %d, %vs, leaves %d+%d", a.PeakPods, a.MinAvailable, a.ShortestSeconds, a.StablePods, a.CanaryPods); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestRequestsAreTheSchedulers(t *testing.T) {
	const app = `containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 1, memory: 64Mi}}}]`
	for name, c := range map[string]struct{ pod, more, want string }{
		"a limit is the default":  {app, "", "200m 128Mi"},
		"a larger init container": {app + `, initContainers: [{name: i, resources: {requests: {cpu: 500m, memory: 1Mi}}}]`, "", "1 128Mi"},
		"a sidecar, then init": {app + `, initContainers: [{name: s, restartPolicy: Always, resources: {requests: {cpu: 50m, memory: 16Mi}}}, {name: i, resources: {requests: {cpu: 200m}}}]`,
			"", "500m 160Mi"},
		"overhead":         {app + `, overhead: {cpu: 25m}`, "", "250m 128Mi"},
		"a runtime class":  {app + `, runtimeClassName: vm`, object("node.k8s.io/v1", "RuntimeClass", "vm", `overhead: {podFixed: {memory: 64Mi}}`), "200m 256Mi"},
		"a limit range":    {container, object("v1", "LimitRange", "l", `spec: {limits: [{type: Container, defaultRequest: {cpu: 1}, default: {cpu: 2, memory: 1Gi}}]}`), "2 2Gi"},
		"pod-level":        {app + `, resources: {requests: {cpu: 2}, limits: {memory: 1Gi}}`, "", "4 128Mi"},
		"pod-level limits": {container + `, resources: {limits: {memory: 1Gi}}`, "", "0 2Gi"},
	} {
		ro := planned(t, webWith(`replicas: 2, strategy: {blueGreen: {activeService: a}}`, c.pod)+c.more, plan.Options{})
		if got := ro.PeakExtraCPU.String() + " " + ro.PeakExtraMemory.String(); got != c.want {
			t.Errorf("%s: two pods request %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatIsMissingIsAssumedAndSaid(t *testing.T) {
	rollout := object("argoproj.io/v1alpha1", "Rollout", "web",
		`spec: {replicas: 2, workloadRef: {kind: Deployment, name: old}, strategy: {blueGreen: {activeService: live, prePromotionAnalysis: `+check+`}}}`)
	rest := template(condition+"count: 1") + object("v1", "Service", "live", `spec: {selector: {app: web, rollouts-pod-template-hash: abc}}`) + object("apps/v1", "Deployment", "old",
		`spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}}}`)
	alone, whole := planned(t, rollout, plan.Options{}), planned(t, rollout+rest, plan.Options{})
	for _, missing := range []string{"Deployment old is not in", "Service live", "AnalysisTemplate check is not in"} {
		if !strings.Contains(fmt.Sprint(alone.Assumptions), missing) || strings.Contains(fmt.Sprint(whole.Assumptions), missing) {
			t.Errorf("only the first should say %q:\n%q\n%q", missing, alone.Assumptions, whole.Assumptions)
		}
	}
	if outline(alone) != outline(whole) || whole.PeakExtraCPU.String() != "2" {
		t.Errorf("got %s alone, and %s with %s CPU", outline(alone), outline(whole), &whole.PeakExtraCPU)
	}
}

func TestRanges(t *testing.T) {
	rollout := canary(4, nginx+`steps: [{setWeight: 25}]`)
	hpa := func(target string, most int) string {
		return object("autoscaling/v2", "HorizontalPodAutoscaler", "cpu", fmt.Sprintf(`spec: {scaleTargetRef: {kind: Rollout, name: %s}, minReplicas: 2, maxReplicas: %d}`, target, most))
	}
	ro := planned(t, rollout+hpa("web", 6), plan.Options{})
	if got, want := outline(ro), "25:4+1 peak 12, low 2, extra 6, 2s, 0 promotes"; got != want || len(ro.Range.Releases) != 5 || ro.Range.Sampled {
		t.Errorf("got %s over %+v, want %s over 5 sizes", got, ro.Range, want)
	}
	if w := ro.WarningDetails; len(w) != 1 || !slices.Equal(w[0].Replicas, []int{2, 3, 4}) {
		t.Errorf("want one warning, at 2 to 4 replicas: %+v", w)
	}
	if ro := planned(t, rollout+hpa("other", 6), plan.Options{}); ro.Range != nil {
		t.Errorf("another Rollout's autoscaler gave %+v", ro.Range)
	}
	if ro := planned(t, rollout+hpa("web", 6), plan.Options{Replicas: &plan.Span{From: 8, To: 8}}); ro.Range != nil || ro.Replicas != 8 {
		t.Errorf("--replicas 8 gave %d and %+v", ro.Replicas, ro.Range)
	}
	keda := object("keda.sh/v1alpha1", "ScaledObject", "queue", `spec: {scaleTargetRef: {kind: Rollout, name: web}, minReplicaCount: 0, maxReplicaCount: 3}`)
	if ro := planned(t, rollout+keda, plan.Options{}); ro.Range.From != 1 || ro.Replicas != 3 {
		t.Errorf("KEDA gave %d replicas of %+v", ro.Replicas, ro.Range)
	}
	if ro := planned(t, canary(4, "")+hpa("web", 500), plan.Options{}); !ro.Range.Sampled || ro.PeakPods != 625 {
		t.Errorf("a wide range has a peak of %d, sampled: %t", ro.PeakPods, ro.Range.Sampled)
	}
}

func TestWarnings(t *testing.T) {
	budget := func(name, app, limit string) string {
		return object("policy/v1", "PodDisruptionBudget", name, `spec: {selector: {matchLabels: {app: `+app+`}}, `+limit+`}`)
	}
	const half = `steps: [{setWeight: 50}]`
	gated := canary(4, `steps: [{analysis: `+check+`}]`)
	// Each has the input, the one warning that it gives, and the input with that warning's fix.
	for name, c := range map[string]struct{ input, code, fix, fixed string }{
		"one canary pod":  {canary(10, `steps: [{setWeight: 10}]`), "one-pod-side", "setWeight: 18 there, or run at least 15 replicas", canary(15, `steps: [{setWeight: 10}]`)},
		"one routed pod":  {canary(10, nginx+`steps: [{setWeight: 10}]`), "one-pod-side", "minPodsPerReplicaSet: 2", canary(10, nginx+`minPodsPerReplicaSet: 2, steps: [{setWeight: 10}]`)},
		"one stable pod":  {canary(10, nginx+`dynamicStableScale: true, steps: [{setWeight: 90}]`), "one-pod-side", "minPodsPerReplicaSet: 2", canary(10, nginx+`dynamicStableScale: true, minPodsPerReplicaSet: 2, steps: [{setWeight: 90}]`)},
		"one replica":     {canary(1, ""), "one-pod-side", "at least 2", canary(2, "")},
		"rounding":        {canary(5, `maxSurge: 0, `+half), "weight-far-off", "run 6 replicas", canary(6, `maxSurge: 0, `+half)},
		"no canary pods":  {canary(4, nginx+`steps: [{setCanaryScale: {replicas: 0}}, {setWeight: 50}]`), "weight-far-off", "matchTrafficWeight", canary(4, nginx+`steps: [{setCanaryScale: {replicas: 0}}, {setCanaryScale: {matchTrafficWeight: true}}, {setWeight: 50}]`)},
		"few canary pods": {canary(10, nginx+`steps: [{setCanaryScale: {replicas: 2}}, {setWeight: 50}]`), "overloaded-canary", "more pods", canary(10, nginx+`steps: [{setCanaryScale: {replicas: 5}}, {setWeight: 50}]`)},
		"maxSurge": {canary(10, nginx+`maxSurge: 0, `+half), "ignored-max-surge", "enforceMaxSurge: true, dynamicStableScale: true and maxSurge: 1",
			canary(10, nginx+`enforceMaxSurge: true, dynamicStableScale: true, maxSurge: 1, `+half)},
		"two budgets": {canary(4, half) + budget("a", "web", "maxUnavailable: 1") + budget("b", "web", "minAvailable: 1"), "overlapping-budgets", "narrow its selector",
			canary(4, half) + budget("a", "web", "maxUnavailable: 1") + budget("b", "other", "minAvailable: 1")},
		"a budget beside ours": {web(`replicas: 4, disruptionBudget: {maxUnavailable: 1}, strategy: {canary: {}}`) + budget("a", "web", "maxUnavailable: 1"), "overlapping-budgets", "remove spec.disruptionBudget",
			canary(4, "") + budget("a", "web", "maxUnavailable: 1")},
		"a budget that empties a side": {canary(10, nginx+`steps: [{setWeight: 20}]`) + budget("a", "web", "maxUnavailable: 25%"), "budget-empties-side", "spec.disruptionBudget",
			web(`replicas: 10, disruptionBudget: {maxUnavailable: 25%}, strategy: {canary: {` + nginx + `steps: [{setWeight: 20}]}}`)},
		"failureLimit":    {gated + template(condition+`interval: 1m, count: "{{args.times}}", failureLimit: 3`), "failure-limit-cannot-trip", "to 2 or less", gated + template(condition+`interval: 1m, count: 3, failureLimit: 2`)},
		"one measurement": {gated + template(condition+`failureLimit: 1`), "failure-limit-cannot-trip", "remove failureLimit", gated + template(condition+`count: 1`)},
		"no condition":    {gated + template(`count: 1`), "failure-limit-cannot-trip", "add a successCondition", gated + template(condition+`count: 1`)},
		"a short release": {canary(4, `analysis: `+check+`, steps: [{pause: {duration: 10m}}]`) + template(condition+`interval: 5m, failureLimit: 3`), "failure-limit-cannot-trip", "lower failureLimit",
			canary(4, `analysis: `+check+`, steps: [{pause: {duration: 10m}}]`) + template(condition+`interval: 5m, failureLimit: 2`)},
		"a typing error": {canary(4, `maxSurg: 1`), "unknown-field", "outrigger lint", canary(4, `maxSurge: 1`)},
		"too low a ceiling for some sizes": {canary(8, nginx+`dynamicStableScale: true, enforceMaxSurge: true, maxSurge: 1`) + object("autoscaling/v1", "HorizontalPodAutoscaler", "cpu", `spec: {scaleTargetRef: {kind: Rollout, name: web}, minReplicas: 2, maxReplicas: 4}`),
			"cannot-finish", "whole range", canary(3, nginx+`dynamicStableScale: true, enforceMaxSurge: true, maxSurge: 2`)},
	} {
		t.Run(name, func(t *testing.T) {
			ro := planned(t, c.input, plan.Options{})
			if w := ro.WarningDetails; len(w) != 1 || w[0].Code != c.code || !strings.Contains(ro.Warnings[0], "Fix: ") || !strings.Contains(w[0].Fix, c.fix) {
				t.Errorf("want one %s whose fix has %q: %q", c.code, c.fix, ro.Warnings)
			}
			if ro := planned(t, c.fixed, plan.Options{}); len(ro.Warnings) > 0 {
				t.Errorf("with the fix: %q", ro.Warnings)
			}
		})
	}
}

func TestWhatCannotBePlannedSaysWhy(t *testing.T) {
	for want, c := range map[string]struct {
		input   string
		options plan.Options
	}{
		"<stdin>:5: Rollout web: spec.strategy.canary.steps[0].setWeight: Invalid value: 140": {input: canary(4, `steps: [{setWeight: 140}]`)},
		"spec.replicas: expected a 32-bit integer":                                            {input: web(`replicas: many`)},
		"spec.replicas: Invalid value: -1":                                                    {input: canary(-1, "")},
		"spec.strategy: Required value":                                                       {input: web(`replicas: 1`)},
		"the Service selects app=other":                                                       {input: canary(4, `stableService: a`) + object("v1", "Service", "a", `spec: {selector: {app: other}}`)},
		"raise maxSurge to 4":                                                                 {input: canary(4, nginx+`enforceMaxSurge: true`)},
		`metric "errors" never ends`:                                                          {input: canary(4, `steps: [{analysis: `+check+`}]`) + template(`interval: 1m`)},
		"count must be >= failureLimit":                                                       {input: canary(4, `steps: [{analysis: `+check+`}]`) + template(`interval: 1m, count: 2, failureLimit: 5`)},
		"steps[0]: the release never gets past this step":                                     {input: canary(4, `steps: [{analysis: {}}]`)},
		"aborts although nothing fails":                                                       {web(`replicas: 2, progressDeadlineAbort: true, strategy: {canary: {}}`), plan.Options{PodStart: time.Hour}},
		"2000000000 is more than the 10000":                                                   {input: canary(2_000_000_000, "")},
		"asks for 2000000004 pods":                                                            {input: canary(4, nginx+`steps: [{setCanaryScale: {replicas: 2000000000}}]`)},
		"3000 steps are more than":                                                            {input: canary(4, `steps: [`+strings.Repeat("{pause: {}},", 3000)+`]`)},
		"more than 100 years":                                                                 {input: canary(4, `steps: [{pause: {duration: 2000000h}}]`)},
		"too many moves":                                                                      {input: canary(10_000, `maxSurge: 1, maxUnavailable: 0`)},
		"--abort-at 1: its steps are 0 to 0":                                                  {canary(4, `steps: [{setWeight: 50}]`), plan.Options{AbortAt: new(1)}},
		"only step 0 can be aborted":                                                          {web(`strategy: {blueGreen: {activeService: a}}`), plan.Options{AbortAt: new(1)}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if r := report(t, c.input, c.options); len(r.Errors) != 1 || !strings.Contains(r.Errors[0], want) {
				t.Errorf("got %q", r.Errors)
			}
		})
	}
}

func TestAnErrorNamesTheSlipBehindIt(t *testing.T) {
	for text, want := range map[string]string{
		canary(2, "steps: [{setWieght: 50}]"):               "the unknown field spec.strategy.canary.steps[0].setWieght",
		strings.Replace(canary(2, ""), "v1alpha1", "v1", 1): "apiVersion: must be argoproj.io/v1alpha1",
	} {
		if got := report(t, text, plan.Options{}).Errors; len(got) != 1 || !strings.HasSuffix(got[0], want) {
			t.Errorf("got %q, want one error that ends with %q", got, want)
		}
	}
}

func TestOneBadRolloutLosesNoOther(t *testing.T) {
	if r := report(t, canary(-1, "")+canary(2, ""), plan.Options{}); len(r.Errors) != 1 || len(r.Rollouts) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestAnInterruptEndsIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := plan.Make(ctx, read(t, canary(2, "")), plan.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheJSONHasItsPublicKeys(t *testing.T) {
	text, err := json.Marshal(report(t, canary(4, `steps: [{setWeight: 50}]`)+canary(2, ""), plan.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	type step struct{ Index, Weight, StablePods, CanaryPods int }
	type rollout struct {
		Name                   string
		PeakPods, MinAvailable int
		Steps                  []step
		Warnings               []string
	}
	var got struct{ Rollouts []rollout }
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	// An empty list must not be null.
	want := []rollout{{"web", 5, 3, []step{{0, 50, 2, 2}}, []string{}}, {"web", 3, 2, []step{}, []string{}}}
	if diff := cmp.Diff(want, got.Rollouts); diff != "" {
		t.Error(diff)
	}
}

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]string{
		"5": "{5 5}", "0..20": "{0 20}", "": "neither", "2..": "neither", "-1": "neither", "2-20": "neither",
		"20..2": "write 2..20", "1..10001": "more than", "99999999999999999999": "more than",
	} {
		if got := fmt.Sprint(plan.ParseSpan(text)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	const steps = `steps: [{setWeight: 5}, {pause: {}}, {setWeight: 50}, {pause: {duration: 720h}}]`
	for name, c := range map[string]struct {
		input string
		span  plan.Span
	}{
		"10":        {canary(10, steps), plan.Span{From: 10, To: 10}},
		"2..20":     {canary(10, nginx+steps), plan.Span{From: 2, To: 20}},
		"10000":     {canary(10, nginx+steps), plan.Span{From: 10_000, To: 10_000}},
		"1..10000":  {canary(10, nginx+`dynamicStableScale: true, `+steps), plan.Span{From: 1, To: 10_000}},
		"200 steps": {canary(10, `steps: [`+strings.Repeat("{setWeight: 20}, {setWeight: 80},", 100)+`]`), plan.Span{From: 10, To: 10}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				planned(b, c.input, plan.Options{Replicas: &c.span})
			}
		})
	}
}

func TestAMisspeltKindIsShown(t *testing.T) {
	_, err := plan.Make(t.Context(), read(t, strings.Replace(canary(2, ""), "Rollout", "ROLLOUT", 1)), plan.Options{})
	if want := `at <stdin>:2, has the kind "ROLLOUT"`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
