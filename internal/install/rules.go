// Package install is the one definition of Outrigger's workloads and RBAC. The operator and the install
// command build their objects from it, and the chart and the OLM bundle are checked against it.
// It has no client, and everything that it returns is the caller's to change.
package install

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Purpose says where a group of rules is bound, and when it can be left out.
type Purpose string

// The purposes of the controller's rules.
const (
	// Core rules are needed wherever Rollouts are managed.
	Core Purpose = "core"
	// Router rules are needed where Rollouts use that router.
	Router Purpose = "router"
	// RouterPlugin rules are for a plugin that has no role of its own. Only the chart grants them, when asked.
	RouterPlugin Purpose = "routerPlugin"
	// Leases rules are needed in the controller's own namespace, and in the one of that name in a managed cluster.
	Leases Purpose = "leases"
	// PluginList rules are needed in the controller's own namespace. A managed cluster has no plugins.
	PluginList Purpose = "pluginList"
	// LeaseReader rules are bound cluster-wide, to see controllers in other namespaces. Without them the controller warns.
	LeaseReader Purpose = "leaseReader"
	// ClusterSecrets rules are needed in the controller's own namespace, with --cluster-secrets.
	ClusterSecrets Purpose = "clusterSecrets"
)

// Group is the rules that one feature of the controller needs.
type Group struct {
	// Name is, for a router, its key under the chart's providerRBAC.providers.
	Name    string
	Purpose Purpose
	Rules   []rbacv1.PolicyRule
}

// Groups returns all that the controller may need. A group added here reaches every role that has its purpose.
func Groups() []Group {
	group := func(name string, purpose Purpose, rules ...rbacv1.PolicyRule) Group {
		return Group{name, purpose, rules}
	}
	return []Group{
		group("rollouts", Core,
			rule("argoproj.io", "rollouts", "get list watch patch"),
			rule("argoproj.io", "rollouts/status", "patch"),
			// For owner references, where the cluster checks who may set them.
			rule("argoproj.io", "rollouts/finalizers", "update"),
			rule("apps", "replicasets", "get list watch create patch delete"),
			rule("", "services", "get list watch patch"),
			rule("", "pods", "list patch"),
			rule("", "pods/eviction", "create"),
			rule("policy", "poddisruptionbudgets", "get list watch create patch delete"),
			rule("", "events", "create patch"),
		),
		group("workloadRef", Core,
			rule("apps", "deployments", "get list watch"),
			rule("apps", "deployments/scale", "patch"),
			rule("", "podtemplates", "get list watch"),
		),
		group("analysis", Core,
			rule("argoproj.io", "analysistemplates clusteranalysistemplates", "get list watch"),
			rule("argoproj.io", "analysisruns", "get list watch create patch delete"),
			rule("argoproj.io", "analysisruns/finalizers", "update"),
			rule("batch", "jobs", "get list watch create delete"),
			// Only by name, when a measurement is taken. Secrets are never cached.
			rule("", "secrets", "get"),
		),
		group("experiments", Core,
			rule("argoproj.io", "experiments", "get list watch create patch delete"),
			rule("argoproj.io", "experiments/finalizers", "update"),
			rule("", "services", "create delete"),
		),
		group("notifications", Core,
			// Self-service needs these in every namespace.
			ruleFor([]string{"argo-rollouts-notification-configmap"}, "", "configmaps", "list watch"),
			ruleFor([]string{SecretName}, "", "secrets", "list watch"),
		),
		group("gatewayAPI", Router, rule("gateway.networking.k8s.io", "httproutes grpcroutes tcproutes tlsroutes", "get list watch patch")),
		group("nginx", Router, rule("networking.k8s.io", "ingresses", "get list watch create patch")),
		group("awsLoadBalancerController", Router,
			rule("networking.k8s.io", "ingresses", "get list watch patch"),
			// Only with --aws-verify-target-group, after a Service has been switched.
			rule("elbv2.k8s.aws", "targetgroupbindings", "list"),
		),
		group("istio", Router, rule("networking.istio.io", "virtualservices destinationrules", "get list watch patch")),
		group("traefik", Router, rule("traefik.io traefik.containo.us", "traefikservices", "get list watch patch")),
		group("smi", Router, rule("split.smi-spec.io", "trafficsplits", "get list watch create patch")),
		group("apisix", Router, rule("apisix.apache.org", "apisixroutes", "get list watch create patch delete")),
		group("ambassador", Router,
			rule("getambassador.io", "mappings", "get list watch create patch delete"),
			rule("x.getambassador.io", "ambassadormappings", "get list watch create patch delete"),
		),
		group("awsAppMesh", Router,
			rule("appmesh.k8s.aws", "virtualservices", "get list watch"),
			rule("appmesh.k8s.aws", "virtualrouters virtualnodes", "get list watch patch"),
		),
		// For the plugin that the operator always lists.
		group("openshift", Router, rule("route.openshift.io", "routes", "get watch update")),
		group("contour", RouterPlugin, rule("projectcontour.io", "httpproxies", "get list watch update patch")),
		group("glooPlatform", RouterPlugin, rule("networking.gloo.solo.io", "routetables", "get list watch update patch")),
		group("leases", Leases, rule("coordination.k8s.io", "leases", "list watch create update delete")),
		group("plugins", PluginList, rbacv1.PolicyRule{
			APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{ConfigMapName}, Verbs: []string{"list", "watch"},
		}),
		group("leaseReader", LeaseReader, rule("coordination.k8s.io", "leases", "list watch")),
		group("clusterSecrets", ClusterSecrets, rule("", "secrets", "list watch"), rule("", "events", "create patch")),
	}
}

