package install

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// ImageVariable tells the operator its own image, which is the controller's by default.
const ImageVariable = "OUTRIGGER_IMAGE"

// OperatorOptions shapes the operator's objects.
type OperatorOptions struct {
	Namespace string
	Image     string
}

// Operator returns the operator's objects, in the order to apply them. The namespace is not among them.
func Operator(options OperatorOptions) []Object {
	workload := OperatorDeployment(options)
	account := ServiceAccount(*workload.ObjectMeta.DeepCopy())
	clusterRules, ownRules := OperatorRules()
	clusterRole, clusterBinding := Grant(Meta("", OperatorName, workload.Labels), clusterRules, account)
	role, binding := Grant(*workload.ObjectMeta.DeepCopy(), ownRules, account)
	budget := Budget(*workload.ObjectMeta.DeepCopy(), workload.Spec.Selector.MatchLabels)
	return []Object{account, clusterRole, clusterBinding, role, binding, workload, budget}
}

// OperatorDeployment returns two replicas that prefer different nodes.
func OperatorDeployment(options OperatorOptions) *appsv1.Deployment {
	pod := restrictedPod(OperatorName, corev1.Container{
		Name: "operator", Image: options.Image,
		Args: []string{"operator"},
		Env:  []corev1.EnvVar{{Name: ImageVariable, Value: options.Image}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("48Mi")},
		},
	})
	selector := map[string]string{NameLabel: OperatorName}
	pod.Affinity.PodAntiAffinity = SoftAntiAffinity(selector)
	labels := map[string]string{NameLabel: OperatorName, PartOfLabel: "outrigger", ComponentLabel: "operator"}
	return deployment(Meta(options.Namespace, OperatorName, labels), selector, 2, pod)
}
