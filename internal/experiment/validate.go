package experiment

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// validate returns the first fault for which Argo Rollouts, too, would not run the Experiment.
func validate(spec *v1alpha1.ExperimentSpec) error {
	seen := map[string]bool{}
	for i := range spec.Templates {
		template, path := &spec.Templates[i], field.NewPath("spec", "templates").Index(i)
		_, malformed := metav1.LabelSelectorAsSelector(template.Selector)
		switch selector := template.Selector; {
		case template.Name == "":
			return field.Required(path.Child("name"), "")
		case seen[template.Name]:
			return field.Duplicate(path.Child("name"), template.Name)
		case selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0:
			return field.Required(path.Child("selector"), "an empty one would select every pod")
		case malformed != nil:
			return field.Invalid(path.Child("selector"), field.OmitValueType{}, malformed.Error())
		case seconds(template.MinReadySeconds) > progressDeadline(spec):
			return field.Invalid(path.Child("minReadySeconds"), template.MinReadySeconds, "must not be above progressDeadlineSeconds")
		}
		seen[template.Name] = true
	}
	return nil
}

func progressDeadline(spec *v1alpha1.ExperimentSpec) time.Duration {
	return seconds(ptr.Deref(spec.ProgressDeadlineSeconds, 600))
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
