//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const (
	// Without weights, which the API server sets to 1.
	laneRefs = `backendRefs: [{name: stable, port: 80}, {name: canary, port: 80}]`

	laneHTTPRoute = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web},
  spec: {parentRefs: [{name: public}], rules: [{timeouts: {request: 5s}, ` + laneRefs + `}]}}`
	laneIngress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: front}, spec: {ingressClassName: nginx,
  rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: stable, port: {number: 80}}}}]}}]}}`
	laneTraefikService = `{apiVersion: traefik.io/v1alpha1, kind: TraefikService, metadata: {name: web},
  spec: {weighted: {services: [{name: stable, port: 80, weight: 100}, {name: canary, port: 80, weight: 0}]}}}`
	laneSubsets = `{apiVersion: networking.istio.io/v1beta1, kind: VirtualService, metadata: {name: web}, spec: {hosts: [web],
  http: [{name: main, route: [{destination: {host: web, subset: stable}, weight: 100}, {destination: {host: web, subset: canary}}]}]}}
---
{apiVersion: networking.istio.io/v1beta1, kind: DestinationRule, metadata: {name: web},
  spec: {host: web, subsets: [{name: stable}, {name: canary}, {name: legacy, labels: {v: "0"}}]}}`

	viaHTTPRoute = `plugins: {argoproj-labs/gatewayAPI: {httpRoute: web}}`
	viaTraefik   = `traefik: {weightedTraefikServiceName: web}`
	viaSubsets   = `istio: {virtualService: {name: web}, destinationRule: {name: web, stableSubsetName: stable, canarySubsetName: canary}}`

	laneServices = `stableService: stable, canaryService: canary,`
	betaStep     = `{setHeaderRoute: {name: beta, match: [{headerName: X-Beta, headerValue: {prefix: "v1.2"}}]}},`
	mirrorStep   = `{setMirrorRoute: {name: copy, percentage: 35, match: [{method: {exact: GET}, path: {prefix: /}}]}},`
)

var (
	traefikWeights = probe{"traefik.io/v1alpha1/traefikservices/web", "{.spec.weighted.services[*].weight}"}
	nginxWeight    = probe{"networking.k8s.io/v1/ingresses/web-front-canary", `{.metadata.annotations.nginx\.ingress\.kubernetes\.io/canary-weight}`}
	subsetLabels   = probe{"networking.istio.io/v1beta1/destinationrules/web", "{.spec.subsets[*].labels.*}"}
	subsetManager  = probe{subsetLabels.object, `{.metadata.annotations.argo-rollouts\.argoproj\.io/managed-by-rollouts}`}
)

func backendWeights(resource string) probe {
	return probe{"gateway.networking.k8s.io/v1/" + resource + "/web", "{.spec.rules[*].backendRefs[*].weight}"}
}

// throughRouter pauses at weight 40, after the other steps, with one canary pod beside two stable ones.
func throughRouter(services, routing, steps string) manifest {
	return manifest{replicas: 2, strategy: fmt.Sprintf(`{canary: {%s drainSeconds: 0, scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 1,
    trafficRouting: {managedRoutes: [{name: beta}, {name: copy}], %s}, steps: [{setWeight: 40}, %s {pause: {}}]}}`, services, routing, steps)}
}

func (a *app) releaseToPause(image string) {
	a.t.Helper()
	a.release(image)
	a.awaitStatus("paused", func(s v1alpha1.RolloutStatus) bool { return len(s.PauseConditions) > 0 })
}

func (a *app) promoteAndSettle(image string) {
	a.t.Helper()
	a.promote()
	a.awaitPods(pods{image: a.replicas})
	a.awaitHealthy(image)
}

