package chart

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/outrigger-cd/outrigger/deploy"
	"github.com/outrigger-cd/outrigger/internal/install"
)

type roles map[string][]rbacv1.PolicyRule

func TestRolesAreTheDefinitions(t *testing.T) {
	const noAggregates = "createClusterAggregateRoles: false, "
	cluster, own := install.ControllerRules(false)
	_, namespaced := install.ControllerRules(true)
	standard := roles{"ClusterRole/argo-rollouts": cluster, "Role/argo-rollouts": own}
	for _, role := range install.AggregateRoles() {
		standard["ClusterRole/"+role.Name] = role.Rules
	}
	// only returns a namespaced controller's rules with just these routers.
	only := func(routers ...string) []rbacv1.PolicyRule {
		rules := install.Rules(install.Core)
		for _, group := range install.Groups() {
			if slices.Contains(routers, group.Name) || group.Purpose == install.Leases || group.Purpose == install.PluginList {
				rules = append(rules, group.Rules...)
			}
		}
		return rules
	}
	const fewRouters = "nginx: false, gatewayAPI: false, traefik: false, ambassador: false, apisix: false, awsAppMesh: false, awsLoadBalancerController: false, smi: false, openshift: false"
	each(t, map[string]roles{
		"{}":                      standard,
		"{clusterInstall: false}": {"Role/argo-rollouts": namespaced},
		"{clusterInstall: false, providerRBAC: {enabled: false}}": {"Role/argo-rollouts": only("nginx")},
		"{clusterInstall: false, providerRBAC: {providers: {" + fewRouters + ", glooPlatform: true}, additionalRules: [{verbs: [get]}]}}": {
			"Role/argo-rollouts": append(only("istio", "glooPlatform"), rbacv1.PolicyRule{Verbs: []string{"get"}}),
		},
		"{clusterInstall: false, providerRBAC: {providers: {" + fewRouters + ", glooPlatform: false}}, controller: {trafficRouterPlugins: [{name: a/contour}, {name: b/glooplatform}]}}": {
			"Role/argo-rollouts": only("istio", "contour"),
		},
		"{" + noAggregates + "controller: {createClusterRole: false, clusterSecrets: true}}": {"Role/argo-rollouts": install.Rules(install.Leases, install.PluginList, install.ClusterSecrets)},
		"{managedCluster: {enabled: true}}":                                                  {"ClusterRole/argo-rollouts-remote": cluster, "Role/argo-rollouts-remote-leases": install.Rules(install.Leases)},
		"{managedCluster: {enabled: true, namespaces: [shop, delivery]}}": {
			"ClusterRole/argo-rollouts-remote": install.Rules(install.LeaseReader), "Role/argo-rollouts-remote-leases": install.Rules(install.Leases),
			"Role/shop/argo-rollouts-remote": install.Rules(install.Core, install.Router), "Role/argo-rollouts-remote": install.Rules(install.Core, install.Router),
		},
	}, func(t *testing.T, values string, want roles) {
		objects, got := render(t, values), roles{}
		for key := range objects {
			kind, name, _ := strings.Cut(key, "/")
			if !strings.HasSuffix(kind, "Role") {
				continue
			}
			role := get[rbacv1.ClusterRole](t, objects, key)
			got[key] = role.Rules
			if _, to, aggregate := strings.Cut(name, "-aggregate-to-"); aggregate {
				wantEqual(t, key+"'s label", "true", role.Labels["rbac.authorization.k8s.io/aggregate-to-"+to])
				continue
			}
			binding := get[rbacv1.RoleBinding](t, objects, kind+"Binding/"+name)
			wantEqual(t, key+"'s binding", rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role.Name}, binding.RoleRef)
			if to := binding.Subjects[0]; to.Namespace != namespace || objects[to.Kind+"/"+to.Name] == nil {
				t.Errorf("%s is bound to %+v, which is not rendered", key, to)
			}
		}
		wantEqual(t, "the roles", want, got)
	})
}

func TestAManagedClusterNeedsNoImageOrToken(t *testing.T) {
	t.Parallel()
	output, err := run(t, "{installCRDs: false, managedCluster: {enabled: true, createToken: false, subjects: [{kind: Group, name: deployers}]}}",
		"template", release, chartDir, "--namespace", namespace, "--values", "-")
	must(t, err)
	objects := split(t, output)
	wantEqual(t, "the objects", []string{
		"ClusterRole/argo-rollouts-remote", "ClusterRoleBinding/argo-rollouts-remote", "Role/argo-rollouts-remote-leases", "RoleBinding/argo-rollouts-remote-leases",
	}, objects.keys())
	wantEqual(t, "the subjects", []rbacv1.Subject{{Kind: "Group", Name: "deployers"}}, get[rbacv1.RoleBinding](t, objects, "ClusterRoleBinding/argo-rollouts-remote").Subjects)
}

func TestCRDsAreOursAndAlwaysKept(t *testing.T) {
	t.Parallel()
	objects := render(t, "{installCRDs: true, keepCRDs: false, crdAnnotations: {wave: -1, helm.sh/resource-policy: delete}}")
	crds, err := deploy.CRDObjects()
	must(t, err)
	for _, want := range crds {
		key := "CustomResourceDefinition/" + want.Name
		if want.Name == deploy.RolloutManagerCRD {
			wantEqual(t, key, nil, objects[key])
			continue
		}
		want.Annotations["wave"] = "-1"
		// go-cmp takes seconds over a CRD.
		if !reflect.DeepEqual(want, get[apiextensionsv1.CustomResourceDefinition](t, objects, key)) {
			t.Errorf("%s differs from that in deploy/crds", key)
		}
	}
}
