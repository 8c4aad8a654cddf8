package install

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// ControllerOptions shapes the controller's pod.
type ControllerOptions struct {
	Image string
	// PullPolicy is IfNotPresent if empty.
	PullPolicy corev1.PullPolicy
	// Args are flags. With no subcommand, the image runs the controller.
	Args []string
	// Resources replaces the default requests and limits.
	Resources *corev1.ResourceRequirements
}

// ControllerPod returns the controller's pod, on any node that can run the image.
func ControllerPod(options ControllerOptions) corev1.PodSpec {
	container := corev1.Container{
		Name: ControllerName, Image: options.Image, ImagePullPolicy: options.PullPolicy, Args: slices.Clone(options.Args),
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("64Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceEphemeralStorage: resource.MustParse("1Gi")},
		},
		// Credential commands may need somewhere to write.
		VolumeMounts: []corev1.VolumeMount{{Name: "plugin-bin", MountPath: "/home/argo-rollouts/plugin-bin"}, {Name: "tmp", MountPath: "/tmp"}},
	}
	if options.Resources != nil {
		container.Resources = *options.Resources.DeepCopy()
	}
	if !container.Resources.Limits.Memory().IsZero() {
		// Near the limit, collect garbage sooner instead of being killed.
		container.Env = []corev1.EnvVar{{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{
			ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory", Divisor: resource.MustParse("1")},
		}}}
	}
	pod := restrictedPod(ControllerName, container)
	for _, mount := range container.VolumeMounts {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: mount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
	return pod
}

// ControllerSelector returns the labels that select the pods of ControllerDeployment.
func ControllerSelector() map[string]string { return map[string]string{NameLabel: ControllerName} }

// ControllerDeployment returns the Deployment argo-rollouts.
func ControllerDeployment(namespace string, replicas int32, pod corev1.PodSpec) *appsv1.Deployment {
	return deployment(Meta(namespace, ControllerName, Labels(ControllerName, ControllerName)), ControllerSelector(), replicas, pod)
}
