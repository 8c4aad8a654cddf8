//go:build linux

package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var clusterObjects = []string{
	"ClusterRole/" + name, "ClusterRoleBinding/" + name,
	"ClusterRole/" + name + "-aggregate-to-admin", "ClusterRole/" + name + "-aggregate-to-edit", "ClusterRole/" + name + "-aggregate-to-view",
}

// writes returns the operator's requests so far, but for those to its Lease.
func (s *space) writes() (writes []string) {
	s.t.Helper()
	events, err := s.AuditLog()
	s.must(err)
	for _, event := range events {
		if event.User.Name == s.user(install.OperatorName) && event.Object.Resource != "leases" {
			writes = append(writes, fmt.Sprintf("%s %s %s", event.Verb, event.URI, event.Body))
		}
	}
	return writes
}

func TestOneControllerForTheCluster(t *testing.T) {
	s, elsewhere := newSpace(t), newSpace(t)
	s.installOperator()
	first := s.startOperator()
	first.AwaitLog("Leading")
	standby := s.startOperator()

	// The other is older, and must not get the cluster for that.
	elsewhere.put("main", "{}")
	elsewhere.await("main", v1alpha1.ManagerFailure, "Reconciled/InvalidRolloutManagerNamespace")
	s.settle(`{ha: {enabled: true}, controllerResources: {limits: {memory: 0.5Gi}}, additionalMetadata: {labels: {team: a}, annotations: {note: b}},
env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}], nodePlacement: {tolerations: [{key: dedicated, value: x}]}}`)
	s.awaitObjects(true, clusterObjects...)
	s.awaitRight(name, true, "update", "coordination.k8s.io", "leases")
	if table := s.RunKubectl(t, "--namespace", s.namespace, "get", "rolloutmanagers"); !strings.Contains(strings.Join(strings.Fields(table), " "), "main Available true 2 Success") {
		t.Errorf("kubectl shows:\n%s", table)
	}

	// A new leader remembers nothing, so its first pass shows that a settled RolloutManager costs no writes.
	standby.AwaitLog("Listening")
	if strings.Contains(standby.Log(), "Leading") {
		t.Fatal("two replicas lead")
	}
	first.Stop()
	before := len(s.writes())
	standby.AwaitLog("Leading")
	s.put("second", "{}")
	s.await("second", v1alpha1.ManagerFailure, "Reconciled/MultipleClusterScopedRolloutManager")
	s.put("second", "{namespaceScoped: true}")
	s.await("second", v1alpha1.ManagerFailure, "Reconciled/InvalidRolloutManagerScope")
	s.remove("second")
	sandboxtest.Consistently(t, 300*time.Millisecond, "no write but the refusals", func(context.Context) error {
		others := slices.DeleteFunc(s.writes()[before:], func(write string) bool { return strings.Contains(write, "/second/status") })
		return sandboxtest.Expect(len(others) == 0, "%s", strings.Join(others, "\n"))
	})

	standby.Stop()
	s.remove("main")
	s.awaitObjects(false, "Deployment/"+name, "ServiceAccount/"+name, "Role/"+name, "Service/argo-rollouts-metrics", "PodDisruptionBudget/"+name)
	s.awaitObjects(true, clusterObjects...)
	s.startOperator()
	s.awaitObjects(false, clusterObjects...)
	s.awaitObjects(true, "ConfigMap/argo-rollouts-config")
}

