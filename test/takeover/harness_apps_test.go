//go:build linux

package takeover

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

const weightAnnotation = "nginx.ingress.kubernetes.io/canary-weight"

// The steps at which a canary waits.
const (
	manualPause = 1
	timedPause  = 3
)

func template(name, image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
	}
}

// canary has four pods and no router.
func canary(name string) *v1alpha1.Rollout {
	return &v1alpha1.Rollout{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.RolloutSpec{
			Replicas: new(int32(4)),
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}},
			Template: template(name, "app:1"),
			Strategy: v1alpha1.RolloutStrategy{Canary: &v1alpha1.CanaryStrategy{Steps: []v1alpha1.CanaryStep{
				{SetWeight: new(int32(25))},
				{Pause: &v1alpha1.RolloutPause{}},
				{SetWeight: new(int32(50))},
				{Pause: &v1alpha1.RolloutPause{Duration: new(intstr.FromString("1h"))}},
			}}},
		},
	}
}

// routed is a canary behind ingress-nginx. It creates the Services and the Ingress.
func (s *space) routed(name string) *v1alpha1.Rollout {
	s.t.Helper()
	ro := canary(name)
	c := ro.Spec.Strategy.Canary
	c.StableService, c.CanaryService, c.MaxSurge = name+"-stable", name+"-canary", new(intstr.FromInt32(4))
	c.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Nginx: &v1alpha1.NginxTrafficRouting{StableIngress: name}}
	c.Steps = append(c.Steps, v1alpha1.CanaryStep{SetCanaryScale: &v1alpha1.SetCanaryScale{Weight: new(int32(50))}})
	s.create(service(name, c.StableService), service(name, c.CanaryService), ingress(name, c.StableService))
	return ro
}

// blueGreen waits for a promote. It creates the Services.
func (s *space) blueGreen(name string) *v1alpha1.Rollout {
	s.t.Helper()
	ro := canary(name)
	ro.Spec.Strategy = v1alpha1.RolloutStrategy{BlueGreen: &v1alpha1.BlueGreenStrategy{
		ActiveService: name + "-active", PreviewService: name + "-preview", AutoPromotionEnabled: new(false),
	}}
	s.create(service(name, name+"-active"), service(name, name+"-preview"))
	return ro
}

func service(app, name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": app}},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": app}, Ports: []corev1.ServicePort{{Port: 80}}},
	}
}

func ingress(name, service string) *networkingv1.Ingress {
	return &networkingv1.Ingress{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: networkingv1.IngressSpec{IngressClassName: new("nginx"), Rules: []networkingv1.IngressRule{{
			Host: "app.example.com",
			IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
				Path: "/", PathType: new(networkingv1.PathTypePrefix),
				Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: service, Port: networkingv1.ServiceBackendPort{Number: 80}}},
			}}}},
		}}},
	}
}

func canaryIngress(name string) string { return name + "-" + name + "-canary" }

// addAll sets each of Outrigger's additions that the strategy allows, to a value that changes no pod count.
func addAll(spec *v1alpha1.RolloutSpec) {
	spec.DisruptionBudget = &v1alpha1.DisruptionBudget{MaxUnavailable: new(intstr.FromInt32(1))}
	c := spec.Strategy.Canary
	if c == nil {
		return
	}
	spec.PodReplacementPolicy = v1alpha1.TerminationComplete
	if c.TrafficRouting != nil {
		c.EnforceMaxSurge, c.DrainSeconds = true, new(int32(1))
		c.Steps[len(c.Steps)-1].SetCanaryScale.MinReplicas = new(int32(1))
	}
}

// fleet names one Rollout for each place where a release can stand.
var fleet = []string{"settled", "stuck", "paused", "timed", "aborted", "routed", "routed-aborted", "blue-green"}

// launchFleet has whichever controller is running take each Rollout of the fleet to its place.
func (s *space) launchFleet(change func(*v1alpha1.RolloutSpec)) {
	s.t.Helper()
	for _, ro := range []*v1alpha1.Rollout{canary("settled"), canary("stuck"), canary("paused"), canary("timed"), canary("aborted"),
		s.routed("routed"), s.routed("routed-aborted"), s.blueGreen("blue-green")} {
		if ro.Name == "routed-aborted" {
			ro.Spec.Strategy.Canary.AbortScaleDownDelaySeconds = new(int32(1))
		}
		change(&ro.Spec)
		s.create(ro)
	}
	for _, name := range fleet {
		s.awaitHealthy(name)
		s.edit(name, func(spec *v1alpha1.RolloutSpec) {
			if name != "settled" {
				spec.Template = template(name, "app:2")
			}
			if name == "stuck" {
				spec.Template.Annotations = map[string]string{sandbox.FailAnnotation: string(sandbox.FailUnready)}
			}
		})
	}
	for _, name := range []string{"paused", "timed", "aborted", "routed", "routed-aborted"} {
		s.awaitPause(name, manualPause)
	}
	s.command("timed", `{"pauseConditions":null}`)
	s.command("aborted", `{"abort":true}`)
	s.command("routed-aborted", `{"abort":true}`)
	s.awaitPause("timed", timedPause)
	s.awaitPause("blue-green", 0)
	s.await("stuck", "waiting for its canary", func(status *v1alpha1.RolloutStatus) bool {
		return status.CurrentPodHash != status.StableRS && status.UpdatedReplicas == 1 && status.Replicas == 4
	})
	for _, name := range []string{"aborted", "routed-aborted"} {
		s.await(name, "back on stable", func(status *v1alpha1.RolloutStatus) bool {
			return status.AbortedAt != nil && status.UpdatedReplicas == 0 && status.AvailableReplicas == 4
		})
	}
	for name, pods := range map[string]int{"settled": 4, "stuck": 4, "paused": 4, "timed": 4, "aborted": 4, "routed": 5, "routed-aborted": 4, "blue-green": 8} {
		s.awaitPods(name, pods)
	}
	s.prod(fleet...)
}