func TestCanaryThroughEachRouter(t *testing.T) {
	t.Parallel()
	type reading struct {
		probe
		atRest, paused string
	}
	gatewayRoute := func(kind, spec string) string {
		return fmt.Sprintf("\n---\n{apiVersion: gateway.networking.k8s.io/v1, kind: %s, metadata: {name: web, labels: {app: web}}, spec: {%s rules: [{%s}]}}", kind, spec, laneRefs)
	}
	const virtualService = "networking.istio.io/v1beta1/virtualservices/web"
	for name, test := range map[string]struct {
		objects, routing, steps string
		// drift is the arguments of a kubectl command that spoils the objects.
		drift    []string
		readings []reading
	}{
		"gateway": {
			objects: laneHTTPRoute + gatewayRoute("GRPCRoute", "") + gatewayRoute("TCPRoute", "") + gatewayRoute("TLSRoute", "hostnames: [web.example],"),
			routing: `plugins: {argoproj-labs/gatewayAPI: {httpRoute: web, grpcRoute: web, tcpRoutes: [{name: web}], tlsRouteSelector: {matchLabels: {app: web}}}}`,
			steps:   betaStep,
			drift:   []string{"patch", "httproute", "web", "--type=merge", "--patch", "metadata: {labels: null}\nspec: {rules: [{timeouts: {request: 5s}, " + laneRefs + "}]}"},
			readings: []reading{
				{backendWeights("httproutes"), "100 0", "60 40 1"},
				{backendWeights("grpcroutes"), "100 0", "60 40 1"},
				{backendWeights("tcproutes"), "100 0", "60 40"},
				{backendWeights("tlsroutes"), "100 0", "60 40"},
				{probe{backendWeights("httproutes").object, "{.metadata.labels.*} {.spec.rules[*].timeouts.request}"}, " 5s", "in-progress 5s 5s"},
			},
		},
		"istio": {
			objects: `{apiVersion: networking.istio.io/v1beta1, kind: VirtualService, metadata: {name: web}, spec: {hosts: [web],
  http: [{name: main, route: [{destination: {host: stable}, weight: 100}, {destination: {host: canary}, weight: 0}]}],
  tcp: [{route: [{destination: {host: stable}, weight: 100}, {destination: {host: canary}, weight: 0}]}]}}`,
			routing: `istio: {virtualService: {name: web}}`,
			steps:   mirrorStep + betaStep,
			drift:   []string{"patch", "virtualservices.networking.istio.io", "web", "--type=json", "--patch", `[{op: remove, path: /spec/http/0}]`},
			readings: []reading{
				{probe{virtualService, "{.spec.http[*].name}: {.spec.http[*].route[*].weight}"}, "main: 100 0", "beta copy main: 100 60 40 60 40"},
				{probe{virtualService, "{.spec.tcp[*].route[*].weight}"}, "100 0", "60 40"},
			},
		},
		"nginx": {
			objects: laneIngress, routing: `nginx: {stableIngress: front}`,
			drift:    []string{"delete", "ingress", "web-front-canary"},
			readings: []reading{{nginxWeight, "0", "40"}},
		},
		"traefik and nginx": {
			objects: laneTraefikService + "\n---\n" + laneIngress, routing: viaTraefik + `, nginx: {stableIngresses: [front]}`,
			drift:    []string{"patch", "traefikservices.traefik.io", "web", "--type=json", "--patch", `[{op: replace, path: /spec/weighted/services/1/weight, value: 900}]`},
			readings: []reading{{traefikWeights, "100 0", "60 40"}, {nginxWeight, "0", "40"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t).withRouters()
			_, proxy := s.startProxiedController()
			s.createServices("stable", "canary")
			s.apply(test.objects)
			awaitAtRest := func() {
				for _, r := range test.readings {
					s.awaitProbe(r.probe, r.atRest)
				}
			}
			awaitPaused := func() {
				for _, r := range test.readings {
					s.awaitProbe(r.probe, r.paused)
				}
				s.awaitSilence(proxy)
			}
			a := s.deploy(throughRouter(laneServices, test.routing, test.steps))
			awaitAtRest()

			a.releaseToPause("v2")
			a.requirePods(pods{"v1": 2, "v2": 1})
			awaitPaused()
			s.kubectl(test.drift...)
			awaitPaused()

			a.promoteAndSettle("v2")
			awaitAtRest()
			s.awaitService("stable", a.hashOf("v2"))
			s.awaitSilence(proxy)
		})
	}
}

