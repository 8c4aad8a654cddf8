package install

import (
	"context"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestInstallReleaseDrainUpgradeAndUninstallOnTwoNodes(t *testing.T) {
	s := newSite(t, "node-1", "node-2")
	s.dropCRDs()
	r := s.outrigger("install", "--image", image, limit)
	contains(t, r.stdout, "Controller replicas ready: 2.")
	if r.stderr != "" {
		t.Errorf("a plain install warned: %s", r.stderr)
	}
	s.expectPods(controller, image, "node-1", "node-2")
	shop := s.newApp()

	t.Log("installing again changes nothing")
	versions := func() string {
		return s.kubectl("get", "--output=jsonpath={.items[*].metadata.generation}", "crds,deployments,pdb,rolloutmanagers")
	}
	before := versions()
	if again := s.outrigger("install", "--image", image, limit).stdout; strings.Count(again, " unchanged\n") != len(kinds) {
		t.Errorf("CRDs were sent again:\n%s", again)
	}
	if after := versions(); after != before {
		t.Errorf("the generations went from %s to %s", before, after)
	}

	t.Log("the leader's node is drained while a release moves")
	shop.pauseRelease("shop:1", "shop:2")
	drained := s.leaderNode()
	shop.promote()
	s.kubectl("drain", drained, "--delete-emptydir-data", "--timeout=50s")
	shop.completes("shop:2")
	if now := s.leaderNode(); now == drained {
		t.Errorf("the leader is still on %s", now)
	}
	s.open("node-1", "node-2")

	t.Log("an upgrade completes with no spare node, and keeps the user's settings")
	untouched := shop.pauseRelease("shop:2", "shop:3")
	s.kubectl("patch", "rolloutmanager", "outrigger", "--type=merge", `--patch={"spec":{"networkPolicy":{"enabled":false},"ha":{"replicas":2}}}`)
	spec := func() string { return s.kubectl("get", "rolloutmanager", "outrigger", "--output=jsonpath={.spec}") }
	before = spec()
	const next = sandboxtest.Repository + ":2"
	s.outrigger("install", "--image", next, limit)
	s.expectPods(controller, next, "node-1", "node-2")
	if after := spec(); after != before {
		t.Errorf("the RolloutManager went from %s to %s", before, after)
	}
	untouched("the upgrade")

	t.Log("uninstall keeps applications and settings")
	s.kubectl("patch", "secret", "argo-rollouts-notification-secret", `--patch={"stringData":{"token":"mine"}}`)
	contains(t, s.outrigger("uninstall", limit).stdout, "RolloutManager argo-rollouts/outrigger deleted", "every Rollout (1)",
		"  ConfigMap argo-rollouts/argo-rollouts-config", "  Secret argo-rollouts/argo-rollouts-notification-secret", "  Namespace argo-rollouts")
	s.expectRemoved()
	untouched("uninstall")
	if crds := s.kubectl("get", "crds", "--output=name"); strings.Count(crds, ".argoproj.io") != len(kinds) {
		t.Errorf("the CRDs left are:\n%s", crds)
	}
	s.kubectl("delete", "configmap/argo-rollouts-config", "secret/argo-rollouts-notification-secret") // Fails if either is gone.
	contains(t, s.outrigger("uninstall", limit).stdout, "Nothing to remove")
}

// leaderNode waits until a controller's pod holds the Lease.
func (s site) leaderNode() (node string) {
	s.Helper()
	sandboxtest.Eventually(s, "a leader", func(ctx context.Context) error {
		lease, err := s.cluster.Client.CoordinationV1().Leases(home).Get(ctx, "argo-rollouts-controller-lock", metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, pod := range s.pods(controller) {
			if holder := lease.Spec.HolderIdentity; holder != nil && strings.Contains(*holder, pod.Name) {
				node = pod.Spec.NodeName
				return nil
			}
		}
		return fmt.Errorf("the Lease is %s", lease.Spec.String())
	})
	return node
}

func TestDryRunAppliedOnOneNodeThenUninstalledWithTheOperatorDown(t *testing.T) {
	s := newSite(t, "node-1")
	s.kubectl("delete", "crd", "rolloutmanagers.argoproj.io")
	objects := run(t, "", "install", "--image", image, "--dry-run").stdout
	apply := func(flags ...string) error {
		cmd := s.cluster.KubectlCommand(t.Context(), append([]string{"apply", "--server-side", "--force-conflicts", "-f", "-"}, flags...)...)
		cmd.Stdin = strings.NewReader(objects)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	_ = apply() // As the header says, the first pass may not know the last object's kind.
	// The second leaves out the CRDs, only because they take seconds.
	if err := apply("--selector=app.kubernetes.io/managed-by"); err != nil {
		t.Fatal(err)
	}

	r := s.outrigger("install", "--image", image, limit)
	contains(t, r.stdout, "Controller replicas ready: 1.")
	_, fix, found := strings.Cut(r.stderr, "  kubectl ")
	if !found || !strings.Contains(r.stderr, "only one node") {
		t.Fatalf("install does not say what to do about one node: %s", r.stderr)
	}
	s.kubectl(strings.Fields(strings.ReplaceAll(fix, "'", ""))...)
	if r := s.outrigger("install", "--image", image, limit); r.stderr != "" {
		t.Errorf("install still warns: %s", r.stderr)
	}
	s.expectPods(controller, image, "node-1")

	s.kubectl("scale", "deployment", operator, "--replicas=0")
	s.expectNoPods(operator)
	contains(t, s.outrigger("uninstall", limit).stdout, "ClusterRoleBinding argo-rollouts deleted")
	s.expectRemoved()
}

func (s site) expectNoPods(name string) {
	s.Helper()
	sandboxtest.Eventually(s, "the pods of "+name+" to exit", func(ctx context.Context) error {
		list, err := s.cluster.Client.CoreV1().Pods(home).List(ctx, metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=" + name})
		if err == nil && len(list.Items) > 0 {
			err = fmt.Errorf("%d are left", len(list.Items))
		}
		return err
	})
}
