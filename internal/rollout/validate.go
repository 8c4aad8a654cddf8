package rollout

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

var (
	specPath      = field.NewPath("spec")
	strategyPath  = specPath.Child("strategy")
	canaryPath    = strategyPath.Child("canary")
	blueGreenPath = strategyPath.Child("blueGreen")
)

// Validate returns what is wrong with a spec, judged on its own. It must stay no stricter than Argo
// Rollouts, or a working Rollout would freeze at takeover; a doubtful value belongs in warnings.
// The pod template is left to the API server.
func Validate(spec *v1alpha1.RolloutSpec) field.ErrorList {
	if errs := append(validateWorkloadRef(spec), validateFields(spec)...); len(errs) > 0 {
		return errs
	}
	return validateSurge(spec)
}

func validateFields(spec *v1alpha1.RolloutSpec) field.ErrorList {
	errs := validateSelector(spec)
	for _, count := range []struct {
		name  string
		value int32
	}{
		{"replicas", ptr.Deref(spec.Replicas, 0)},
		{"minReadySeconds", spec.MinReadySeconds},
		{"revisionHistoryLimit", ptr.Deref(spec.RevisionHistoryLimit, 0)},
	} {
		if count.value < 0 {
			errs = append(errs, field.Invalid(specPath.Child(count.name), count.value, "must not be negative"))
		}
	}
	if deadline := progressDeadline(spec); deadline <= seconds(spec.MinReadySeconds) {
		errs = append(errs, field.Invalid(specPath.Child("progressDeadlineSeconds"), int(deadline.Seconds()),
			fmt.Sprintf("must be greater than minReadySeconds (%d)", spec.MinReadySeconds)))
	}

	errs = append(errs, validateDisruptionBudget(spec.DisruptionBudget)...)

	switch canary, blueGreen := spec.Strategy.Canary, spec.Strategy.BlueGreen; {
	case canary == nil && blueGreen == nil:
		errs = append(errs, field.Required(strategyPath, "set canary or blueGreen"))
	case canary != nil && blueGreen != nil:
		errs = append(errs, field.Forbidden(strategyPath, "set canary or blueGreen, not both"))
	case canary != nil:
		errs = append(errs, validateCanary(canary)...)
	default:
		errs = append(errs, validateBlueGreen(spec)...)
	}
	return errs
}

func validateSelector(spec *v1alpha1.RolloutSpec) field.ErrorList {
	if spec.WorkloadRef != nil {
		return nil // TakeWorkload checks it.
	}
	return validateTemplateSelected(spec)
}

func validateTemplateSelected(spec *v1alpha1.RolloutSpec) field.ErrorList {
	path := specPath.Child("selector")
	if spec.Selector == nil || len(spec.Selector.MatchLabels)+len(spec.Selector.MatchExpressions) == 0 {
		return field.ErrorList{field.Required(path, "must select the labels of the pod template")}
	}
	if s := spec.Selector; len(s.MatchExpressions) == 0 && plainLabels(s.MatchLabels) &&
		labels.ValidatedSetSelector(s.MatchLabels).Matches(labels.Set(spec.Template.Labels)) {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	if set := labels.Set(spec.Template.Labels); !selector.Matches(set) {
		return field.ErrorList{field.Invalid(specPath.Child("template", "metadata", "labels"), set.String(),
			fmt.Sprintf("must match spec.selector (%s)", selector))}
	}
	return nil
}

// plainLabels reports whether labels are valid beyond doubt, which spares most passes Kubernetes' regular expressions.
func plainLabels(set map[string]string) bool {
	for key, value := range set {
		if !plainKey(key) || !plainWord(value) {
			return false
		}
	}
	return true
}

func plainKey(key string) bool {
	domain, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		return plainWord(key)
	}
	for part := range strings.SplitSeq(domain, ".") {
		if !plainWord(part) {
			return false
		}
	}
	return len(domain) <= content.DNS1123SubdomainMaxLength && plainWord(name)
}

func plainWord(word string) bool {
	for i, r := range word {
		if inner := i > 0 && i < len(word)-1; (r < 'a' || r > 'z') && (r < '0' || r > '9') && (r != '-' || !inner) {
			return false
		}
	}
	return word != "" && len(word) <= content.LabelValueMaxLength
}

// stepPath stands for the path of a step, which is built only for an error.
type stepPath int

func (i stepPath) path() *field.Path { return canaryPath.Child("steps").Index(int(i)) }

func (i stepPath) Child(name string, more ...string) *field.Path {
	return i.path().Child(name, more...)
}

func validateCanary(canary *v1alpha1.CanaryStrategy) field.ErrorList {
	var errs field.ErrorList
	if isZero(canary.MaxSurge) && isZero(canary.MaxUnavailable) {
		errs = append(errs, field.Invalid(canaryPath.Child("maxSurge"), 0,
			"must not be 0 when maxUnavailable is 0, or no pod could ever be replaced"))
	}
	if canary.StableService != "" && canary.StableService == canary.CanaryService {
		errs = append(errs, field.Invalid(canaryPath.Child("stableService"), canary.StableService, "must differ from canaryService"))
	}
	if canary.TrafficRouting == nil {
		if canary.ScaleDownDelaySeconds != nil {
			errs = append(errs, needsRouter(canaryPath.Child("scaleDownDelaySeconds")))
		}
		if canary.DynamicStableScale {
			errs = append(errs, needsRouter(canaryPath.Child("dynamicStableScale")))
		}
	} else {
		errs = append(errs, validateRouting(canary)...)
	}
	for i := range canary.Steps {
		errs = append(errs, validateStep(canary, &canary.Steps[i], stepPath(i))...)
	}
	return append(errs, validateAntiAffinity(canary.AntiAffinity, canaryPath)...)
}

