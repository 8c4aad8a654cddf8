package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// analysisUse is a place in the spec that asks for an AnalysisRun.
type analysisUse struct {
	path       *field.Path
	config     *v1alpha1.RolloutAnalysis
	background bool
}

// analysesOf lists them all. Those of an experiment are the Experiment's to run.
func analysesOf(spec *v1alpha1.RolloutSpec) (uses []analysisUse) {
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		if config := blueGreen.PrePromotionAnalysis; config != nil {
			uses = append(uses, analysisUse{path: blueGreenPath.Child("prePromotionAnalysis"), config: config})
		}
		if config := blueGreen.PostPromotionAnalysis; config != nil {
			uses = append(uses, analysisUse{path: blueGreenPath.Child("postPromotionAnalysis"), config: config})
		}
	}
	if canary := spec.Strategy.Canary; canary != nil {
		if canary.Analysis != nil {
			uses = append(uses, analysisUse{path: canaryPath.Child("analysis"), config: &canary.Analysis.RolloutAnalysis, background: true})
		}
		for i := range canary.Steps {
			if config := canary.Steps[i].Analysis; config != nil {
				uses = append(uses, analysisUse{path: canaryPath.Child("steps").Index(i).Child("analysis"), config: config})
			}
		}
	}
	return uses
}

// TemplateRefs lists the templates that Snapshot.Templates must be gathered from.
func TemplateRefs(ro *v1alpha1.Rollout) (refs []analysis.Ref) {
	for _, use := range analysesOf(&ro.Spec) {
		refs = append(refs, refsOf(use.config)...)
	}
	return refs
}

func refsOf(config *v1alpha1.RolloutAnalysis) []analysis.Ref {
	refs := make([]analysis.Ref, len(config.Templates))
	for i, template := range config.Templates {
		refs[i] = analysis.RefOf(template.TemplateName, template.ClusterScope)
	}
	return refs
}

// checkAnalyses returns the first reason why some analysis of the spec could never run.
func (v *view) checkAnalyses() error {
	// Any field but the metadata may get its value only during the release.
	early := func(path string) (string, error) {
		if !strings.HasPrefix(path, "metadata.") {
			return "", nil
		}
		return v.fieldValue(path)
	}
	for _, use := range analysesOf(&v.ro.Spec) {
		if len(use.config.Templates) == 0 {
			continue // Argo Rollouts accepts it, so it is a warning.
		}
		spec, err := v.runSpec(use.config, early)
		if err == nil && !use.background {
			if metric := analysis.Endless(&spec); metric != "" {
				err = fmt.Errorf("metric %q never ends, which only background analysis allows: give it a count", metric)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", use.path, err)
		}
	}
	return nil
}

// fieldReader gives the value of a fieldRef.
type fieldReader func(path string) (string, error)

func (v *view) fieldValue(path string) (string, error) { return analysis.FieldValue(v.ro, path) }

// runSpec is what a run of this analysis would measure, with all that comes from the Rollout filled in.
func (v *view) runSpec(config *v1alpha1.RolloutAnalysis, read fieldReader) (spec v1alpha1.AnalysisRunSpec, err error) {
	if len(config.Templates) == 0 {
		return spec, errors.New("it names no template")
	}
	args, err := v.arguments(config.Args, read)
	if err := cmp.Or(v.templateError, err); err != nil {
		return spec, err
	}
	if spec, err = analysis.Build(v.templates, refsOf(config), args, config.DryRun, config.MeasurementRetention); err != nil {
		return spec, err
	}
	for i, arg := range spec.Args {
		if arg.Value == nil && arg.ValueFrom != nil && arg.ValueFrom.FieldRef != nil {
			value, err := read(arg.ValueFrom.FieldRef.FieldPath)
			if err != nil {
				return spec, fmt.Errorf("argument %q: %w", arg.Name, err)
			}
			spec.Args[i] = v1alpha1.Argument{Name: arg.Name, Value: &value}
		}
	}
	return spec, nil
}

func (v *view) arguments(args []v1alpha1.AnalysisRunArgument, read fieldReader) (out []v1alpha1.Argument, err error) {
	for _, arg := range args {
		value, from := arg.Value, ptr.Deref(arg.ValueFrom, v1alpha1.ArgumentValueFrom{})
		switch which := ptr.Deref(from.PodTemplateHashValue, ""); {
		case which == v1alpha1.Stable:
			value = v.ro.Status.StableRS
		case which == v1alpha1.Latest:
			value = v.current.hash
		case which != "":
			err = fmt.Errorf("podTemplateHashValue is %q, but must be Stable or Latest", which)
		case from.FieldRef != nil:
			value, err = read(from.FieldRef.FieldPath)
		}
		if err != nil {
			return nil, fmt.Errorf("argument %q: %w", arg.Name, err)
		}
		out = append(out, v1alpha1.Argument{Name: arg.Name, Value: &value})
	}
	return out, nil
}
