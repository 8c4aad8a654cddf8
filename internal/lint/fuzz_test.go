package lint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzLint(f *testing.F) {
	files, _ := filepath.Glob("../../examples/*.yaml")
	if len(files) == 0 {
		f.Fatal("there are no examples")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	const ours = "{apiVersion: argoproj.io/v1alpha1, metadata: {name: a}, "
	f.Add(ours + `kind: Experiment, spec: {duration: -1m, templates: [{name: a}], analyses: [{name: a, templateName: a, args: [{name: a, value: "{{templates.b}}"}]}]}}`)
	f.Add(ours + `kind: AnalysisRun, spec: {args: [{name: a}], dryRun: [{metricName: "("}], metrics: [{count: "{{args.a}}", provider: {prometheus: {}}, failureCondition: "result > 1"}]}}`)
	f.Add(ours + `kind: RolloutManager, spec: {ha: {replicas: 2147483647, shards: -1}, extraCommandArgs: [--shards]}}`)
	f.Add(ours + `kind: Rollout, spec: {workloadRef: {}, strategy: {canary: {trafficRouting: {istio: {}, alb: {}, nginx: {}, appMesh: {}, apisix: {}}, steps: [{experiment: {}}, ~]}}}}`)
	f.Add(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: argocd-application-controller}, spec: {replicas: 2, template: {spec: {containers:
  [{name: a, args: [argocd-application-controller], env: [{name: A, value: "2"}, {name: ARGOCD_CONTROLLER_REPLICAS, value: $(A)$(A)}]}]}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		run := func() []Finding {
			oneShard := func([]string, func(string) string) (Election, error) { return Election{Shards: 1}, nil }
			return Run([]string{"-"}, Options{Stdin: strings.NewReader(text), ReadElection: oneShard}).Findings
		}
		findings := run()
		for _, finding := range findings {
			if finding.Message == "" || finding.File != "<stdin>" && finding.Message != "the input has no objects" || finding.Object != "" && finding.Line < 1 {
				t.Errorf("a finding has no place: %#v", finding)
			}
		}
		if again := run(); !slices.Equal(findings, again) {
			t.Errorf("one run finds %v, and the next %v", findings, again)
		}
	})
}
