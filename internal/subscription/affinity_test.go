package subscription

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// spell expands the table's shorthand. A digit 1 marks the CSV's content, and a 2 the Subscription's.
var spell = strings.NewReplacer(
	"N:", "nodeAffinity:", "P:", "podAffinity:", "A:", "podAntiAffinity:",
	"$n1", "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: one, operator: Exists}]}]}",
	"$n2", "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: two, operator: Exists}]}]}",
	"$softN", "preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: soft, operator: Exists}]}}]",
	"$p1", "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: one}]",
	"$p2", "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: two}]",
	"$softP", "preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: soft}}]",
	"$required", "requiredDuringSchedulingIgnoredDuringExecution",
	"$preferred", "preferredDuringSchedulingIgnoredDuringExecution",
).Replace

func TestAffinityTruthTable(t *testing.T) {
	const (
		all      = "{N: {$n1}, P: {$p1}, A: {$p1}}"
		none     = "null"
		harmless = ": {} in the pod; pods are scheduled the same either way"
		rejected = "OLM v0 would copy it, and the API server rejects a Deployment with no nodeSelectorTerms"
	)
	// v0 is left out where it is the same as v1, and then there must be no warning.
	for _, row := range []struct{ name, csv, config, v1, v0, warning string }{
		{name: "1 null", csv: all, config: none, v1: all},
		{name: "1 null over none", csv: none, config: none, v1: none},
		{name: "2 empty", csv: all, config: "{}", v1: none},
		{name: "2 empty over none", csv: none, config: "{}", v1: none},
		{name: "3 copied", csv: none, config: "{N: {$n2}}", v1: "{N: {$n2}}"},
		{name: "3 copied over empty", csv: "{}", config: "{A: {$p2}}", v1: "{A: {$p2}}"},
		{name: "3 empty P", csv: none, config: "{N: {$n2}, P: {}}", v1: "{N: {$n2}}", v0: "{N: {$n2}, P: {}}", warning: "OLM v0 would leave podAffinity" + harmless},
		{name: "3 empty A does not fire row 7", csv: "{}", config: "{N: {$n2}, A: {}}", v1: "{N: {$n2}}", v0: "{N: {$n2}, A: {}}", warning: "OLM v0 would leave podAntiAffinity" + harmless},
		{name: "3 only an empty block", csv: none, config: "{N: {}}", v1: none, v0: "{N: {}}", warning: "OLM v0 would leave nodeAffinity" + harmless},
		{name: "4 and 5 N", csv: all, config: "{N: {$n2}}", v1: "{N: {$n2}, P: {$p1}, A: {$p1}}"},
		{name: "4 and 5 P", csv: all, config: "{P: {$p2}}", v1: "{N: {$n1}, P: {$p2}, A: {$p1}}"},
		{name: "4 and 5 A", csv: all, config: "{A: {$p2}}", v1: "{N: {$n1}, P: {$p1}, A: {$p2}}"},
		{name: "5 added", csv: "{N: {$n1}}", config: "{A: {$p2}}", v1: "{N: {$n1}, A: {$p2}}"},
		{name: "6 N", csv: all, config: "{N: {}}", v1: "{P: {$p1}, A: {$p1}}"},
		{name: "6 P", csv: all, config: "{P: {}}", v1: "{N: {$n1}, A: {$p1}}"},
		{name: "7", csv: all, config: "{A: {}}", v1: "{N: {$n1}, P: {$p1}}", v0: none, warning: "OLM v0 would remove all affinity, so nodeAffinity and podAffinity too"},
		{name: "7 with N in the override", csv: "{A: {$p1}}", config: "{N: {$n2}, A: {}}", v1: "{N: {$n2}}", v0: none, warning: "OLM v0 would remove all affinity, so nodeAffinity too"},
		{name: "7 with nothing else to lose", csv: "{A: {$p1}}", config: "{A: {}}", v1: none},
		{name: "8 preferred", csv: all, config: "{N: {$softN}, A: {$softP}}", v1: "{N: {$softN}, P: {$p1}, A: {$softP}}"},
		{name: "8 required", csv: "{P: {$p1, $softP}}", config: "{P: {$p2}}", v1: "{P: {$p2}}"},
		{name: "9 N", csv: all, config: "{N: {$preferred: []}}", v1: "{P: {$p1}, A: {$p1}}", v0: "{N: {}, P: {$p1}, A: {$p1}}", warning: "OLM v0 would leave nodeAffinity" + harmless},
		{name: "9 P", csv: all, config: "{P: {$required: []}}", v1: "{N: {$n1}, A: {$p1}}", v0: "{N: {$n1}, P: {}, A: {$p1}}", warning: "OLM v0 would leave podAffinity" + harmless},
		{name: "9 A", csv: all, config: "{A: {$required: [], $preferred: []}}", v1: "{N: {$n1}, P: {$p1}}", v0: "{N: {$n1}, P: {$p1}, A: {}}", warning: "OLM v0 would leave podAntiAffinity" + harmless},
		{name: "10", csv: all, config: "{N: {$required: {nodeSelectorTerms: []}}}", v1: "{P: {$p1}, A: {$p1}}", v0: "{N: {$required: {nodeSelectorTerms: []}}, P: {$p1}, A: {$p1}}", warning: rejected},
		{name: "11", csv: "{N: {$n1}, P: {$p1}}", config: "{N: {}, P: {}}", v1: none},
	} {
		t.Run(row.name, func(t *testing.T) {
			deployment, warnings := apply(t, spell("{spec: {containers: [{name: a}], affinity: "+row.csv+"}}"), spell("{affinity: "+row.config+"}"))
			pod := child(child(child(deployment.Object, "spec"), "template"), "spec")
			expectYAML(t, "OLM v1", spell(row.v1), pod["affinity"])
			expectYAML(t, "OLM v0", spell(cmp.Or(row.v0, row.v1)), affinityUnderV0(affinity(t, row.csv), affinity(t, row.config)))

			got := message(errors.Join(warnings...))
			if len(warnings) != min(1, len(row.warning)) || !strings.HasSuffix(got, row.warning) {
				t.Errorf("got the warnings %q, want %q", got, row.warning)
			}
		})
	}
}

func affinity(t *testing.T, text string) (parsed *corev1.Affinity) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(spell(text)), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}
