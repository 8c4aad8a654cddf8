//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router/alb/elbtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const viaALB = `alb: {ingress: front, rootService: root, servicePort: 80}`

const albIngress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: front}, spec: {ingressClassName: alb,
  rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: root, port: {name: use-annotation}}}}]}}]}}`

var (
	albAction = probe{"networking.k8s.io/v1/ingresses/front", `{.metadata.annotations.alb\.ingress\.kubernetes\.io/actions\.root}`}
	albPaths  = probe{albAction.object, "{.spec.rules[*].http.paths[*].backend.service.name}"}
	albClaims = probe{albAction.object, `{.metadata.annotations.rollouts\.argoproj\.io/managed-alb-annotations}`}

	installBindingCRD sync.Once
)

// albForward is an action, from a Service and a weight in turn.
func albForward(pairs ...string) string {
	var targets []string
	for i := 0; i < len(pairs); i += 2 {
		targets = append(targets, fmt.Sprintf(`{"ServiceName":%q,"ServicePort":"80","Weight":%s}`, pairs[i], pairs[i+1]))
	}
	return `{"Type":"forward","ForwardConfig":{"TargetGroups":[` + strings.Join(targets, ",") + `]}}`
}

// applyBound makes Services, each with a TargetGroupBinding.
func (s *space) applyBound(others string, services ...string) {
	installBindingCRD.Do(func() { s.installStandIn("elbv2.k8s.aws", "v1beta1", "TargetGroupBinding") })
	for _, name := range services {
		others += fmt.Sprintf(`
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: elbv2.k8s.aws/v1beta1, kind: TargetGroupBinding, metadata: {name: %[1]s},
  spec: {serviceRef: {name: %[1]s, port: 80}, targetType: ip, targetGroupARN: "%[2]s"}}`, name, elbtest.GroupARN(name))
	}
	s.apply(strings.TrimPrefix(others, "\n---\n"))
}

func (s *space) startVerifying(aws *elbtest.Server) (*process, *sandboxtest.Proxy) {
	proxy, env := s.cluster.Proxy(s.t), []string{"POD_NAMESPACE=" + s.namespace}
	for name, value := range aws.Env() {
		env = append(env, name+"="+value)
	}
	p := startProcess(s.t, env, "--kubeconfig="+proxy.Kubeconfig(), "--namespaced", "--as="+controllerUser, "--loglevel=debug", "--aws-verify-target-group")
	p.AwaitLog("Managing Rollouts")
	return p, proxy
}

// targetsOf are an image's pods as healthy targets.
func (a *app) targetsOf(image string) map[string]string {
	targets := map[string]string{}
	for ip := range strings.FieldsSeq(a.kubectl("get", "pods", "--selector", v1alpha1.HashLabel+"="+a.hashOf(image), "-o", "jsonpath={.items[*].status.podIP}")) {
		targets[ip] = "healthy"
	}
	return targets
}

func (a *app) awaitAWS(texts ...string) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitCondition(v1alpha1.RolloutHeld, "RouteUnconfirmed", texts...)
}

func TestALBPingPongAndReset(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.applyBound(albIngress, "ping", "pong")
	s.startController()
	a := s.deploy(throughRouter("pingPong: {pingService: ping, pongService: pong},", viaALB,
		`{setHeaderRoute: {name: beta, match: [{headerName: X-Beta, headerValue: {exact: "on"}}]}},`))
	s.awaitProbe(albAction, albForward("pong", "0", "ping", "100"))

	a.releaseToPause("v2")
	s.awaitProbe(albAction, albForward("pong", "40", "ping", "60"))
	s.awaitProbe(albPaths, "beta root")
	s.awaitEvent("PatchingALBIngress", "weight 40")
	a.promoteAndSettle("v2")
	s.awaitProbe(albAction, albForward("ping", "0", "pong", "100"))
	s.awaitProbe(albPaths, "root")

	s.kubectl("delete", "rollout", "web", "--wait=false")
	s.awaitProbe(albAction, albForward("pong", "100"))
	s.awaitProbe(albClaims, "")
}

func TestALBCanaryWaitsForAWS(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.applyBound(albIngress, "stable", "canary")
	s.kubectl("patch", "ingress", "front", "--subresource=status", "--type=merge", "--patch", "status: {loadBalancer: {ingress: [{hostname: "+elbtest.Hostname+"}]}}")
	aws := elbtest.Start(t, s.namespace)
	has := func(weight int, stable, canary map[string]string) {
		aws.Set(elbtest.State{
			Listeners: [][]elbtest.Rule{{{Weights: map[string]int{"canary": weight, "stable": 100 - weight}}}},
			Targets:   map[string]map[string]string{"stable": stable, "canary": canary},
		})
	}
	atRest := func(s v1alpha1.RolloutStatus) bool {
		return s.Canary.Weights != nil && s.Canary.Weights.Canary.Weight == 0 && s.Canary.Weights.Verified != nil && *s.Canary.Weights.Verified
	}
	has(0, nil, nil)
	s.startVerifying(aws)
	a := s.deploy(manifest{replicas: 2, strategy: "{canary: {" + laneServices + " drainSeconds: 0, scaleDownDelaySeconds: 0, trafficRouting: {" + viaALB + "}}}"})
	if status := a.awaitStatus("verified", atRest); len(status.ALBs) != 1 || status.ALB.CanaryTargetGroup.Name != "canary" || status.ALB.LoadBalancer.ARN != elbtest.BalancerARN {
		t.Errorf("the resources are %+v and %+v", status.ALB, status.ALBs)
	}

	// Each Service gets no weight before its targets, and pods go only once AWS has the last weights.
	a.release("v2")
	a.awaitAWS("Service canary", "has 0 of its 2 ready pods")
	s.awaitProbe(albAction, albForward("canary", "0", "stable", "100"))
	v1, v2 := a.targetsOf("v1"), a.targetsOf("v2")
	has(0, v1, v2)
	if status := a.awaitAWS("Ingress front", "should have 100 for "+s.namespace+"/front-canary:80"); *status.Canary.Weights.Verified || status.StableRS != a.hashOf("v1") {
		t.Errorf("it has gone on without AWS: %+v", status)
	}
	has(100, v1, v2)
	a.awaitAWS("Service stable", "has 0 of its 2 ready pods")
	s.awaitProbe(albAction, albForward("canary", "100", "stable", "0"))
	has(100, v2, v2)
	a.awaitAWS("Ingress front", "should have 100 for "+s.namespace+"/front-stable:80")
	a.requirePods(pods{"v1": 2, "v2": 2})
	has(0, v2, v2)
	a.awaitPods(pods{"v2": 2})
	a.awaitHealthy("v2")
	s.awaitEvent("TargetGroupUnverified", "Service stable")
	s.awaitEvent("TargetGroupVerified", "Ingress front")
}

func TestALBAbortNeedsNoAWS(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.applyBound(albIngress, "stable", "canary")
	s.kubectl("delete", "targetgroupbindings", "--all")
	s.kubectl("patch", "ingress", "front", "--subresource=status", "--type=merge", "--patch", "status: {loadBalancer: {ingress: [{hostname: "+elbtest.Hostname+"}]}}")
	aws := elbtest.Start(t, s.namespace)
	aws.Set(elbtest.State{Refusal: "Throttling"})
	first, _ := s.startVerifying(aws)
	a := s.deploy(throughRouter(laneServices, viaALB, ""))
	a.release("v2")
	s.awaitProbe(albAction, albForward("canary", "40", "stable", "60"))
	a.abort()
	s.awaitProbe(albAction, albForward("canary", "0", "stable", "100"))
	a.awaitAWS("Ingress front", "Throttling")
	s.awaitEvent("TargetGroupVerifyError", "Throttling")
	s.awaitEvent("WeightVerifyError", "Throttling")
	a.requirePods(pods{"v1": 2, "v2": 1})
	aws.Set(elbtest.State{Listeners: [][]elbtest.Rule{{{Weights: map[string]int{"canary": 0, "stable": 100}}}}})
	a.awaitPods(pods{"v1": 2})
	a.awaitStatus("verified", func(s v1alpha1.RolloutStatus) bool { return *s.Canary.Weights.Verified && s.Replicas == 2 })

	// The next controller takes the status's word for it.
	first.Stop()
	asked := len(aws.Requests())
	_, proxy := s.startVerifying(aws)
	s.awaitSilence(proxy)
	if writes, requests := proxy.Writes("leases"), aws.Requests()[asked:]; len(writes)+len(requests) > 0 {
		t.Errorf("at rest, it writes %+v and asks AWS %v", writes, requests)
	}
}

func TestBlueGreenWaitsForItsTargets(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.applyBound("", "active")
	aws := elbtest.Start(t, s.namespace)
	s.startVerifying(aws)
	a := s.deploy(manifest{replicas: 1, strategy: "{blueGreen: {activeService: active, scaleDownDelaySeconds: 0}}"})
	if len(aws.Requests()) > 0 {
		t.Error("AWS is asked before any switch")
	}
	a.release("v2")
	if status := a.awaitAWS("Service active", "has 0 of its 1 ready pods"); status.Message != "waiting for post-promotion verification to complete" || status.StableRS != a.hashOf("v1") {
		t.Errorf("it has gone on without AWS: %+v", status)
	}
	a.requirePods(pods{"v1": 1, "v2": 1})
	aws.Set(elbtest.State{Targets: map[string]map[string]string{"active": a.targetsOf("v2")}})
	a.awaitPods(pods{"v2": 1})
	a.awaitHealthy("v2")
	s.awaitEvent("TargetGroupVerified", "Service active")
}
