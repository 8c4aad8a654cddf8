package install

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/version"
)

const (
	upstreamHome     = "argo-rollouts-manager-system"
	upstreamOperator = "argo-rollouts-manager-controller-manager"
	upstreamSpec     = `{"ha":{"enabled":true},"image":"registry.example.com/argo-rollouts","version":"v1.9.1"}`
)

func TestMigrationPageAsWritten(t *testing.T) {
	s := newSite(t, "node-1", "node-2")
	// A release has to be under way before the move, and the stand-in for Argo Rollouts cannot start one.
	s.outrigger("install", "--image", image, limit)
	shop := s.newApp()
	untouched := shop.pauseRelease("shop:1", "shop:2")
	s.outrigger("uninstall", limit)
	s.expectRemoved()
	s.kubectl("create", "namespace", upstreamHome)
	t.Cleanup(func() { s.kubectl("delete", "namespace", upstreamHome, "--wait=false") })

	for _, withOLM := range []bool{false, true} {
		variant := map[bool]string{false: "Installed without OLM", true: "Installed with OLM"}[withOLM]
		t.Log(variant)
		there, back := stepsOf(t, read(t, "../../docs/install/from-upstream-operator.md"), variant)
		s.plantUpstream(withOLM)
		kept := s.identities()
		folder := t.TempDir()

		// The two ways share their variables, as in one terminal.
		s.shell(folder, there+"\ndeclare -p NAMESPACE OPERATOR_NAMESPACE MANAGER > variables")
		s.expectPods(controller, sandboxtest.Repository+":"+version.Version, "node-1", "node-2")
		s.leaderNode()
		contains(t, s.kubectl("get", "crd", "rollouts.argoproj.io", "--output=jsonpath={.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties}"), "podReplacementPolicy")
		untouched("the move")
		contains(t, read(t, filepath.Join(folder, "settings.yaml")), "service.slack", "slack-token: bWluZQ==", "helm.sh/resource-policy: keep")
		if withOLM {
			t.Log("the controller that took over can finish the release")
			shop.promote()
			shop.completes("shop:2")
			untouched = shop.pauseRelease("shop:2", "shop:3")
		}

		s.shell(folder, "source variables\n"+back)
		s.expectNoPods(operator)
		untouched("the way back")
		if now := s.identities(); now != kept {
			t.Errorf("objects were replaced or changed:\n%s\nwant:\n%s", now, kept)
		}
		if spec := s.kubectl("get", "rolloutmanager", "theirs", "--output=jsonpath={.spec}"); spec != upstreamSpec {
			t.Errorf("the RolloutManager came back as %s, want %s", spec, upstreamSpec)
		}
		contains(t, s.kubectl("get", "configmap", "argo-rollouts-config", "--output=jsonpath={.data}"), "trafficRouterPlugins")
		if withOLM {
			s.kubectl("--namespace", upstreamHome, "get", "subscriptions.operators.coreos.com", "argo-rollouts-manager")
		} else {
			s.kubectl("--namespace", upstreamHome, "wait", "deployment", upstreamOperator, "--for=jsonpath={.status.readyReplicas}=1")
		}
		s.kubectl("--namespace", upstreamHome, "delete", "deployment", upstreamOperator, "--ignore-not-found")
		s.outrigger("uninstall", limit)
		s.kubectl("delete", "--ignore-not-found", "clusterrole/argo-rollouts", "clusterrolebinding/argo-rollouts", "secret/argo-rollouts-notification-secret")
		s.expectRemoved()
	}
}

// stepsOf joins the page's shell blocks, leaving out those under another third-level heading than variant.
func stepsOf(t *testing.T, page, variant string) (there, back string) {
	script, wanted, inBlock := &there, true, false
	for line := range strings.Lines(page) {
		switch {
		case strings.HasPrefix(line, "```"):
			inBlock = line == "```sh\n"
		case inBlock && wanted:
			*script += line
		case inBlock:
		case strings.HasPrefix(line, "### "):
			wanted = line == "### "+variant+"\n"
		case strings.HasPrefix(line, "## "):
			if wanted = true; line == "## Back\n" {
				script = &back
			}
		}
	}
	if there == "" || back == "" {
		t.Fatal("the page has no commands for one of the ways")
	}
	return there, back
}