// Rules returns the rules of every group that has one of the purposes.
func Rules(purposes ...Purpose) (rules []rbacv1.PolicyRule) {
	for _, group := range Groups() {
		if slices.Contains(purposes, group.Purpose) {
			rules = append(rules, group.Rules...)
		}
	}
	return rules
}

// ControllerRules returns the rules of a controller's ClusterRole and of the Role in its own namespace.
// A namespaced controller has no ClusterRole.
func ControllerRules(namespaced bool) (cluster, own []rbacv1.PolicyRule) {
	if namespaced {
		return nil, Rules(Core, Router, Leases, PluginList)
	}
	return Rules(Core, Router, LeaseReader), Rules(Leases, PluginList)
}

// AggregateRoles returns the ClusterRoles that add our kinds to Kubernetes' admin, edit and view roles.
// RolloutManagers are not among the kinds: whoever can write one can run any image with the controller's rights.
func AggregateRoles() (roles []*rbacv1.ClusterRole) {
	const kinds = "rollouts rollouts/scale experiments analysistemplates clusteranalysistemplates analysisruns"
	for _, to := range []string{"admin", "edit", "view"} {
		// Commands such as promote and abort are writes to a Rollout's status.
		allowed := rule("argoproj.io", kinds+" rollouts/status", "get list watch create update patch delete deletecollection")
		if to == "view" {
			allowed = rule("argoproj.io", kinds, "get list watch")
		}
		name := ControllerName + "-aggregate-to-" + to
		labels := Labels(name, "aggregate-cluster-role")
		labels["rbac.authorization.k8s.io/aggregate-to-"+to] = "true"
		roles = append(roles, ClusterRole(Meta("", name, labels), []rbacv1.PolicyRule{allowed}))
	}
	return roles
}

// OperatorRules returns the rules of the operator's ClusterRole and of the Role in its own namespace.
// The operator holds all that it grants, so it needs neither escalate nor bind.
func OperatorRules() (cluster, own []rbacv1.PolicyRule) {
	cluster = []rbacv1.PolicyRule{
		rule("argoproj.io", "rolloutmanagers", "list watch"),
		rule("argoproj.io", "rolloutmanagers/status", "patch"),
		rule("argoproj.io", "rolloutmanagers/finalizers", "update"),
		rule("", "pods", "list watch"),
	}
	for _, kind := range ManagedKinds() {
		named := rule(kind.Resource.Group, kind.Resource.Resource, "list watch patch delete")
		named.ResourceNames = kind.Names
		// RBAC cannot limit create to a name.
		cluster = append(cluster, named, rule(kind.Resource.Group, kind.Resource.Resource, "create"))
	}
	cluster = append(cluster, Rules(Core, Router, Leases, PluginList)...)
	cluster = append(cluster, AggregateRoles()[0].Rules...)

	lease := rule("coordination.k8s.io", "leases", "get")
	lease.ResourceNames = []string{OperatorName}
	return cluster, []rbacv1.PolicyRule{lease}
}

// rule takes lists that are separated by spaces.
func rule(groups, resources, verbs string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: strings.Split(groups, " "), Resources: strings.Fields(resources), Verbs: strings.Fields(verbs)}
}
