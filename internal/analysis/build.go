package analysis

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Ref names an AnalysisTemplate or a ClusterAnalysisTemplate.
type Ref struct {
	Name    string
	Cluster bool
}

// RefOf makes a Ref from the two fields by which the API names a template.
func RefOf(name string, clusterScope *bool) Ref {
	return Ref{Name: name, Cluster: ptr.Deref(clusterScope, false)}
}

func (r Ref) String() string {
	if r.Cluster {
		return fmt.Sprintf("ClusterAnalysisTemplate '%s'", r.Name)
	}
	return fmt.Sprintf("AnalysisTemplate '%s'", r.Name)
}

// Templates holds the templates that exist. Their specs are only read.
type Templates map[Ref]*v1alpha1.AnalysisTemplateSpec

// Gather reads refs and the templates that they nest, each once. For a missing template, get returns
// nil and no error. Gather also returns every Ref that it asked for, parents first, even if it fails.
func Gather(refs []Ref, get func(Ref) (*v1alpha1.AnalysisTemplateSpec, error)) (Templates, []Ref, error) {
	found, seen := Templates{}, map[Ref]bool{}
	var asked []Ref
	var visit func(Ref) error
	visit = func(ref Ref) error {
		if seen[ref] {
			return nil
		}
		seen[ref], asked = true, append(asked, ref)
		spec, err := get(ref)
		if err != nil || spec == nil {
			return err
		}
		found[ref] = spec
		for _, nested := range spec.Templates {
			if err := visit(RefOf(nested.TemplateName, nested.ClusterScope)); err != nil {
				return err
			}
		}
		return nil
	}
	for _, ref := range refs {
		if err := visit(ref); err != nil {
			return found, asked, err
		}
	}
	return found, asked, nil
}

// Build merges templates, and those that they nest, into the spec of a run. Of args, it uses those that
// a template declares. The spec keeps its {{args.x}} tags, and shares no memory with the input.
func Build(t Templates, refs []Ref, args []v1alpha1.Argument, dryRun []v1alpha1.DryRun, retention []v1alpha1.MeasurementRetention) (v1alpha1.AnalysisRunSpec, error) {
	spec := v1alpha1.AnalysisRunSpec{DryRun: appendNew(nil, dryRun), MeasurementRetention: appendNew(nil, retention)}
	_, all, _ := Gather(refs, func(ref Ref) (*v1alpha1.AnalysisTemplateSpec, error) { return t[ref], nil })
	definedIn := map[string]Ref{}
	for _, ref := range all {
		template := t[ref]
		if template == nil {
			return v1alpha1.AnalysisRunSpec{}, fmt.Errorf("%s not found", ref)
		}
		for _, metric := range template.Metrics {
			if first, taken := definedIn[metric.Name]; taken {
				return v1alpha1.AnalysisRunSpec{}, fmt.Errorf("two metrics have the same name '%s', in %s and %s", metric.Name, first, ref)
			}
			definedIn[metric.Name], spec.Metrics = ref, append(spec.Metrics, metric)
		}
		for _, arg := range template.Args {
			switch i := argIndex(spec.Args, arg.Name); {
			case i < 0:
				spec.Args = append(spec.Args, arg)
			case !hasValue(spec.Args[i]):
				spec.Args[i] = arg
			case hasValue(arg) && !equality.Semantic.DeepEqual(arg, spec.Args[i]):
				return v1alpha1.AnalysisRunSpec{}, fmt.Errorf("%s gives args.%s another value than an earlier template does", ref, arg.Name)
			}
		}
		spec.DryRun = appendNew(spec.DryRun, template.DryRun)
		spec.MeasurementRetention = appendNew(spec.MeasurementRetention, template.MeasurementRetention)
	}
	for _, arg := range args {
		if i := argIndex(spec.Args, arg.Name); i >= 0 && hasValue(arg) {
			spec.Args[i] = arg
		}
	}
	for _, arg := range spec.Args {
		if !hasValue(arg) {
			return v1alpha1.AnalysisRunSpec{}, fmt.Errorf("args.%s was not resolved", arg.Name)
		}
	}
	return *spec.DeepCopy(), nil
}

// Endless returns the name of the first metric that has an interval and no count, or "".
// A count that cannot be read yet is taken as given, since an argument may get its value later.
func Endless(spec *v1alpha1.AnalysisRunSpec) (metric string) {
	for i := range spec.Metrics {
		m := &spec.Metrics[i]
		in := fieldReader{filler: fillerOf(spec.Args)}
		if m.Interval != "" && in.integer("count", m.Count, 0, 0) == 0 && in.err == nil {
			return m.Name
		}
	}
	return ""
}

func hasValue(arg v1alpha1.Argument) bool {
	return arg.Value != nil || arg.ValueFrom != nil && (arg.ValueFrom.SecretKeyRef != nil || arg.ValueFrom.FieldRef != nil)
}

func argIndex(args []v1alpha1.Argument, name string) int {
	return slices.IndexFunc(args, func(arg v1alpha1.Argument) bool { return arg.Name == name })
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// dryRuns returns a test for the metrics that a spec's dryRun rules apply to.
func dryRuns(spec *v1alpha1.AnalysisRunSpec) func(metric string) bool {
	var all []func(string) bool
	for _, rule := range spec.DryRun {
		all = append(all, selector(rule.MetricName))
	}
	return func(metric string) bool {
		return slices.ContainsFunc(all, func(selects func(string) bool) bool { return selects(metric) })
	}
}

// selector returns a test for the metrics that a dryRun or measurementRetention rule applies to.
func selector(pattern string) func(metric string) bool {
	compiled, err := regexp.Compile(pattern) // A bad pattern selects nothing, which is a spec error.
	return func(metric string) bool { return pattern == metric || err == nil && compiled.MatchString(metric) }
}
