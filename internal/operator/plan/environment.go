package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
)

// The variables of Argo Rollouts' operator.
const (
	modeVariable       = "NAMESPACE_SCOPED_ARGO_ROLLOUTS"
	allowListVariable  = "CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES"
	imageVariable      = "ARGO_ROLLOUTS_IMAGE"
	pullPolicyVariable = "IMAGE_PULL_POLICY"
	openShiftVariable  = "OPENSHIFT_ROUTE_PLUGIN_LOCATION"
)

// Environment is the operator's own configuration.
type Environment struct {
	// NamespaceScoped accepts only RolloutManagers that are, and false only those that are not.
	NamespaceScoped bool
	// ClusterNamespaces may hold the cluster-scoped RolloutManager.
	ClusterNamespaces []string
	// Image is the controller's by default. It may be empty.
	Image           string
	PullPolicy      corev1.PullPolicy
	OpenShiftPlugin string
	// Proxy is passed on to the controller.
	Proxy []corev1.EnvVar
	// IdleFlags gives, for each flag that the controller accepts without acting on it, the reason.
	IdleFlags map[string]string
}

// ReadEnvironment takes the operator's namespace and its variables.
func ReadEnvironment(namespace string, getenv func(string) string) (Environment, error) {
	environment := Environment{
		NamespaceScoped: strings.EqualFold(getenv(modeVariable), "true"),
		Image:           cmp.Or(getenv(imageVariable), getenv(install.ImageVariable)),
		PullPolicy:      corev1.PullPolicy(getenv(pullPolicyVariable)),
		OpenShiftPlugin: cmp.Or(getenv(openShiftVariable), openShiftPluginLocation),
	}
	if !slices.Contains([]corev1.PullPolicy{"", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}, environment.PullPolicy) {
		return environment, fmt.Errorf("%s is %q, but must be Always, IfNotPresent or Never", pullPolicyVariable, environment.PullPolicy)
	}
	for allowed := range strings.SplitSeq(getenv(allowListVariable), ",") {
		if allowed = strings.TrimSpace(allowed); allowed != "" {
			environment.ClusterNamespaces = append(environment.ClusterNamespaces, allowed)
		}
	}
	if environment.ClusterNamespaces == nil {
		environment.ClusterNamespaces = []string{namespace}
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		if getenv(name) == "" {
			name = strings.ToLower(name)
		}
		if value := getenv(name); value != "" {
			environment.Proxy = append(environment.Proxy, corev1.EnvVar{Name: name, Value: value})
		}
	}
	return environment, nil
}
