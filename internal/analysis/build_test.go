package analysis_test

import (
	"errors"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

func TestBuild(t *testing.T) {
	for name, c := range map[string]struct{ a, b, cluster, args, want, err string }{
		"a cycle and a diamond give each metric once": {
			a:       `{metrics: [{name: a}], templates: [{templateName: b}, {templateName: a, clusterScope: true}]}`,
			b:       `{metrics: [{name: b}], templates: [{templateName: a}, {templateName: a, clusterScope: true}], dryRun: [{metricName: b}]}`,
			cluster: `{metrics: [{name: c}], dryRun: [{metricName: b}]}`,
			want:    `{metrics: [{name: a}, {name: b}, {name: c}], dryRun: [{metricName: b}]}`,
		},
		"the caller fills only what is declared": {
			a:    `{args: [{name: p}, {name: q, value: "1"}, {name: r, value: "1"}]}`,
			args: `[{name: p, value: ""}, {name: q, value: "2"}, {name: r}, {name: other, value: "3"}]`,
			want: `{args: [{name: p, value: ""}, {name: q, value: "2"}, {name: r, value: "1"}]}`,
		},
		"one template supplies another's argument": {
			a:    `{args: [{name: p}, {name: q, value: "1"}], templates: [{templateName: b}]}`,
			b:    `{args: [{name: p, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: q, value: "1"}]}`,
			want: `{args: [{name: p, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: q, value: "1"}]}`,
		},
		"missing":    {a: `{templates: [{templateName: b}]}`, err: "AnalysisTemplate 'b' not found"},
		"unresolved": {a: `{args: [{name: p}]}`, err: "args.p was not resolved"},
		"same name":  {a: `{metrics: [{name: m}], templates: [{templateName: b}]}`, b: `{metrics: [{name: m}]}`, err: "same name 'm'"},
		"conflict":   {a: `{args: [{name: p, value: "1"}], templates: [{templateName: b}]}`, b: `{args: [{name: p, value: "2"}]}`, err: "args.p another value"},
	} {
		t.Run(name, func(t *testing.T) {
			templates := analysis.Templates{}
			for ref, text := range map[analysis.Ref]string{{Name: "a"}: c.a, {Name: "b"}: c.b, {Name: "a", Cluster: true}: c.cluster} {
				if text != "" {
					templates[ref] = parse[v1alpha1.AnalysisTemplateSpec](t, text)
				}
			}
			got, err := analysis.Build(templates, []analysis.Ref{{Name: "a"}}, *parse[[]v1alpha1.Argument](t, c.args), nil, nil)
			if c.err != "" {
				fails(t, err, c.err)
				return
			}
			equal(t, err, nil)
			equal(t, &got, parse[v1alpha1.AnalysisRunSpec](t, c.want))
		})
	}
}

func TestGatherNamesWhatItAskedForEvenIfThatIsMissingOrFails(t *testing.T) {
	found, asked, err := analysis.Gather([]analysis.Ref{{Name: "missing"}, {Name: "forbidden"}}, func(ref analysis.Ref) (*v1alpha1.AnalysisTemplateSpec, error) {
		return nil, map[string]error{"forbidden": errors.New("no right")}[ref.Name]
	})
	fails(t, err, "no right")
	equal(t, len(found), 0)
	equal(t, asked, []analysis.Ref{{Name: "missing"}, {Name: "forbidden"}})
}

func TestEndless(t *testing.T) {
	for fields, want := range map[string]string{
		`count: 1`: "", `interval: 1m`: "m", `interval: 1m, count: 0`: "m", `interval: 1m, count: 2`: "",
		`interval: 1m, count: "{{args.three}}"`: "", `interval: 1m, count: "{{args.zero}}"`: "m", `interval: 1m, count: "{{args.later}}"`: "",
		`interval: "{{args.later}}"`: "m",
	} {
		spec := parse[v1alpha1.AnalysisRunSpec](t, `{metrics: [{name: m, `+fields+`}], args: [{name: three, value: "3"}, {name: zero, value: "0"}, {name: later, value: ""}]}`)
		if got := analysis.Endless(spec); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestFieldValue(t *testing.T) {
	ro := parse[v1alpha1.Rollout](t, `{metadata: {name: web, labels: {a.b/c: d, e: f}}, status: {stableRS: abc},
spec: {replicas: 3, paused: true, template: {metadata: {labels: {x.y: z}}, spec: {containers: [{name: web, image: "web:2"}]}}}}`)
	for path, want := range map[string]string{
		"metadata.name": "web", "metadata.labels['a.b/c']": "d", "metadata.labels.e": "f", "metadata.annotations['absent']": "",
		"metadata.labels": "a.b/c=\"d\"\ne=\"f\"", "spec.replicas": "3", "spec.paused": "true", "status.stableRS": "abc",
		"spec.template.spec.containers[0].image": "web:2", "spec.template.metadata.labels['x.y']": "z",
	} {
		if got, err := analysis.FieldValue(ro, path); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
	for path, want := range map[string]string{
		"": "not a path", "spec[": "not a path", "spec.template": "not to a single value", "spec.nothing": `no "nothing"`,
		"spec.template.spec.containers[1].image": `no "1"`, "spec.template.spec.containers[-1]": `no "-1"`, "metadata.name.x": `no "x"`,
	} {
		_, err := analysis.FieldValue(ro, path)
		fails(t, err, want)
	}
}
