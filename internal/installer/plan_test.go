package installer

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/subscription"
	"github.com/outrigger-cd/outrigger/internal/version"
)

func TestImageIsCompletedOrRefused(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for given, want := range map[string]string{
		"example.com/o":            "example.com/o:" + version.Version,
		"localhost:5000/o":         "localhost:5000/o:" + version.Version,
		"example.com/o:RC1":        "example.com/o:RC1",
		"outrigger:dev":            "outrigger:dev",
		"example.com/o" + digest:   "example.com/o" + digest,
		"example.com/o:1" + digest: "example.com/o:1" + digest,
		"example.com/Team/o:1":     "",
		"example.com/o@sha256:12":  "",
		"example.com/o:":           "",
		"example.com/o/":           "",
		"example.com/o :1":         "",
		"https://example.com/o":    "",
		":1":                       "",
	} {
		if got, err := completeImage(given); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q and error %v, want %q", given, got, err, want)
		}
	}
}

func TestSubscriptionThatWorksAgainstTheInstallIsExplained(t *testing.T) {
	const ours = "example.com/o:" + version.Version
	const secret = "valueFrom: {secretKeyRef: {name: s, key: k}}"
	for _, test := range []struct {
		config, controller, warning, failure string
		operatorOnly                         bool
	}{
		{config: "env: [{name: A}, {name: ARGO_ROLLOUTS_IMAGE, value: old}]", controller: "old", warning: "env[1]: ARGO_ROLLOUTS_IMAGE wins over --image"},
		{config: "env: [{name: OUTRIGGER_IMAGE, value: old}]", controller: "old", warning: "env[0]: OUTRIGGER_IMAGE wins over --image"},
		{config: "env: [{name: ARGO_ROLLOUTS_IMAGE, " + secret + "}]", warning: "ARGO_ROLLOUTS_IMAGE wins over --image"},
		{config: "env: [{name: ARGO_ROLLOUTS_IMAGE, value: '" + ours + "'}]", controller: ours},
		{config: "env: [{name: ARGO_ROLLOUTS_IMAGE, value: ''}]", controller: ours},
		{config: "env: [{name: CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES, value: homes}]", controller: ours, warning: "lacks home, so the operator refuses"},
		{config: "env: [{name: CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES, value: homes}]", controller: ours, operatorOnly: true},
		{config: "env: [{name: CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES, value: 'a, home'}]", controller: ours},
		{config: "env: [{name: CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES, value: a}, {name: NAMESPACE_SCOPED_ARGO_ROLLOUTS, value: 'true'}]", controller: ours},
		{config: "env: [{name: NAMESPACE_SCOPED_ARGO_ROLLOUTS, " + secret + "}]", controller: ours, warning: "a new RolloutManager is cluster-scoped"},
		{config: "volumeMounts: [{name: v, mountPath: /v}], volumes: [{name: v, emptyDir: {}}]", controller: ours},
		{config: "volumeMounts: [{name: v, mountPath: /v}]", failure: `volumeMounts[0].name: the operator has no volume "v"`},
	} {
		t.Run(test.config, func(t *testing.T) {
			documents, err := manifest.Read([]string{"-"}, strings.NewReader(
				"apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: s}\nspec: {config: {"+test.config+"}}"))
			if err != nil {
				t.Fatal(err)
			}
			s, _, err := subscription.Find("-", documents)
			if err != nil {
				t.Fatal(err)
			}
			plan, err := NewPlan(Options{Namespace: "home", Image: "example.com/o", OperatorOnly: test.operatorOnly, Subscription: s})
			expectMessage(t, err, test.failure)
			if err != nil {
				return
			}
			expectMessage(t, errors.Join(plan.Warnings...), test.warning)
			if got := plan.controllerImage(v1alpha1.RolloutManagerSpec{}); got != test.controller {
				t.Errorf("the controller's image is %q, want %q", got, test.controller)
			}
		})
	}
}

func expectMessage(t *testing.T, got error, want string) {
	t.Helper()
	if (got == nil) != (want == "") || !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q", got, want)
	}
}
