package install

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The default ports of the controller and of the operator.
const (
	HealthPort  = 8080
	MetricsPort = 8090
)

// gracePeriodSeconds is above the 20 s that a replica may take to hand its shards over.
const gracePeriodSeconds = 30

// Strategy updates pods one at a time. Several replicas get no surge, which would need a spare node
// under required anti-affinity. A single one stays until its successor is ready.
func Strategy(replicas int32) appsv1.DeploymentStrategy {
	surge, unavailable := intstr.FromInt32(0), intstr.FromInt32(1)
	if replicas < 2 {
		surge, unavailable = unavailable, surge
	}
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: &surge, MaxUnavailable: &unavailable},
	}
}

func deployment(meta metav1.ObjectMeta, selector map[string]string, replicas int32, pod corev1.PodSpec) *appsv1.Deployment {
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: selecting(selector),
			Strategy: Strategy(replicas),
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(selector)}, Spec: pod},
		},
	}
}

// restrictedPod meets the restricted Pod Security Standard. It names no user, because OpenShift assigns one.
func restrictedPod(account string, container corev1.Container) corev1.PodSpec {
	container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, corev1.PullIfNotPresent)
	container.Env = append([]corev1.EnvVar{fromField("POD_NAME", "metadata.name"), fromField("POD_NAMESPACE", "metadata.namespace")}, container.Env...)
	container.Ports = []corev1.ContainerPort{
		{Name: "healthz", ContainerPort: HealthPort, Protocol: corev1.ProtocolTCP},
		{Name: "metrics", ContainerPort: MetricsPort, Protocol: corev1.ProtocolTCP},
	}
	container.LivenessProbe, container.ReadinessProbe = probe("/healthz", 20), probe("/readyz", 5)
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		ReadOnlyRootFilesystem:   new(true),
	}
	return corev1.PodSpec{
		ServiceAccountName:            account,
		Containers:                    []corev1.Container{container},
		Affinity:                      &corev1.Affinity{NodeAffinity: NodeAffinity()},
		TerminationGracePeriodSeconds: new(int64(gracePeriodSeconds)),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

func fromField(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}}
}

func probe(path string, periodSeconds int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:   corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString("healthz"), Scheme: corev1.URISchemeHTTP}},
		PeriodSeconds:  periodSeconds,
		TimeoutSeconds: 4, SuccessThreshold: 1, FailureThreshold: 3,
	}
}
