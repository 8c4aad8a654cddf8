package nginx_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/routertest"
)

const (
	routing = `nginx: {stableIngress: front}`
	front   = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: front
  annotations: {kubernetes.io/ingress.class: edge, cert-manager.io/issuer: acme}
spec:
  ingressClassName: edge
  tls: [{hosts: [shop.example], secretName: tls}]
  rules:
    - host: shop.example
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: stable, port: {number: 80}}}}
          - {path: /blog, pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}
          - {path: /img, pathType: Prefix, backend: {resource: {kind: Bucket, name: stable}}}
    - host: bare.example`
	owner  = `ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: web-uid, controller: true, blockOwnerDeletion: true}]`
	weight = `nginx.ingress.kubernetes.io/canary-weight: "0"`
	canary = `
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web-front-canary
  annotations: {nginx.ingress.kubernetes.io/canary: "true", ` + weight + `}
  ` + owner
)

func TestConformance(t *testing.T) {
	routertest.Conform(t, routertest.Subject{Routing: routing, Objects: front + canary, Drifts: []routertest.Drift{
		{Name: "deleted", Old: canary, Stable: 100},
		{Name: "no weight", Old: ", " + weight, Stable: 100},
		{Name: "not a number", Old: `"0"`, New: `"half"`, Stable: 100},
		{Name: "above the total", Old: `"0"`, New: `"250"`, Canary: 100},
		{Name: "another total", Old: `"0"`, New: `"5", nginx.ingress.kubernetes.io/canary-weight-total: "1000"`, Stable: 100, Canary: 1},
		{Name: "a total that NGINX ignores", Old: `"0"`, New: `"5", nginx.ingress.kubernetes.io/canary-weight-total: "10"`, Stable: 95, Canary: 5},
		{Name: "not a canary", Old: `"true", ` + weight, New: `"false", nginx.ingress.kubernetes.io/canary-weight: "30"`, Stable: 100},
	}})
}

func TestCanaryIngressHasOnlyTheStablePaths(t *testing.T) {
	w := routertest.New(t, routing, front)
	if changes := w.Steer(router.Want{Weight: 20}); len(changes) != 1 || changes[0].Before != nil || changes[0].Reason != "CreatingCanaryIngress" {
		t.Fatalf("want one creation, got %+v", changes)
	}
	w.RequireEqual(w.Object("web-front-canary"), `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web-front-canary
  namespace: shop
  annotations: {kubernetes.io/ingress.class: edge, nginx.ingress.kubernetes.io/canary: "true", nginx.ingress.kubernetes.io/canary-weight: "20"}
  `+owner+`
spec:
  ingressClassName: edge
  tls: [{hosts: [shop.example], secretName: tls}]
  rules:
    - host: shop.example
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: canary, port: {number: 80}}}}]}`)

	delete(w.Object("front").Child("spec"), "tls")
	if changes := w.Steer(router.Want{Weight: 20}); len(changes) != 1 || changes[0].Reason != "PatchingCanaryIngress" {
		t.Fatalf("want one update, got %+v", changes)
	}
	if tls, kept := w.Object("web-front-canary").Child("spec")["tls"]; kept {
		t.Errorf("the canary still has %v", tls)
	}
}

func TestAnnotationsFollowTheRollout(t *testing.T) {
	w := routertest.New(t, `
maxTrafficWeight: 10
nginx:
  stableIngresses: [front, front]
  annotationPrefix: edge.example
  additionalIngressAnnotations: {canary-by-header: X-Canary, edge.example/canary-by-cookie: beta, canary-weight: "99"}
  canaryIngressAnnotations: {team: shop}`, front)
	w.Steer(router.Want{Weight: 3})
	annotations := w.Object("web-front-canary").Child("metadata", "annotations")
	w.RequireEqual(annotations, `
kubernetes.io/ingress.class: edge
edge.example/canary: "true"
edge.example/canary-weight: "30"
edge.example/canary-weight-total: "100"
edge.example/canary-by-header: X-Canary
edge.example/canary-by-cookie: beta
team: shop
outrigger.dev/copied-annotations: edge.example/canary-by-cookie,edge.example/canary-by-header,edge.example/canary-weight,team`)

	annotations["added-by"] = "someone"
	config := w.Rollout.Spec.Strategy.Canary.TrafficRouting
	config.MaxTrafficWeight, config.Nginx.AdditionalIngressAnnotations, config.Nginx.CanaryIngressAnnotations = nil, nil, nil
	w.Steer(router.Want{})
	w.RequireEqual(w.Object("web-front-canary").Child("metadata", "annotations"),
		`{kubernetes.io/ingress.class: edge, edge.example/canary: "true", edge.example/canary-weight: "0", added-by: someone}`)
}

func TestLongNamesAreCut(t *testing.T) {
	name := strings.Repeat("a", 241) + ".example"
	w := routertest.New(t, `nginx: {stableIngress: `+name+`}`, strings.Replace(front, "name: front", "name: "+name, 1))
	got := w.Steer(router.Want{})[0].After.GetName()
	if problems := validation.IsDNS1123Subdomain(got); len(problems) > 0 || got != "web-"+name[:241]+"-canary" {
		t.Errorf("the name is %s: %q", got, problems)
	}
}

func TestOnlyAnOrphanedCanaryIsAdopted(t *testing.T) {
	orphan := strings.Replace(canary, owner, "", 1)
	w := routertest.New(t, routing, front+orphan)
	w.Steer(router.Want{})
	w.RequireEqual(w.Object("web-front-canary").Child("metadata").List("ownerReferences")[0], strings.Trim(strings.TrimPrefix(owner, "ownerReferences: "), "[]"))

	for _, taken := range []string{strings.Replace(canary, "web-uid", "other", 1), strings.Replace(orphan, `"true"`, `"false"`, 1)} {
		routertest.New(t, routing, front+taken).RequireInvalid("nginx.stableIngress", "Ingress web-front-canary", "does not belong")
	}
}

func TestStableIngressNeedsARule(t *testing.T) {
	routertest.New(t, `nginx: {stableIngresses: [front]}`, strings.Replace(front, "{name: stable, port", "{name: other, port", 1)).
		RequireInvalid("nginx.stableIngresses[0]", "Ingress front", `"stable"`)
}
