package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const rollout = `# The line numbers in the tests count this comment.
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  template:
    spec:
      containers:
      - &app
        name: app
        image: web:1
      - <<: *app
        name: proxy
        env:
        - {name: DEBUG, value: "on"}
        resources:
          limits:
            cpu: 0.5
  strategy:
    canary:
      maxSurge: 0
      steps:
      - setWeight: 10
      - pause: {}
`

func TestIntoDecodesARollout(t *testing.T) {
	var got v1alpha1.Rollout
	d := readOne(t, rollout)
	if err := d.Into(&got); err != nil {
		t.Fatal(err)
	}
	proxy := got.Spec.Template.Spec.Containers[1]
	if proxy.Name != "proxy" || proxy.Image != "web:1" || proxy.Resources.Limits.Cpu().String() != "500m" {
		t.Errorf("got container %+v", proxy)
	}
	if unknown := d.UnknownFields(&got); len(unknown) > 0 {
		t.Errorf("got unknown fields %v", unknown)
	}
	if err := d.Into(got); err == nil {
		t.Error("decoding into a value that is not a pointer succeeded")
	}
}

func TestIntoNamesTheLineAndField(t *testing.T) {
	for _, tc := range []struct{ old, replacement, want string }{
		{"replicas: 3", `replicas: "3"`, `7: Rollout shop/web: spec.replicas: expected a 32-bit integer, found the string "3"`},
		{"replicas: 3", "replicas: {a: 1}", "7: Rollout shop/web: spec.replicas: expected a 32-bit integer, found a map"},
		{`"on"`, "on", "17: Rollout shop/web: spec.template.spec.containers[1].env[0].value: expected a string, found the boolean true; put it in quotes"},
		{"cpu: 0.5", "cpu: half", `20: Rollout shop/web: spec.template.spec.containers[1].resources.limits.cpu: cannot use the string "half": quantities must`},
		{"maxSurge: 0", "maxSurge: 0.5", "23: Rollout shop/web: spec.strategy.canary.maxSurge: expected a 32-bit integer, found the number 0.5"},
		{"pause: {}", "pause: 10s", `26: Rollout shop/web: spec.strategy.canary.steps[1].pause: expected a map, found the string "10s"`},
	} {
		err := readOne(t, strings.Replace(rollout, tc.old, tc.replacement, 1)).Into(&v1alpha1.Rollout{})
		if err == nil || !strings.HasPrefix(err.Error(), "<stdin>:"+tc.want) {
			t.Errorf("with %s:\n got %v\nwant <stdin>:%s", tc.replacement, err, tc.want)
		}
	}
}

func TestUnknownFieldsFindsMisspellings(t *testing.T) {
	d := readOne(t, strings.NewReplacer("maxSurge", "maxsurge", "image:", "img:").Replace(rollout))
	var decoded v1alpha1.Rollout
	if err := d.Into(&decoded); err != nil || decoded.Spec.Strategy.Canary.MaxSurge != nil {
		t.Fatalf("Into must drop a field in the wrong case; got error %v", err)
	}
	var got []string
	for _, err := range d.UnknownFields(&decoded) {
		got = append(got, err.Error())
	}
	want := []string{
		"<stdin>:23: Rollout shop/web: spec.strategy.canary.maxsurge: unknown field",
		"<stdin>:13: Rollout shop/web: spec.template.spec.containers[0].img: unknown field",
		"<stdin>:13: Rollout shop/web: spec.template.spec.containers[1].img: unknown field",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPortableDropsWhatAClusterAssigned(t *testing.T) {
	const exported = `
apiVersion: v1
kind: Service
metadata:
  name: web
  creationTimestamp: "2026-01-02T03:04:05Z"
  resourceVersion: "812"
  uid: 0b0e7c1e-6f0c-4d5e-9d55-2f1b3a8c9e10
  managedFields: [{manager: kubectl}]
spec: {clusterIP: ADDRESS, clusterIPs: [ADDRESS], type: ClusterIP}
status: {loadBalancer: {}}
`
	for address, spec := range map[string]string{
		"10.96.0.7": "{type: ClusterIP}",
		"None":      "{type: ClusterIP, clusterIP: None, clusterIPs: [None]}",
	} {
		d := readOne(t, strings.ReplaceAll(exported, "ADDRESS", address))
		want := readOne(t, "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: "+spec)
		if diff := cmp.Diff(want.Object, d.Portable()); diff != "" {
			t.Errorf("with address %s:\n%s", address, diff)
		}
		if d.Object.GetResourceVersion() != "812" {
			t.Error("the document's own object was changed")
		}
	}
}
