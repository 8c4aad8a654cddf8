package demo

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/manifest"
)

// experimentLabel keeps an experiment's pods out of its Rollout's counts, as they are out of its budget.
const experimentLabel = v1alpha1.KeyPrefix + "demo-experiment"

var (
	templateKind        = schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "AnalysisTemplate"}
	clusterTemplateKind = schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "ClusterAnalysisTemplate"}
	runKind             = schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "AnalysisRun"}
)

// template is an AnalysisTemplate, or a ClusterAnalysisTemplate, which has no namespace.
type template struct {
	ref       analysis.Ref
	namespace string
	spec      *v1alpha1.AnalysisTemplateSpec
	source    manifest.Document
}

// addTemplate lets a later copy replace an earlier one.
func (in *input) addTemplate(d manifest.Document) error {
	written, err := decodeStrictly[v1alpha1.AnalysisTemplate](d) // The two kinds have the same fields.
	if err != nil {
		return err
	}
	t := template{ref: analysis.Ref{Name: written.Name, Cluster: kindOf(d) == clusterTemplateKind}, spec: &written.Spec, source: d}
	if !t.ref.Cluster {
		t.namespace = keyOf(d).Namespace
	}
	in.templates = slices.DeleteFunc(in.templates, func(earlier template) bool { return earlier.ref == t.ref && earlier.namespace == t.namespace })
	in.templates = append(in.templates, t)
	return nil
}

func (in *input) templatesFor(namespace string) analysis.Templates {
	visible := analysis.Templates{}
	for _, t := range in.templates {
		if t.ref.Cluster || t.namespace == namespace {
			visible[t.ref] = t.spec
		}
	}
	return visible
}

// standInForProviders keeps a user's templates from reaching real systems, which know nothing of the demo's pods.
// Only the names of the metrics are kept, so no address or credential gets as far as the cluster.
func (in *input) standInForProviders() {
	in.standIns = true
	for _, t := range in.templates {
		for i, metric := range t.spec.Metrics {
			t.spec.Metrics[i] = v1alpha1.Metric{
				Name: metric.Name, SuccessCondition: "result == true",
				Provider: v1alpha1.MetricProvider{Web: &v1alpha1.WebMetric{URL: monitorURL + standInPath}},
			}
		}
		for i, arg := range t.spec.Args {
			if arg.ValueFrom != nil && arg.ValueFrom.SecretKeyRef != nil {
				t.spec.Args[i] = v1alpha1.Argument{Name: arg.Name, Value: new("unread")}
			}
		}
		if len(t.spec.Metrics) > 0 {
			in.note(t.source, "no provider is called and no condition is tried: a stand-in passes each metric at once.")
		}
	}
}

func (in *input) fitExperiments(v *version) {
	for i, step := range stepsOf(v.rollout) {
		ex := step.Experiment
		if ex == nil {
			continue
		}
		for j := range ex.Templates {
			metadata := &ex.Templates[j].Metadata
			if metadata.Labels == nil {
				metadata.Labels = map[string]string{}
			}
			metadata.Labels[experimentLabel] = "true"
		}
		endsByItself := ex.Duration == "" && slices.ContainsFunc(ex.Analyses, func(a v1alpha1.RolloutExperimentStepAnalysisTemplateRef) bool { return a.RequiredForCompletion })
		longest := max(time.Second, in.pace.pause.Truncate(time.Second))
		if duration, err := time.ParseDuration(string(ex.Duration)); !endsByItself && (err != nil || duration > longest) {
			ex.Duration = v1alpha1.DurationString(longest.String())
			in.note(v.source, "the experiment at step %d is cut to %s, to fit the demo's time.", i+1, longest)
		}
	}
}