func (s site) shell(folder, script string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), sandboxtest.Timeout)
	defer cancel()
	// Functions, so that the page's commands mean these programs whatever their files are called.
	const programs = `outrigger() { "$OUTRIGGER" "$@"; }; kubectl() { "$KUBECTL" "$@"; }` + "\nset -eux\n"
	cmd := exec.CommandContext(ctx, "bash", "-c", programs+script)
	cmd.Dir, cmd.WaitDelay = folder, time.Second
	cmd.Env = s.cluster.KubectlCommand(ctx).Env
	cmd.Env = append(cmd.Env, "OUTRIGGER="+sandboxtest.Binary(s), "KUBECTL="+s.cluster.Kubectl())
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v\n%s", err, output)
	}
}

// identities lists what a move must neither replace nor edit.
func (s site) identities() string {
	s.Helper()
	return s.kubectl("get", "rolloutmanager/theirs", "deployment/argo-rollouts", "crd/rollouts.argoproj.io",
		"configmap/argo-rollouts-notification-configmap", "secret/argo-rollouts-notification-secret",
		`--output=jsonpath={range .items[*]}{.kind} {.metadata.uid} {.data}{"\n"}{end}`)
}

// plantUpstream leaves the cluster as Argo Rollouts' operator would: its CRDs, itself, and a controller.
func (s site) plantUpstream(withOLM bool) {
	s.Helper()
	var crds string
	for _, kind := range kinds {
		crds += looseCRD("argoproj.io", kind)
	}
	cmd := s.cluster.KubectlCommand(s.Context(), "replace", "--filename", "-")
	cmd.Stdin = strings.NewReader(crds)
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, output)
	}

	owner := ""
	if withOLM {
		s.cluster.Apply(s, upstreamHome, `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: argo-rollouts-manager.v0.0.1}`)
		s.cluster.Apply(s, upstreamHome, `apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: argo-rollouts-manager}
spec: {name: argo-rollouts-manager, source: theirs, sourceNamespace: olm}
status: {installedCSV: argo-rollouts-manager.v0.0.1}`)
		owner = s.ownerReference(upstreamHome, "clusterserviceversion/argo-rollouts-manager.v0.0.1")
	}
	s.cluster.Apply(s, upstreamHome, strings.ReplaceAll(read(s.T, "testdata/upstream-operator.yaml"), "$OWNER", owner))
	s.cluster.Apply(s, home, "apiVersion: argoproj.io/v1alpha1\nkind: RolloutManager\nmetadata: {name: theirs}\nspec: "+upstreamSpec)
	s.cluster.Apply(s, home, strings.NewReplacer(
		"$OWNER", s.ownerReference(home, "rolloutmanager/theirs"),
		"$LABELS", "{app.kubernetes.io/name: argo-rollouts, app.kubernetes.io/part-of: argo-rollouts, app.kubernetes.io/component: argo-rollouts}",
	).Replace(read(s.T, "testdata/upstream-controller.yaml")))
	s.kubectl("wait", "deployment", controller, "--for=jsonpath={.status.readyReplicas}=2")
	s.holdLeaseAsUpstream()
}

// holdLeaseAsUpstream claims the Lease once, for as long as the checks take. A real controller renews it.
func (s site) holdLeaseAsUpstream() {
	s.Helper()
	s.kubectl("delete", "lease", "argo-rollouts-controller-lock", "--ignore-not-found")
	s.cluster.Apply(s, home, fmt.Sprintf(`apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: argo-rollouts-controller-lock}
spec: {holderIdentity: %s_1, leaseDurationSeconds: 3, renewTime: %q}`, s.pods(controller)[0].Name, metav1.NowMicro().UTC().Format(metav1.RFC3339Micro)))
}

func (s site) ownerReference(namespace, object string) string {
	s.Helper()
	identity := s.kubectl("--namespace", namespace, "get", object, "--output=jsonpath=apiVersion: {.apiVersion}, kind: {.kind}, name: {.metadata.name}, uid: {.metadata.uid}")
	return "{" + identity + ", controller: true}"
}

// looseCRD has another project's names, and a schema that takes anything.
func looseCRD(group, kind string) string {
	scope, subresources := apiextensionsv1.NamespaceScoped, "{}"
	if kind == "ClusterAnalysisTemplate" {
		scope = apiextensionsv1.ClusterScoped
	}
	if group == "argoproj.io" {
		subresources = "{status: {}}"
	}
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.%[2]s}
spec:
  group: %[2]s
  scope: %[4]s
  names: {kind: %[3]s, plural: %[1]ss}
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: %[5]s, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, strings.ToLower(kind), group, kind, scope, subresources)
}
