package rollout

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

type serviceRef struct {
	name string
	path *field.Path
}

var (
	stableServicePath, canaryServicePath  = canaryPath.Child("stableService"), canaryPath.Child("canaryService")
	pingServicePath, pongServicePath      = canaryPath.Child("pingPong", "pingService"), canaryPath.Child("pingPong", "pongService")
	activeServicePath, previewServicePath = blueGreenPath.Child("activeService"), blueGreenPath.Child("previewService")
)

func serviceRefs(spec *v1alpha1.RolloutSpec) []serviceRef {
	var refs []serviceRef
	if canary := spec.Strategy.Canary; canary != nil {
		refs = append(refs, serviceRef{canary.StableService, stableServicePath}, serviceRef{canary.CanaryService, canaryServicePath})
		if router.UsesPingPong(canary) || router.HasFixedPair(canary) {
			refs = append(refs, serviceRef{canary.PingPong.PingService, pingServicePath}, serviceRef{canary.PingPong.PongService, pongServicePath})
		}
	}
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		refs = append(refs, serviceRef{blueGreen.ActiveService, activeServicePath}, serviceRef{blueGreen.PreviewService, previewServicePath})
	}
	return slices.DeleteFunc(refs, func(ref serviceRef) bool { return ref.name == "" })
}

// ServiceNames lists the Services that a Rollout names.
func ServiceNames(ro *v1alpha1.Rollout) []string {
	var names []string
	for _, ref := range serviceRefs(&ro.Spec) {
		names = append(names, ref.name)
	}
	return names
}

func findService(services []*corev1.Service, name string) *corev1.Service {
	if i := slices.IndexFunc(services, func(s *corev1.Service) bool { return s.Name == name }); i >= 0 {
		return services[i]
	}
	return nil
}

// switchServices points the Services that are not lanes at their revisions once those can answer, and
// lets go of the Services that the Rollout no longer names.
func switchServices(v *view, t target) []Action {
	var actions []Action
	point := func(name string, r *revision) {
		service := findService(v.services, name)
		if service == nil || r == nil || isPointed(service, r) || slices.ContainsFunc(v.lanes(), func(l *lane) bool { return l.service == service }) {
			return
		}
		// A preview is there to be watched as it starts.
		if v.blueGreen != nil || r.serving() >= t.podsToSwitch(v, service, r) {
			actions = append(actions, selectRevision(v.ro, service, r.hash, fmt.Sprintf("%s has %s available", r.name(), podCount(r.serving()))))
		}
	}
	point(v.stableService, t.main)
	point(v.updateService, t.trial)

	named := ServiceNames(v.ro)
	return append(actions, Release(slices.DeleteFunc(slices.Clone(v.services), func(s *corev1.Service) bool {
		return slices.Contains(named, s.Name) || s.Annotations[v1alpha1.ManagedByAnnotation] != v.ro.Name
	}))...)
}

func isPointed(service *corev1.Service, r *revision) bool {
	return service.Spec.Selector[v1alpha1.HashLabel] == r.hash && metav1.HasAnnotation(service.ObjectMeta, v1alpha1.ManagedByAnnotation)
}

// podsToSwitch is the available pods that a revision needs before a Service selects it. The first switch
// waits for all of them, because the Service may be in use for a Deployment that this Rollout replaces.
func (t target) podsToSwitch(v *view, service *corev1.Service, r *revision) int {
	if service != nil && !metav1.HasAnnotation(service.ObjectMeta, v1alpha1.ManagedByAnnotation) {
		all := t.pods[r]
		if v.capped && v.routed && r != t.main {
			// Under a ceiling a canary gets more pods only by taking traffic first.
			all = min(all, r.asked)
		}
		return max(all, min(1, v.Replicas))
	}
	return min(1, v.Replicas)
}

func selectRevision(ro *v1alpha1.Rollout, service *corev1.Service, hash, why string) Action {
	after := service.DeepCopy()
	after.Spec.Selector = with(after.Spec.Selector, v1alpha1.HashLabel, hash)
	metav1.SetMetaDataAnnotation(&after.ObjectMeta, v1alpha1.ManagedByAnnotation, ro.Name)
	action := Action{Verb: Update, Before: service, Object: after, Why: why}
	if from := service.Spec.Selector[v1alpha1.HashLabel]; from != hash {
		action.Events = []Event{{Reason: "SwitchService",
			Message: fmt.Sprintf("Switched selector for service '%s' from '%s' to '%s'", service.Name, from, hash)}}
	}
	return action
}

// Release gives Services back the selectors that their owners wrote, when their Rollout is gone or
// no longer names them.
func Release(services []*corev1.Service) []Action {
	var actions []Action
	for _, service := range services {
		after := service.DeepCopy()
		delete(after.Annotations, v1alpha1.ManagedByAnnotation)
		delete(after.Spec.Selector, v1alpha1.HashLabel)
		actions = append(actions, Action{Verb: Update, Before: service, Object: after, Why: "no Rollout names it any more"})
	}
	return actions
}