func TestIstioSubsetsFollowTheReleaseAndAreReleased(t *testing.T) {
	t.Parallel()
	s := newSpace(t).withRouters()
	controller := s.startController("--istio-api-version=v1alpha3")
	s.apply(laneSubsets)
	a := s.deploy(throughRouter("", viaSubsets, ""))
	a.releaseToPause("v2")
	s.awaitProbe(probe{"networking.istio.io/v1beta1/virtualservices/web", "{.spec.http[*].route[*].weight}"}, "60 40")
	s.awaitProbe(subsetLabels, a.hashOf("v1")+" "+a.hashOf("v2")+" 0")
	s.awaitEvent("UpdatedDestinationRule", a.hashOf("v2"))
	a.promoteAndSettle("v2")

	claimed := a.hashOf("v2") + " " + a.hashOf("v2") + " 0"
	awaitRule := func(labels, manager string) {
		t.Helper()
		s.awaitProbe(subsetLabels, labels)
		s.awaitProbe(subsetManager, manager)
	}
	awaitRule(claimed, "web")
	a.patchSpec(`{"strategy":{"canary":{"trafficRouting":null,"scaleDownDelaySeconds":null}}}`)
	awaitRule("0", "")
	a.release("v2")
	awaitRule(claimed, "web")

	controller.Stop()
	s.kubectl("delete", "rollout", a.name)
	s.startController()
	awaitRule("0", "")
}

func TestDeletedRolloutLeavesWorkingRoutes(t *testing.T) {
	t.Parallel()
	s := newSpace(t).withRouters()
	s.startController()
	s.createServices("stable", "canary")
	s.apply(laneHTTPRoute + "\n---\n" + laneIngress + "\n---\n" + laneSubsets)
	a := s.deploy(throughRouter(laneServices, viaHTTPRoute+", nginx: {stableIngress: front}, "+viaSubsets, ""))
	a.releaseToPause("v2")

	s.kubectl("delete", "rollout", a.name)
	s.awaitService("stable", "")
	s.awaitService("canary", "")
	s.awaitProbe(subsetLabels, "0")
	s.awaitProbe(backendWeights("httproutes"), "60 40")
	s.kubectl("wait", "--for=delete", "ingress/web-front-canary")
	s.awaitProbe(probe{"networking.k8s.io/v1/ingresses/front", "{.spec.rules[*].http.paths[*].backend.service.name}"}, "stable")
}

func TestRouteStatusConfirmsAWeight(t *testing.T) {
	t.Parallel()
	s := newSpace(t).withRouters()
	s.startController()
	s.createServices("stable", "canary")
	s.apply(laneHTTPRoute)
	weights := backendWeights("httproutes")
	report := func() {
		generation := s.kubectl("get", "httproute", "web", "--output=jsonpath={.metadata.generation}")
		s.kubectl("patch", "httproute", "web", "--subresource=status", "--type=merge", "--patch", `status: {parents: [{parentRef: {name: public},
  controllerName: example.com/gateway, conditions: [{type: Accepted, status: "True", reason: Accepted, message: "",
  lastTransitionTime: "2026-01-01T00:00:00Z", observedGeneration: `+generation+`}]}]}`)
	}
	verified := probe{"argoproj.io/v1alpha1/rollouts/web", "{.status.canary.weights.verified} at step {.status.currentStepIndex}"}
	a := s.deploy(throughRouter(laneServices, viaHTTPRoute, ""))
	s.awaitProbe(weights, "100 0")
	s.awaitProbe(verified, " at step 2")
	report()

	a.release("v2")
	s.awaitProbe(weights, "60 40")
	s.awaitProbe(verified, "false at step 0")
	sandboxtest.Consistently(t, time.Second, "the step to wait", func(ctx context.Context) error { return s.checkProbe(ctx, verified, "false at step 0") })
	report()
	s.awaitProbe(verified, "true at step 1")

	a.abort()
	s.awaitProbe(weights, "100 0")
	sandboxtest.Consistently(t, 3*time.Second, "the canary to stay past its scale-down delay", func(context.Context) error {
		return a.comparePods(a.census.Snapshot(), pods{"v1": 2, "v2": 1})
	})
	report()
	a.awaitPods(pods{"v1": 2})
}

