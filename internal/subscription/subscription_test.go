package subscription

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/internal/manifest"
)

const head = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: s}\n"

func documents(t *testing.T, text string) []manifest.Document {
	t.Helper()
	found, err := manifest.Read([]string{"-"}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func csvWith(deployments string) string {
	return "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata: {name: c}\nspec: {install: {spec: {deployments: " + deployments + "}}}"
}

// apply returns what the config makes of a Deployment with this pod template.
func apply(t *testing.T, template, config string) (*unstructured.Unstructured, []error) {
	t.Helper()
	deployments, err := Deployments("csv", documents(t, csvWith("[{name: d, spec: {template: "+template+"}}]")))
	if err != nil {
		t.Fatal(err)
	}
	s, _, err := Find("sub", documents(t, head+"spec: {config: "+config+"}"))
	if err != nil {
		t.Fatal(err)
	}
	warnings, err := s.Apply(deployments[0])
	if err != nil {
		t.Fatal(err)
	}
	return deployments[0], warnings
}

func expectYAML(t *testing.T, what, want string, got any) {
	t.Helper()
	var wanted any
	if err := yaml.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(toJSON(wanted), toJSON(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestMergeRules(t *testing.T) {
	const c = "containers: [{name: a}]"
	for _, test := range []struct{ name, pod, config, want string }{
		{"env wins in place and adds at the end",
			`containers: [{name: a, env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}, {name: B, value: b}]}]`,
			`env: [{name: Z, value: z}, {name: A, value: new}, {name: C, value: c}]`,
			`containers: [{name: a, env: [{name: A, value: new}, {name: B, value: b}, {name: Z, value: z}, {name: C, value: c}]}]`},
		{"the last of a repeated variable counts", c,
			`env: [{name: A, value: first}, {name: A, value: last}]`,
			`containers: [{name: a, env: [{name: A, value: last}]}]`},
		{"every container and no init container",
			`initContainers: [{name: i}], containers: [{name: a}, {name: b}]`,
			`env: [{name: A}], resources: {limits: {cpu: 1}}`,
			`initContainers: [{name: i}], containers: [{name: a, env: [{name: A}], resources: {limits: {cpu: "1"}}}, {name: b, env: [{name: A}], resources: {limits: {cpu: "1"}}}]`},
		{"envFrom is appended unless identical",
			`containers: [{name: a, envFrom: [{secretRef: {name: s}}]}]`,
			`envFrom: [{secretRef: {name: s}}, {prefix: P, secretRef: {name: s}}]`,
			`containers: [{name: a, envFrom: [{secretRef: {name: s}}, {prefix: P, secretRef: {name: s}}]}]`},
		{"tolerations are appended unless identical", c + `, tolerations: [{key: k, tolerationSeconds: 5}]`,
			`tolerations: [{key: k, tolerationSeconds: 5}, {key: k, tolerationSeconds: 6}]`,
			c + `, tolerations: [{key: k, tolerationSeconds: 5}, {key: k, tolerationSeconds: 6}]`},
		{"an empty list removes nothing", c + `, tolerations: [{key: k}]`, `tolerations: [], env: [], volumes: []`, c + `, tolerations: [{key: k}]`},
		{"volumes are replaced by name", c + `, volumes: [{name: v, emptyDir: {}}, {name: w, emptyDir: {}}]`,
			`volumes: [{name: x, emptyDir: {}}, {name: v, secret: {secretName: s}}]`,
			c + `, volumes: [{name: v, secret: {secretName: s}}, {name: w, emptyDir: {}}, {name: x, emptyDir: {}}]`},
		{"mounts are replaced by name and not by path",
			`containers: [{name: a, volumeMounts: [{name: v, mountPath: /v, readOnly: true}, {name: w, mountPath: /w}]}]`,
			`volumeMounts: [{name: v, mountPath: /new}, {name: x, mountPath: /w}, {name: x, mountPath: /x}]`,
			`containers: [{name: a, volumeMounts: [{name: v, mountPath: /new}, {name: w, mountPath: /w}, {name: x, mountPath: /w}, {name: x, mountPath: /x}]}]`},
		{"resources are replaced together", `containers: [{name: a, resources: {requests: {cpu: 1m}, limits: {cpu: 2m}}}]`,
			`resources: {limits: {memory: 1Gi}}`, `containers: [{name: a, resources: {limits: {memory: 1Gi}}}]`},
		{"empty resources clear", `containers: [{name: a, resources: {requests: {cpu: 1m}}}]`, `resources: {}`, c},
		{"nodeSelector is replaced whole", c + `, nodeSelector: {a: b}`, `nodeSelector: {c: d}`, c + `, nodeSelector: {c: d}`},
		{"an empty nodeSelector clears", c + `, nodeSelector: {a: b}`, `nodeSelector: {}`, c},
		{"null is absent", c + `, nodeSelector: {a: b}`, `nodeSelector: null, resources: null`, c + `, nodeSelector: {a: b}`},
		{"untouched fields stay as written",
			`future: 1, hostNetwork: false, affinity: {podAffinity: {future: 2}}, containers: [{name: a, future: 3, resources: {limits: {cpu: 0.5}}, env: [{name: B, value: "", future: 4}]}]`,
			`env: [{name: A}], affinity: {nodeAffinity: {}}`,
			`future: 1, hostNetwork: false, affinity: {podAffinity: {future: 2}}, containers: [{name: a, future: 3, resources: {limits: {cpu: 0.5}}, env: [{name: B, value: "", future: 4}, {name: A}]}]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, warnings := apply(t, "{spec: {"+test.pod+"}}", "{"+test.config+"}")
			expectYAML(t, "spec", "{template: {spec: {"+test.want+"}}}", got.Object["spec"])
			if len(warnings) > 0 {
				t.Errorf("warnings: %v", warnings)
			}
		})
	}
}

func TestExistingAnnotationsWin(t *testing.T) {
	got, warnings := apply(t, `{metadata: {annotations: {a.io/k: old}}, spec: {containers: [{name: a}]}}`, `{annotations: {a.io/k: new, b: c}}`)
	expectYAML(t, "Deployment", `{a.io/k: new, b: c}`, got.GetAnnotations())
	expectYAML(t, "template", `{annotations: {a.io/k: old, b: c}}`, child(child(got.Object, "spec"), "template")["metadata"])
	if want := "[<stdin>:4: Subscription s: spec.config.annotations.a.io/k: in Deployment d, the annotation is already set, and keeps its value]"; fmt.Sprint(warnings) != want {
		t.Errorf("warnings: %v\nwant: %s", warnings, want)
	}
}

func TestFindReadsFilesAsPeopleHaveThem(t *testing.T) {
	const plain = head + "spec:\n  name: p\n  config:\n    nodeSelector: {a: b}\n"
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"among others": "apiVersion: messaging.knative.dev/v1\nkind: Subscription\n---\n" + plain + "---\n",
		"an export": `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"operators.coreos.com/v1alpha1","kind":"Subscription",
			"metadata":{"name":"s","uid":"1","creationTimestamp":"2025-01-01T00:00:00Z","managedFields":[{"manager":"m","fieldsV1":{"f:spec":{}}}]},
			"spec":{"config":{"nodeSelector":{"a":"b"}}},"status":{"installedCSV":"c"}}]}`,
	} {
		s, warnings, err := Find("f", documents(t, text))
		if err != nil || len(warnings) > 0 || s.Config.NodeSelector["a"] != "b" {
			t.Errorf("%s: got %+v, warnings %v, error %v", name, s, warnings, err)
		}
	}
}

func TestFindExplains(t *testing.T) {
	for _, test := range []struct{ text, warning, failure string }{
		{text: "# nothing", failure: "f: expected a Subscription of operators.coreos.com, found no objects"},
		{text: "apiVersion: v1\nkind: Subscription\nmetadata: {name: s}", failure: "f: expected a Subscription of operators.coreos.com, found only Subscription s (v1)"},
		{text: head + "---\n" + head, failure: "f: expected one Subscription, found 2: Subscription s at <stdin>:1, Subscription s at <stdin>:5"},
		{text: head + "spec:\n  config:\n    nodeselector: {}", failure: "<stdin>:6: Subscription s: spec.config.nodeselector: unknown field"},
		{text: head + "spec:\n  config:\n    affinity: {nodeAfinity: {}}", failure: "<stdin>:6: Subscription s: spec.config.affinity.nodeAfinity: unknown field"},
		{text: head + "config: {}", failure: "<stdin>:4: Subscription s: config: unknown field"},
		{text: head + "spec:\n  affinity: {}", failure: "<stdin>:5: Subscription s: spec.affinity: unknown field"},
		{text: head + "spec:\n  config:\n    env:\n    - value: a", failure: "<stdin>:7: Subscription s: spec.config.env[0]: name is not set"},
		{text: head + "spec:\n  config:\n    env: [{name: A, value: true}]", failure: "<stdin>:6: Subscription s: spec.config.env[0].value: expected a string, found the boolean true; put it in quotes"},
		{text: head + "spec:\n  config:\n    selector: {}", warning: "<stdin>:6: Subscription s: spec.config.selector: has no effect: OLM v0 never reads it, and OLM v1 has no such field"},
		{text: head + "spec: {}", warning: "<stdin>:1: Subscription s: spec.config: not set, so this Subscription changes nothing"},
	} {
		_, warnings, err := Find("f", documents(t, test.text))
		if warning := message(errors.Join(warnings...)); warning != test.warning || message(err) != test.failure {
			t.Errorf("%s\ngot  warning %q, error %q\nwant warning %q, error %q", test.text, warning, message(err), test.warning, test.failure)
		}
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestDeployments(t *testing.T) {
	const spec = `{replicas: 0, future: true, template: {spec: {containers: [{name: a}]}}}`
	got, err := Deployments("f", documents(t, csvWith(`[{name: one, label: {a: b}, spec: `+spec+`}, {name: two, spec: `+spec+`}]`)))
	if err != nil {
		t.Fatal(err)
	}
	expectYAML(t, "Deployments", `[{apiVersion: apps/v1, kind: Deployment, metadata: {name: one, labels: {a: b}}, spec: `+spec+`},
  {apiVersion: apps/v1, kind: Deployment, metadata: {name: two}, spec: `+spec+`}]`, got)

	for deployments, want := range map[string]string{
		`[]`:                                 ": there are no Deployments",
		`[null]`:                             "[0]: name is not set",
		`[{name: a}]`:                        "[0]: spec.template.spec.containers is not set",
		`[{name: a, spec: {replicas: one}}]`: `[0].spec.replicas: expected a 32-bit integer, found the string "one"`,
	} {
		want = "<stdin>:4: ClusterServiceVersion c: spec.install.spec.deployments" + want
		if _, err := Deployments("f", documents(t, csvWith(deployments))); message(err) != want {
			t.Errorf("%s: got %v, want %s", deployments, err, want)
		}
	}
}
