package plan

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/internal/install"
)

// The objects that go with the controller's Deployment.

func (s *site) configMap(plugins map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: s.meta(install.ConfigMapName), Data: plugins}
}

func (s *site) secret() *corev1.Secret {
	return &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: s.meta(install.SecretName), Type: corev1.SecretTypeOpaque}
}

func (s *site) service() *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: install.Meta(s.manager.Namespace, install.MetricsServiceName, install.Labels(install.MetricsServiceName, "server")),
		Spec: corev1.ServiceSpec{
			Selector: install.ControllerSelector(),
			Ports:    []corev1.ServicePort{{Name: "metrics", Protocol: corev1.ProtocolTCP, Port: install.MetricsPort, TargetPort: intstr.FromString("metrics")}},
		},
	}
}

func (s *site) serviceMonitor() *unstructured.Unstructured {
	monitor := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "monitoring.coreos.com/v1",
		"kind":       "ServiceMonitor",
		"spec": map[string]any{
			"selector":  map[string]any{"matchLabels": map[string]any{install.NameLabel: install.MetricsServiceName}},
			"endpoints": []any{map[string]any{"port": "metrics"}},
		},
	}}
	meta := s.meta(install.ControllerName)
	monitor.SetNamespace(meta.Namespace)
	monitor.SetName(meta.Name)
	monitor.SetLabels(meta.Labels)
	return monitor
}

func (s *site) networkPolicy(line commandLine) *networkingv1.NetworkPolicy {
	var ports []networkingv1.NetworkPolicyPort
	for _, port := range []int32{line.healthPort, line.metricsPort} {
		ports = append(ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: s.meta(install.NetworkPolicyName),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: install.ControllerSelector()},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     []networkingv1.NetworkPolicyIngressRule{{Ports: ports}},
		},
	}
}