// upstreamObjects have the shape that Argo Rollouts' operator gives them, for an additional label team: a.
const upstreamObjects = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: argo-rollouts, labels: LABELS, ownerReferences: OWNER}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argo-rollouts-config, labels: LABELS}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argo-rollouts-notification-secret, labels: LABELS, ownerReferences: OWNER}, stringData: {token: kept}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: argo-rollouts, labels: LABELS},
 rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: argo-rollouts, labels: LABELS},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argo-rollouts}, subjects: [{kind: ServiceAccount, name: argo-rollouts, namespace: NAMESPACE}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: argo-rollouts, labels: LABELS, ownerReferences: OWNER},
 spec: {selector: {matchLabels: {app.kubernetes.io/name: argo-rollouts, team: a}}, template: {metadata: {labels: {app.kubernetes.io/name: argo-rollouts, team: a}},
  spec: {serviceAccountName: argo-rollouts, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
   containers: [{name: argo-rollouts, image: "registry.example.com/argoproj/argo-rollouts:v1.9.1", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}}}
`

func TestTakingOverFromArgoRolloutsOperator(t *testing.T) {
	s, home := newSpace(t), newSpace(t)
	const spec = "{additionalMetadata: {labels: {team: %s}, annotations: {" + sandbox.FailAnnotation + ": %s}}}"
	manager := s.put("main", fmt.Sprintf(spec, "a", sandbox.FailImagePull))
	s.apply(strings.NewReplacer(
		"LABELS", "{app.kubernetes.io/name: argo-rollouts, app.kubernetes.io/part-of: argo-rollouts, app.kubernetes.io/component: argo-rollouts, team: a}",
		"OWNER", fmt.Sprintf("[{apiVersion: argoproj.io/v1alpha1, kind: RolloutManager, name: main, uid: %q, controller: true}]", manager.GetUID()),
		"NAMESPACE", s.namespace,
	).Replace(upstreamObjects))
	leases := s.Client.CoordinationV1().Leases(newSpace(t).namespace)
	_, err := leases.Create(t.Context(), &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: "rolloutsmanager.argoproj.io"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("upstream"), LeaseDurationSeconds: new(int32(600)), RenewTime: new(metav1.NowMicro())},
	}, metav1.CreateOptions{})
	s.must(err)
	s.eventually("Argo Rollouts' pod", func(context.Context) error { return sandboxtest.Expect(len(s.readyPods()) == 1, "it is not ready") })
	stopWatching := s.keepsAPod()
	defer stopWatching()
	before := s.deployment()

	home.installOperator()
	home.startOperator("CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES=other, " + s.namespace)
	s.await("main", "", "Waiting/ArgoRolloutsOperatorRunning")
	for _, write := range home.writes() {
		if !strings.Contains(write, "/status") {
			t.Errorf("while waiting: %s", write)
		}
	}
	// Upstream does not release its Lease. This renewal is its last.
	_, err = leases.Patch(t.Context(), "rolloutsmanager.argoproj.io", types.MergePatchType, []byte(`{"spec": {"leaseDurationSeconds": 1}}`), metav1.PatchOptions{})
	s.must(err)

	// Our pod cannot start, so theirs must keep its rights.
	s.await("main", v1alpha1.ManagerPending, "Reconciled/Success")
	s.awaitRight(name, true, "create", "policy", "poddisruptionbudgets")
	s.awaitRight(name, true, "list", "", "secrets")

	s.settle(fmt.Sprintf(spec, "a", sandbox.FailNone))
	s.awaitRight(name, false, "list", "", "secrets")
	s.awaitObjects(false, "ClusterRole/argo-rollouts-handover", "ClusterRoleBinding/argo-rollouts-handover")
	s.awaitRight(name, true, "create", "policy", "poddisruptionbudgets")
	if after := s.deployment(); after.UID != before.UID || after.Spec.Template.Spec.Containers[0].Image != image {
		t.Errorf("the Deployment was not updated in place: %+v", after)
	}
	secret, err := s.Client.CoreV1().Secrets(s.namespace).Get(t.Context(), "argo-rollouts-notification-secret", metav1.GetOptions{})
	if s.must(err); string(secret.Data["token"]) != "kept" {
		t.Errorf("the Secret has %q", secret.Data)
	}

	// The old selector cannot match this label.
	s.settle(fmt.Sprintf(spec, "b", sandbox.FailNone))
	s.eventually("the old pod to go", func(context.Context) error {
		pods := s.readyPods()
		return sandboxtest.Expect(len(pods) == 1 && pods[0].Labels["team"] == "b", "%d are ready", len(pods))
	})

	stopWatching()
	s.must(leases.Delete(t.Context(), "rolloutsmanager.argoproj.io", metav1.DeleteOptions{}))
	s.remove("main")
	s.awaitObjects(false, clusterObjects...)
}
