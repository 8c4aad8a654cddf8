package install

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The names of the controller's objects. All but HandoverName are those of Argo Rollouts' operator.
const (
	// ControllerName names the Deployment, its container, and every object without a name of its own.
	ControllerName     = "argo-rollouts"
	ConfigMapName      = "argo-rollouts-config"
	SecretName         = "argo-rollouts-notification-secret"
	MetricsServiceName = "argo-rollouts-metrics"
	NetworkPolicyName  = "argo-rollouts-network-policy"
	// HandoverName names the roles that serve our pods while Argo Rollouts' pods still need theirs.
	HandoverName = "argo-rollouts-handover"
)

// OperatorName names the operator's Deployment, its other objects and its Lease.
const OperatorName = "outrigger-operator"

// Kubernetes' recommended labels.
const (
	NameLabel      = "app.kubernetes.io/name"
	PartOfLabel    = "app.kubernetes.io/part-of"
	ComponentLabel = "app.kubernetes.io/component"
)

// Labels returns the labels of one of the controller's objects.
func Labels(name, component string) map[string]string {
	return map[string]string{NameLabel: name, PartOfLabel: ControllerName, ComponentLabel: component}
}

// ManagedKind is a kind of object that the operator makes.
type ManagedKind struct {
	Kind     string
	Resource schema.GroupVersionResource
	// Names are the only objects of the kind that the operator may read, change or delete.
	Names []string
}

// ManagedKinds returns all that the operator makes. Its rules and its watches both follow from this.
func ManagedKinds() []ManagedKind {
	kind := func(kind, group, resource string, names ...string) ManagedKind {
		return ManagedKind{kind, schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}, names}
	}
	clusterRoles := []string{ControllerName, HandoverName}
	for _, role := range AggregateRoles() {
		clusterRoles = append(clusterRoles, role.Name)
	}
	const rbac = "rbac.authorization.k8s.io"
	return []ManagedKind{
		kind("Deployment", "apps", "deployments", ControllerName),
		kind("ServiceAccount", "", "serviceaccounts", ControllerName),
		kind("ConfigMap", "", "configmaps", ConfigMapName),
		kind("Secret", "", "secrets", SecretName),
		kind("Service", "", "services", MetricsServiceName),
		kind("PodDisruptionBudget", "policy", "poddisruptionbudgets", ControllerName),
		kind("NetworkPolicy", "networking.k8s.io", "networkpolicies", NetworkPolicyName),
		kind("ServiceMonitor", "monitoring.coreos.com", "servicemonitors", ControllerName),
		kind("Role", rbac, "roles", ControllerName, HandoverName),
		kind("RoleBinding", rbac, "rolebindings", ControllerName, HandoverName),
		kind("ClusterRole", rbac, "clusterroles", clusterRoles...),
		kind("ClusterRoleBinding", rbac, "clusterrolebindings", ControllerName, HandoverName),
	}
}
