package install

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

func TestDocumentedRolesAreTheShippedRules(t *testing.T) {
	documented := map[string][]rbacv1.PolicyRule{}
	for _, name := range []string{"controller.md", "clusters.md"} {
		page, err := os.ReadFile("../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range strings.Split(string(page), "```yaml\n")[1:] {
			block, _, _ = strings.Cut(block, "```")
			for document := range strings.SplitSeq(block, "---\n") {
				var role rbacv1.ClusterRole
				if err := yaml.Unmarshal([]byte(document), &role); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				if strings.HasSuffix(role.Kind, "Role") {
					documented[role.Name] = role.Rules
				}
			}
		}
	}
	if diff := cmp.Diff(map[string][]rbacv1.PolicyRule{
		"outrigger":                 slices.Concat(Rules(Core), Rules(Leases, PluginList), Rules(Router)),
		"outrigger-cluster-secrets": Rules(ClusterSecrets),
		"outrigger-lease":           Rules(Leases),
		"outrigger-lease-reader":    Rules(LeaseReader),
	}, documented); diff != "" {
		t.Errorf("-shipped +documented:\n%s", diff)
	}
}

func TestControllerListsOnlyTheNotificationSecret(t *testing.T) {
	for _, rule := range Rules(Core, Router, RouterPlugin, Leases, PluginList, LeaseReader) {
		if slices.Contains(rule.Resources, "secrets") && !slices.Equal(rule.Verbs, []string{"get"}) && !slices.Equal(rule.ResourceNames, []string{SecretName}) {
			t.Errorf("Secrets are open to %v", rule)
		}
	}
}

// The operator can get any Secret, because it grants that to the controller.
func TestOperatorHasNoWildcardsAndListsOneSecret(t *testing.T) {
	cluster, own := OperatorRules()
	for _, rule := range slices.Concat(cluster, own) {
		for _, word := range slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs) {
			if slices.Contains([]string{"*", "escalate", "bind", "impersonate"}, word) {
				t.Errorf("%s in %v", word, rule)
			}
		}
		byName := slices.Equal(rule.Verbs, []string{"create"}) || slices.Equal(rule.Verbs, []string{"get"})
		if slices.Contains(rule.Resources, "secrets") && !byName && !slices.Equal(rule.ResourceNames, []string{SecretName}) {
			t.Errorf("other Secrets are open to %v", rule)
		}
	}
}

func TestOverrideAffinityCopies(t *testing.T) {
	base := &corev1.Affinity{NodeAffinity: NodeAffinity()}
	for _, override := range []*corev1.Affinity{nil, {PodAntiAffinity: &corev1.PodAntiAffinity{}}} {
		OverrideAffinity(base, override).NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
		if diff := cmp.Diff(NodeAffinity(), base.NodeAffinity); diff != "" {
			t.Errorf("changing the result changed the base:\n%s", diff)
		}
	}
}
