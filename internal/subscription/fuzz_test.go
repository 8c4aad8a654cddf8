package subscription

import (
	"errors"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

func FuzzSubscription(f *testing.F) {
	f.Add(`containers: [{name: a, env: [{name: A}, ~], volumeMounts: [{name: v}]}], volumes: [{name: v}], tolerations: [{}]`,
		`env: [{name: A, value: a}, {name: A, value: b}], volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /}], annotations: {a: b}`)
	f.Add(spell(`containers: [{}], affinity: {N: {$n1}, A: {$p1}}`), spell(`affinity: {P: {$softP}, A: {}}, nodeSelector: {}, envFrom: [{}]`))
	f.Add(`containers: [{}]`, `resources: {limits: {cpu: "1e-2000000000"}}`)
	f.Add(`containers: [~]`, `selector: {}, tolerations: [{}], resources: {limits: {cpu: 1}}`)
	f.Fuzz(func(t *testing.T, pod, config string) {
		failed := func(err error) bool {
			if at, located := errors.AsType[*manifest.Error](err); err != nil && (!located || at.File == "") {
				t.Errorf("the error names no file: %v", err)
			}
			return err != nil
		}
		text := csvWith("[{name: d, spec: {template: {spec: {"+pod+"}}}}]") + "\n---\n" + head + "spec: {config: {" + config + "}}"
		all, err := manifest.Read([]string{"-"}, strings.NewReader(text))
		if failed(err) {
			return
		}
		deployments, csvErr := Deployments("csv", all)
		s, _, err := Find("sub", all)
		if failed(csvErr) || failed(err) || s.Config == nil {
			return
		}
		if _, err := s.Apply(deployments[0]); failed(err) {
			return
		}

		var after appsv1.Deployment
		if err := quantity.FromUnstructured(deployments[0].Object, &after); err != nil {
			t.Fatalf("the result is no Deployment: %v", err)
		}
		values := func(env []corev1.EnvVar) map[string]string {
			last := map[string]string{}
			for _, variable := range env {
				last[variable.Name] = variable.String()
			}
			return last
		}
		for _, container := range after.Spec.Template.Spec.Containers {
			for name, want := range values(s.Config.Env) {
				if got := values(container.Env)[name]; got != want {
					t.Errorf("a container has %s, want %s", got, want)
				}
			}
		}
		for _, volume := range s.Config.Volumes {
			if !slices.ContainsFunc(after.Spec.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }) {
				t.Errorf("the volume %s is lost", volume.Name)
			}
		}
	})
}
