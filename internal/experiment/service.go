package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// serviceName is empty for a template that gets no Service.
func serviceName(template *v1alpha1.TemplateSpec, replicaSet string) string {
	if template.Service == nil || len(servicePorts(&template.Template.Spec)) == 0 {
		return ""
	}
	return cmp.Or(template.Service.Name, replicaSet)
}

// serviceOf returns the Service that the Experiment has made for a set's pods, or nil.
func (v view) serviceOf(s *set) *corev1.Service {
	service := named(v.Services, serviceName(s.spec, s.name))
	if service == nil || !v.owns(service) || service.DeletionTimestamp != nil || service.Spec.Selector[v1alpha1.HashLabel] != s.status.PodTemplateHash {
		return nil
	}
	return service
}

// serve gives a set its Service. One that has the name is waited out: it is often an earlier Experiment's.
func (v view) serve(s *set) {
	name := serviceName(s.spec, s.name)
	switch holder := named(v.Services, name); {
	case name == "" || s.status.ServiceName != "":
	case holder != nil:
		s.lack = fmt.Sprintf("there is already a Service %q, which is not this template's", name)
	default:
		v.create(s, "Service", &corev1.Service{
			ObjectMeta: v.setChild(s, name),
			Spec:       corev1.ServiceSpec{Selector: maps.Clone(s.rs.Labels), Ports: servicePorts(&s.spec.Template.Spec)},
		})
	}
}

// servicePorts has each container port once, with the distinct names that a Service of several needs.
func servicePorts(pod *corev1.PodSpec) []corev1.ServicePort {
	var ports []corev1.ServicePort
	for _, container := range pod.Containers {
		for _, p := range container.Ports {
			port := corev1.ServicePort{Name: p.Name, Protocol: cmp.Or(p.Protocol, corev1.ProtocolTCP), Port: p.ContainerPort, TargetPort: intstr.FromInt32(p.ContainerPort)}
			if !slices.ContainsFunc(ports, func(o corev1.ServicePort) bool { return o.Port == port.Port && o.Protocol == port.Protocol }) {
				ports = append(ports, port)
			}
		}
	}
	for i, port := range ports {
		if len(ports) > 1 && (port.Name == "" || slices.ContainsFunc(ports[:i], func(o corev1.ServicePort) bool { return o.Name == port.Name })) {
			// Istio would take a leading "tcp-" to mean that the port does not speak HTTP.
			ports[i].Name = fmt.Sprintf("port-%d-%s", port.Port, strings.ToLower(string(port.Protocol)))
		}
	}
	return ports
}
