package install

import (
	"fmt"
	"testing"
)

func TestAnotherInstallIsLeftAlone(t *testing.T) {
	s := newSite(t, allNodes...)
	elsewhere := s.cluster.Namespace(t)
	for _, test := range []struct {
		metadata, reason string
		operator         bool
	}{
		{"labels: {app.kubernetes.io/component: rollouts-controller}, annotations: {meta.helm.sh/release-name: mine}", "installed by Helm, as the release mine", false},
		{"labels: {app.kubernetes.io/component: rollouts-controller}", "a Rollouts controller is already here", false},
		{"labels: {app.kubernetes.io/name: outrigger-operator, olm.owner: outrigger.v1}", "installed by OLM, for outrigger.v1", true},
		{"labels: {app.kubernetes.io/name: outrigger-operator, app.kubernetes.io/managed-by: outrigger-install}", "pass --namespace " + elsewhere, true},
	} {
		s.cluster.Apply(t, elsewhere, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: theirs, %s}
spec:
  replicas: 0
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}`, test.metadata))
		done := s.refused(test.reason, "install", "--image", image, limit)
		if test.operator {
			done += s.refused(test.reason, "uninstall", limit)
		}
		if done != "" {
			t.Errorf("before refusing, it printed:\n%s", done)
		}
	}
	s.cluster.RunKubectl(t, "--namespace", elsewhere, "delete", "deployment", "theirs")
	s.expectRemoved()
}
