package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

const (
	// restartAnnotation is what kubectl rollout restart puts on a pod template.
	restartAnnotation  = "kubectl.kubernetes.io/restartedAt"
	revisionAnnotation = "deployment.kubernetes.io/revision"
	// requeuedAnnotation, on the Deployment, is the stage of an update at which pods were last requeued.
	requeuedAnnotation = v1alpha1.KeyPrefix + "requeued"
	// specAnnotation, on the Deployment, is a hash of the spec that was last written.
	specAnnotation = v1alpha1.KeyPrefix + "spec"
)

func (s *site) deployment(image string, line commandLine, pluginHash string, pods []*corev1.Pod) *appsv1.Deployment {
	spec := s.manager.Spec.DeepCopy()
	highlyAvailable, replicas := spec.HA != nil && spec.HA.Enabled, int32(1)
	if highlyAvailable {
		replicas = ptr.Deref(spec.HA.Replicas, 2)
	}
	deployment := install.ControllerDeployment(s.manager.Namespace, replicas, install.ControllerPod(install.ControllerOptions{
		Image: image, PullPolicy: cmp.Or(spec.ImagePullPolicy, s.environment.PullPolicy), Args: line.args, Resources: spec.ControllerResources,
	}))
	template := &deployment.Spec.Template
	template.Labels = labels.Merge(s.additional().Labels, template.Labels)
	template.Annotations = labels.Merge(s.additional().Annotations, labels.Set{pluginsAnnotation: pluginHash})

	observed := s.snapshot.deployment(s.manager.Namespace)
	if observed != nil {
		// Argo Rollouts' operator puts the additional labels in the selector, which cannot be edited.
		if selector := observed.Spec.Selector; selector.MatchLabels[install.NameLabel] == install.ControllerName && selects(selector, template.Labels) {
			deployment.Spec.Selector = selector.DeepCopy()
		}
	}

	pod, container := &template.Spec, &template.Spec.Containers[0]
	container.Env = mergeEnv(append(container.Env, s.environment.Proxy...), spec.Env)
	container.Ports[0].ContainerPort, container.Ports[1].ContainerPort = line.healthPort, line.metricsPort
	pod.NodeSelector = map[string]string{corev1.LabelOSStable: "linux"}
	if placement := spec.NodePlacement; placement != nil {
		pod.NodeSelector, pod.Tolerations = labels.Merge(pod.NodeSelector, placement.NodeSelector), placement.Tolerations
	}
	if highlyAvailable {
		pod.Affinity.PodAntiAffinity = install.HardAntiAffinity(deployment.Spec.Selector.MatchLabels)
	}
	pod.Affinity = install.OverrideAffinity(pod.Affinity, spec.Affinity)
	fillDefaults(pod)

	deployment.Annotations = map[string]string{specAnnotation: specHash(deployment)}

	if observed != nil {
		// The Deployment has the additional annotations too, so a difference there is a new value in the spec.
		at, restarted := observed.Spec.Template.Annotations[restartAnnotation]
		if given := s.additional().Annotations[restartAnnotation]; restarted && (given == "" || given == observed.Annotations[restartAnnotation]) {
			template.Annotations[restartAnnotation] = at
		}
	}
	if turnsElectionOff(line.args) || slices.ContainsFunc(pods, isUnelected) {
		deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	} else if isCurrent(observed, deployment) {
		if ready, stuck := isDeadlocked(pods); stuck {
			// Let exactly one more old pod go: with 2 replicas and 1 ready, that takes maxUnavailable 2.
			deployment.Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromInt32(max(1, replicas-ready+1)))
		}
	}
	return deployment
}

func specHash(deployment *appsv1.Deployment) string {
	text, _ := json.Marshal(deployment.Spec) // The type has nothing that can fail.
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}

// isCurrent reports whether the wanted spec has been written. What is stored differs from it for good where an
// admission webhook rewrites the image or the resources.
func isCurrent(observed, want *appsv1.Deployment) bool {
	return observed != nil && observed.Annotations[specAnnotation] == want.Annotations[specAnnotation] &&
		// After a hand-back, Argo Rollouts' operator leaves the hash on a Deployment whose pods are its own.
		observed.Spec.Template.Annotations[pluginsAnnotation] != ""
}

// requeue evicts the pods that the scheduler has overlooked, so that new ones are tried at once. It does so once
// at each stage of an update, since the same verdict can come from another workload's anti-affinity.
func (s *site) requeue(deployment, observed *appsv1.Deployment, pods []*corev1.Pod) {
	waiting, repelling := overlooked(pods)
	if len(waiting) == 0 || observed == nil {
		return
	}
	stage := fmt.Sprintf("%s/%d", observed.Annotations[revisionAnnotation], repelling)
	if observed.Annotations[requeuedAnnotation] != stage {
		deployment.Annotations[requeuedAnnotation] = stage
		for _, pod := range waiting {
			s.changes = append(s.changes, Change{Old: pod})
		}
	}
}

// mergeEnv puts the user's variables last and in their order, so that each may refer to those before it.
// A name that is given twice has its first place and its last value.
func mergeEnv(own, given []corev1.EnvVar) []corev1.EnvVar {
	merged := slices.DeleteFunc(own, func(ours corev1.EnvVar) bool {
		isProxy := strings.HasSuffix(strings.ToUpper(ours.Name), "_PROXY")
		return slices.ContainsFunc(given, func(v corev1.EnvVar) bool {
			return v.Name == ours.Name || (isProxy && strings.EqualFold(v.Name, ours.Name))
		})
	})
	for _, variable := range given {
		if i := slices.IndexFunc(merged, func(v corev1.EnvVar) bool { return v.Name == variable.Name }); i >= 0 {
			merged[i] = variable
		} else {
			merged = append(merged, variable)
		}
	}
	return merged
}

// fillDefaults adds what the API server would, so that a stored template compares equal to the wanted one.
func fillDefaults(pod *corev1.PodSpec) {
	pod.RestartPolicy, pod.DNSPolicy, pod.SchedulerName = corev1.RestartPolicyAlways, corev1.DNSClusterFirst, corev1.DefaultSchedulerName
	pod.DeprecatedServiceAccount = pod.ServiceAccountName //nolint:staticcheck // The API server stores both.
	container := &pod.Containers[0]
	container.TerminationMessagePath = corev1.TerminationMessagePathDefault
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			from.FieldRef.APIVersion = cmp.Or(from.FieldRef.APIVersion, "v1")
		}
	}
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

func hasRolledOut(deployment *appsv1.Deployment) bool {
	want, status := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	return deployment.DeletionTimestamp == nil && status.ObservedGeneration >= deployment.Generation &&
		status.Replicas == want && status.UpdatedReplicas == want && status.ReadyReplicas == want
}

func spreadsOverHosts(deployment *appsv1.Deployment) bool {
	template := deployment.Spec.Template
	if template.Spec.Affinity == nil || template.Spec.Affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(template.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		here := len(term.Namespaces) == 0 || slices.Contains(term.Namespaces, deployment.Namespace)
		// Pods in different zones are on different hosts too.
		return here && selects(term.LabelSelector, template.Labels) && (term.TopologyKey == corev1.LabelHostname || term.TopologyKey == corev1.LabelTopologyZone)
	})
}