func isZero(v *intstr.IntOrString) bool {
	a, err := parseAmount(v)
	return err == nil && a.value == 0
}

func needsRouter(path *field.Path) *field.Error {
	return field.Forbidden(path, "needs trafficRouting")
}

func validateStep(canary *v1alpha1.CanaryStrategy, step *v1alpha1.CanaryStep, path stepPath) field.ErrorList {
	var errs field.ErrorList
	if *step == (v1alpha1.CanaryStep{}) {
		errs = append(errs, field.Required(path.path(), "a step must do something, such as setWeight or pause (write pause: {} to wait for a promote)"))
	}
	if count(step.SetWeight != nil, step.Pause != nil, step.Experiment != nil, step.Analysis != nil) > 1 {
		errs = append(errs, field.Forbidden(path.path(), "setWeight, pause, experiment and analysis each need a step of their own"))
	}
	if limit := router.MaxWeight(canary); step.SetWeight != nil && (*step.SetWeight < 0 || int(*step.SetWeight) > limit) {
		errs = append(errs, field.Invalid(path.Child("setWeight"), *step.SetWeight, fmt.Sprintf("must be between 0 and %d", limit)))
	}
	if step.Pause != nil && step.Pause.Duration != nil {
		if d, err := pauseDuration(step.Pause.Duration); err != nil || d < 0 {
			errs = append(errs, field.Invalid(path.Child("pause", "duration"), step.Pause.Duration.String(),
				"must be a number of seconds or a duration such as 30s, 10m or 1h, and not negative"))
		}
	}
	if step.Experiment != nil {
		routing := ptr.Deref(canary.TrafficRouting, v1alpha1.RolloutTrafficRouting{})
		for i, template := range step.Experiment.Templates {
			if template.Weight != nil && routing.ALB == nil && routing.SMI == nil && routing.Istio == nil && len(routing.Plugins) == 0 {
				errs = append(errs, field.Forbidden(path.Child("experiment", "templates").Index(i).Child("weight"), "needs trafficRouting with alb, smi, istio or a plugin"))
			}
		}
	}
	if canary.TrafficRouting == nil {
		if step.SetCanaryScale != nil {
			errs = append(errs, needsRouter(path.Child("setCanaryScale")))
		}
		if step.SetHeaderRoute != nil {
			errs = append(errs, needsRouter(path.Child("setHeaderRoute")))
		}
		if step.SetMirrorRoute != nil {
			errs = append(errs, needsRouter(path.Child("setMirrorRoute")))
		}
	}
	return errs
}

func count(flags ...bool) int {
	n := 0
	for _, flag := range flags {
		if flag {
			n++
		}
	}
	return n
}

func validateBlueGreen(spec *v1alpha1.RolloutSpec) field.ErrorList {
	var errs field.ErrorList
	blueGreen := spec.Strategy.BlueGreen
	switch blueGreen.ActiveService {
	case "":
		errs = append(errs, field.Required(blueGreenPath.Child("activeService"), "name the Service that carries the traffic"))
	case blueGreen.PreviewService:
		errs = append(errs, field.Invalid(blueGreenPath.Child("previewService"), blueGreen.PreviewService, "must differ from activeService"))
	}
	history := ptr.Deref(spec.RevisionHistoryLimit, 10)
	if limit := blueGreen.ScaleDownDelayRevisionLimit; limit != nil && *limit > history {
		errs = append(errs, field.Invalid(blueGreenPath.Child("scaleDownDelayRevisionLimit"), *limit,
			fmt.Sprintf("must not exceed revisionHistoryLimit (%d)", history)))
	}
	return append(errs, validateAntiAffinity(blueGreen.AntiAffinity, blueGreenPath)...)
}

func validateAntiAffinity(rule *v1alpha1.AntiAffinity, strategy *field.Path) field.ErrorList {
	if rule == nil {
		return nil
	}
	path, preferred := strategy.Child("antiAffinity"), rule.PreferredDuringSchedulingIgnoredDuringExecution
	if count(preferred != nil, rule.RequiredDuringSchedulingIgnoredDuringExecution != nil) != 1 {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{},
			"set exactly one of requiredDuringSchedulingIgnoredDuringExecution and preferredDuringSchedulingIgnoredDuringExecution")}
	}
	if preferred != nil && (preferred.Weight < 1 || preferred.Weight > 100) {
		return field.ErrorList{field.Invalid(path.Child("preferredDuringSchedulingIgnoredDuringExecution", "weight"),
			preferred.Weight, "must be between 1 and 100")}
	}
	return nil
}

// validateServices checks the Services that the spec names against what is in the cluster.
func validateServices(ro *v1alpha1.Rollout, services []*corev1.Service) field.ErrorList {
	var errs field.ErrorList
	for _, ref := range serviceRefs(&ro.Spec) {
		service := findService(services, ref.name)
		if service == nil {
			errs = append(errs, field.Invalid(ref.path, ref.name, "no such Service in namespace "+ro.Namespace))
			continue
		}
		if owner := service.Annotations[v1alpha1.ManagedByAnnotation]; owner != "" && owner != ro.Name {
			errs = append(errs, field.Invalid(ref.path, ref.name, fmt.Sprintf("the Service is managed by Rollout %q", owner)))
		}
		var strange []string
		for key, value := range service.Spec.Selector {
			if have, ok := ro.Spec.Template.Labels[key]; key != v1alpha1.HashLabel && (!ok || have != value) {
				strange = append(strange, key)
			}
		}
		slices.Sort(strange)
		for _, key := range strange {
			errs = append(errs, field.Invalid(ref.path, ref.name,
				fmt.Sprintf("the Service selects %s=%s, which is not a label of the pod template", key, service.Spec.Selector[key])))
		}
	}
	return errs
}
