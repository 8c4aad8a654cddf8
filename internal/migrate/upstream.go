package migrate

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// upstream is an Argo Rollouts controller, as its pods describe it.
type upstream struct {
	// workload is its kind, namespace and name.
	workload string
	// release is nil if the image's tag does not say.
	release    *Release
	instanceID string
	elects     bool
	// manages is the one namespace that it keeps to, if it does.
	manages        string
	leaseNamespace string
}

// upstreamIn recognises a controller by its image or its command.
func upstreamIn(pod *corev1.Pod) (upstream, bool) {
	for _, container := range pod.Spec.Containers {
		// Splitting again finds the flags of a command that a shell wraps.
		words := strings.Fields(strings.Join(slices.Concat(container.Command, container.Args), " "))
		image, _, _ := strings.Cut(container.Image, "@")
		name, tag, _ := strings.Cut(path.Base(image), ":")
		byImage := name == "argo-rollouts" || strings.HasPrefix(name, "argo-rollouts-rhel")
		if !byImage && !slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix("/"+word, "/rollouts-controller") }) {
			continue
		}
		u := upstream{
			workload: workloadOf(pod), instanceID: stringFlag(words, "--instance-id"),
			elects: boolFlag(words, "--leader-elect", true), leaseNamespace: pod.Namespace,
		}
		// Another distribution's tags are not Argo Rollouts' versions.
		if release, err := ParseRelease(tag); err == nil && name == "argo-rollouts" {
			u.release = &release
		}
		if boolFlag(words, "--namespaced", false) {
			u.manages = cmp.Or(stringFlag(words, "--namespace"), stringFlag(words, "-n"), pod.Namespace)
		}
		for _, variable := range container.Env {
			if variable.Name == "POD_NAMESPACE" && variable.Value != "" {
				u.leaseNamespace = variable.Value
			}
		}
		return u, true
	}
	return upstream{}, false
}

func workloadOf(pod *corev1.Pod) string {
	kind, name := "Pod", pod.Name
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		kind, name = owner.Kind, owner.Name
		if deployment, ok := strings.CutSuffix(name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok && kind == "ReplicaSet" {
			kind, name = "Deployment", deployment
		}
	}
	return kind + " " + pod.Namespace + "/" + name
}

// stringFlag returns a flag's last value.
func stringFlag(words []string, name string) (value string) {
	for i, word := range words {
		if text, ok := strings.CutPrefix(word, name+"="); ok {
			value = text
		} else if word == name && i+1 < len(words) {
			value = words[i+1]
		}
	}
	return strings.Trim(value, `"'`)
}

// boolFlag reads a flag as Argo Rollouts does, where a value counts only after "=".
func boolFlag(words []string, name string, value bool) bool {
	for _, word := range words {
		if text, ok := strings.CutPrefix(word, name+"="); ok {
			value, _ = strconv.ParseBool(strings.Trim(text, `"'`))
		} else if word == name {
			value = true
		}
	}
	return value
}