func TestRouteInAnotherNamespace(t *testing.T) {
	t.Parallel()
	s, edge := newSpace(t).withRouters(), newSpace(t)
	_, proxy := s.startProxiedController()
	proxy.SetWatchLag(300*time.Millisecond, "httproutes")
	s.createServices("stable", "canary")
	a := s.newApp(throughRouter(laneServices, `plugins: {argoproj-labs/gatewayAPI: {httpRouteSelector: {matchLabels: {app: web}}, namespace: `+edge.namespace+`}}`, ""))
	edge.apply(laneHTTPRoute)
	a.release("v1")
	a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "httpRouteSelector", edge.namespace)
	edge.kubectl("label", "httproute", "web", "app=web")
	a.awaitHealthy("v1")
	edge.awaitProbe(backendWeights("httproutes"), "100 0")
	earlier := len(proxy.Writes())
	a.releaseToPause("v2")
	edge.awaitProbe(backendWeights("httproutes"), "60 40")
	s.awaitSilence(proxy)

	patches := 0
	for _, write := range proxy.Writes()[earlier:] {
		if write.Resource == "httproutes" {
			patches++
		}
	}
	if patches != 1 {
		t.Errorf("the route was written %d times for one weight, with its cache lagging", patches)
	}
	edge.kubectl("label", "httproute", "web", "app-")
	a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "httpRouteSelector")
}

func TestRouterKindComesAndGoes(t *testing.T) {
	t.Parallel()
	const group = "late.example" // A group of its own, so that no other test sees the CRD.
	s := newSpace(t)
	s.startController("--traefik-api-group=" + group)
	s.createServices("stable", "canary")
	a := s.newApp(throughRouter(laneServices, viaTraefik, ""))
	awaitInvalid := func(text string) {
		t.Helper()
		a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "traefik.weightedTraefikServiceName", text)
	}
	a.release("v1")
	awaitInvalid("may not read traefikservices." + group)
	s.awaitEvent("TrafficRoutingError", "may not read")
	s.deploy(manifest{name: "bystander", replicas: 1, strategy: noSteps})

	grant := func(verbs string) {
		s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: late},
  rules: [{apiGroups: [` + group + `], resources: [traefikservices], verbs: [` + verbs + `]}]}`)
	}
	grant("get, list, watch")
	s.kubectl("create", "rolebinding", "late", "--role=late", "--user="+controllerUser)
	s.installStandIn(group, "v1alpha1", "TraefikService")
	awaitInvalid("there is no TraefikService")
	s.apply(strings.Replace(laneTraefikService, "traefik.io", group, 1))
	a.awaitHealthy("v1")

	s.kubectl("delete", "crd", "traefikservices."+group)
	awaitInvalid("install its CRD")
	s.installStandIn(group, "v1alpha1", "TraefikService")
	grant("get, list, watch, patch")
	s.apply(strings.Replace(laneTraefikService, "traefik.io", group, 1))
	a.releaseToPause("v2")
	s.awaitProbe(probe{group + "/v1alpha1/traefikservices/web", traefikWeights.template}, "60 40")
}

func TestRefusedCanaryIngressIsARoutingError(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController().mayLogErrors = true
	s.createServices("stable", "canary")
	s.apply(laneIngress)
	a := s.newApp(throughRouter(laneServices, `nginx: {stableIngress: front, canaryIngressAnnotations: {"not a key": x}}`, ""))
	a.release("v1")
	s.awaitEvent("TrafficRoutingError", "ingresses/web-front-canary")
	a.awaitStatus("not blamed for its pod template", func(s v1alpha1.RolloutStatus) bool { return s.Phase != v1alpha1.RolloutPhaseDegraded })

	a.patchSpec(`{"strategy":{"canary":{"trafficRouting":{"nginx":{"canaryIngressAnnotations":null}}}}}`)
	s.awaitProbe(nginxWeight, "0")
	a.awaitHealthy("v1")
}

func TestRouterPagesHaveWorkingExamples(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"gateway-api", "istio", "nginx", "traefik", "smi", "apisix", "ambassador", "app-mesh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile("../../docs/routers/" + name + ".md")
			if err != nil {
				t.Fatal(err)
			}
			_, example, _ := strings.Cut(string(page), "```yaml\n")
			example, _, _ = strings.Cut(example, "```")

			s := newSpace(t).withRouters()
			s.startController()
			a := s.newApp(manifest{replicas: 4})
			s.apply(example)
			a.awaitHealthy("nginx:1.27")
			a.patchSpec(`{"template":{"spec":{"containers":[{"name":"web","image":"next"}]}}}`)
			a.awaitStatus("paused at weight 20", func(s v1alpha1.RolloutStatus) bool {
				return len(s.PauseConditions) > 0 && s.Canary.Weights != nil && s.Canary.Weights.Canary.Weight == 20
			})
		})
	}
}
