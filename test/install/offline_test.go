package install

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/olm"
)

const bundle = "../../deploy/olm/bundle"

func TestBadArgumentsAreExplained(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"install":                                    "make image IMAGE=registry.example.com/outrigger:",
		"install --dry-run":                          "--image is required",
		"install --image a":                          "no cluster is configured",
		"install --image https://a --dry-run":        `--image is "https://a"`,
		"install --image a -n Shop --dry-run":        `--namespace is "Shop"`,
		"install --image a --subscription=":          "need the name of a file",
		"install --image a --subscription none.yaml": "none.yaml: no such file",
		"install --csv a":                            "--csv needs --dry-run",
		"install --csv a --dry-run --image a":        "no effect with --csv",
		"install --csv testdata/app.yaml --dry-run":  "testdata/app.yaml: expected a ClusterServiceVersion of operators.coreos.com, found only Rollout shop",
		"uninstall --timeout 0":                      "must be above zero",
	} {
		if r := run(t, "", strings.Fields(args)...); !r.failed || r.stdout != "" || !strings.Contains(r.stderr, want) {
			t.Errorf("outrigger %s: got %+v, want the error %q", args, r, want)
		}
	}
}

func TestOneSubscriptionGivesTheSameOperatorWithAndWithoutOLM(t *testing.T) {
	t.Parallel()
	const subscription = `apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: s, namespace: shop}
spec:
  config:
    env: [{name: NAMESPACE_SCOPED_ARGO_ROLLOUTS, value: "True"}]
    affinity: {podAntiAffinity: {}}
`
	printed := func(args ...string) map[string]manifest.Document {
		r := run(t, subscription, append([]string{"install", "--dry-run", "--subscription", "-"}, args...)...)
		contains(t, r.stderr, "Warning: <stdin>:7: Subscription shop/s: spec.config.affinity.podAntiAffinity: ", "OLM v0 would remove all affinity, so nodeAffinity too")
		documents, err := manifest.Read([]string{"-"}, strings.NewReader(r.stdout))
		if r.failed || err != nil {
			t.Fatalf("%v: %s, %v", args, r.stderr, err)
		}
		byName := map[string]manifest.Document{}
		for _, document := range documents {
			byName[document.String()] = document
		}
		return byName
	}
	direct, throughOLM := printed("--image", olm.PlaceholderImage, "--namespace", "shop"), printed("--csv", bundle)

	const deployment = "Deployment shop/" + operator
	if len(throughOLM) != 1 || throughOLM[deployment].Object == nil {
		t.Fatalf("--csv printed %v", throughOLM)
	}
	if diff := cmp.Diff(direct[deployment].Object.Object["spec"], throughOLM[deployment].Object.Object["spec"]); diff != "" {
		t.Errorf("-install +OLM:\n%s", diff)
	}
	want := map[string]any{"namespaceScoped": true, "ha": map[string]any{"enabled": true}}
	if diff := cmp.Diff(want, direct["RolloutManager shop/outrigger"].Object.Object["spec"]); diff != "" {
		t.Errorf("the RolloutManager (-want +got):\n%s", diff)
	}
}
