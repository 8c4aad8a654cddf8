package container

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func resolve(t *testing.T, manifest string) (map[string]string, error) {
	t.Helper()
	var spec corev1.Container
	if err := yaml.UnmarshalStrict([]byte(manifest), &spec); err != nil {
		t.Fatal(err)
	}
	only := func(kind string, data map[string]string) table {
		return func(name string) (map[string]string, error) {
			if name != "settings" {
				return nil, apierrors.NewNotFound(corev1.Resource(kind), name)
			}
			return data, nil
		}
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-0", Labels: map[string]string{"example.com/tier": "gold"}}}
	return environment(pod, &spec, netip.MustParseAddr("127.1.2.3"), sources{
		configMap: only("configmaps", map[string]string{"A": "map", "B": "map", "C": "$(A)"}),
		secret:    only("secrets", map[string]string{"A": "secret"}),
		allocatable: func() (corev1.ResourceList, error) {
			return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Ti")}, nil
		},
	})
}

func TestEnvironment(t *testing.T) {
	got, err := resolve(t, `
resources: {limits: {cpu: 1100m}, requests: {memory: 1Mi}}
envFrom:
- configMapRef: {name: settings}
- secretRef: {name: settings}
- {secretRef: {name: settings}, prefix: X_}
- configMapRef: {name: missing, optional: true}
env:
- {name: B, value: first}
- {name: B, value: "$(B) $(A) $(POD) $$(A) $(A"}
- {name: A, valueFrom: {configMapKeyRef: {name: settings, key: missing, optional: true}}}
- {name: UNSET, valueFrom: {secretKeyRef: {name: missing, key: A, optional: true}}}
- {name: MAP, valueFrom: {configMapKeyRef: {name: settings, key: A}}}
- {name: SECRET, valueFrom: {secretKeyRef: {name: settings, key: A}}}
- {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: TIER, valueFrom: {fieldRef: {fieldPath: "metadata.labels['example.com/tier']"}}}
- {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
- {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
- {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Gi}}}
- {name: REQUEST, valueFrom: {resourceFieldRef: {resource: requests.memory}}}
`)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"A": "secret", "B": "first secret $(POD) $(A) $(A", "C": "$(A)", "X_A": "secret", "MAP": "map", "SECRET": "secret",
		"POD": "web-0", "TIER": "gold", "IP": "127.1.2.3", "CPUS": "2", "LIMIT": "1024", "REQUEST": "1048576",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMissingReferencesAreNamed(t *testing.T) {
	for manifest, want := range map[string]string{
		`envFrom: [secretRef: {name: gone}]`:                                       `envFrom: secrets "gone" not found`,
		`env: [{name: V, valueFrom: {configMapKeyRef: {name: gone, key: A}}}]`:     `variable V: configmaps "gone" not found`,
		`env: [{name: V, valueFrom: {secretKeyRef: {name: settings, key: gone}}}]`: `variable V: "settings" has no key "gone"`,
	} {
		if _, err := resolve(t, manifest); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", manifest, err, want)
		}
	}
}

func TestCommandLine(t *testing.T) {
	for command, want := range map[string]string{
		"":                     "/bin/rollouts-controller --shards=3",
		"outrigger controller": "outrigger controller --shards=3",
		"/bin/sh":              "",
	} {
		spec := &corev1.Container{Command: strings.Fields(command), Args: []string{"--shards=$(N)"}}
		argv, err := commandLine(spec, map[string]string{"N": "3"})
		if got := strings.Join(argv, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("the command %q gives %q and the error %v, want %q", command, got, err, want)
		}
	}
}

func TestRepositoryOf(t *testing.T) {
	const want = "localhost:5000/outrigger"
	for _, suffix := range []string{"", ":1.0", "@sha256:ab", ":1.0@sha256:ab"} {
		if got := RepositoryOf(want + suffix); got != want {
			t.Errorf("the repository of %s is %s", want+suffix, got)
		}
	}
}
