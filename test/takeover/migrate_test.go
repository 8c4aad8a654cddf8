//go:build linux

package takeover

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/migrate"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// unknownScheme stands for a hash that neither formula gives.
func unknownScheme(h identity.Hashes) string { return "x" + h.Current }

func TestMigrateFindsWhatIsUnsafe(t *testing.T) {
	s := sharedSpace(t)
	for name, at := range map[string]leftover{"new-template": atRest, "invalid": atRest, "orphaned": atRest,
		"new-steps": atPause, "no-stable": atPause, "abort-lost": atAbort, "undone": atPause, "short": {stable: 3}} {
		s.plant(canary(name), from19, at)
	}
	s.plant(canary("rehashed"), unknownScheme, atRest)
	s.create(canary("unseen-so-far"), canary("elsewhere"))
	s.setInstance("elsewhere", "other")
	s.patch("rehashed", `{"spec":{"revisionHistoryLimit":5}}`)
	for _, name := range []string{"new-template", "abort-lost", "orphaned"} {
		s.edit(name, func(spec *v1alpha1.RolloutSpec) { spec.Template = template(name, "app:3") })
	}
	s.edit("undone", func(spec *v1alpha1.RolloutSpec) { spec.Template = template("undone", "app:1") })
	s.edit("new-steps", func(spec *v1alpha1.RolloutSpec) { spec.Strategy.Canary.Steps[0].SetWeight = new(int32(75)) })
	s.patch("invalid", `{"spec":{"strategy":{"canary":{"stableService":"missing"}}}}`)
	s.command("no-stable", `{"stableRS":"gone"}`)
	orphan := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: "orphaned-" + s.get("orphaned").Status.StableRS}}
	s.must(s.client.Patch(t.Context(), orphan, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"ownerReferences":null}}`))))

	stored := func() string {
		return s.cluster.RunKubectl(t, "get", "--namespace", s.namespace, "rollouts,replicasets", "-o", "jsonpath={.items[*].metadata.resourceVersion}")
	}
	before := stored()
	wantEqual(t, "the verdicts", map[string]string{
		"new-template": "unsafe NewReplicaSet", "orphaned": "unsafe NewReplicaSet", "abort-lost": "unsafe NewReplicaSet AbortLost",
		"invalid": "unsafe InvalidSpec", "undone": "unsafe OtherReplicaSet PauseLost",
		"new-steps": "unsafe StepLost PauseLost", "no-stable": "unsafe StableMissing PauseLost",
		"short": "differs", "rehashed": "untouched", "unseen-so-far": "continues",
	}, verdicts(s.migrate(), migrate.Unsafe))
	s.wantText(s.outrigger("migrate"), 1, "new-steps Paused at step 1/4 unsafe", "from 3 to 4", "their instance id is another: 1", "not safe to migrate")
	s.wantText(s.outrigger("migrate", "--instance-id=other"), 0, "elsewhere New continues", "Safe to move to Outrigger.")
	wantEqual(t, "the objects' versions", before, stored())
}

func TestMigrateSaysWhatItMayNotSee(t *testing.T) {
	s := sharedSpace(t)
	s.plant(canary("plain"), from19, atRest)
	s.cluster.RunKubectl(t, "--namespace", s.namespace, "create", "role", "reader", "--verb=get,list", "--resource=rollouts,replicasets,services,poddisruptionbudgets")
	s.cluster.RunKubectl(t, "--namespace", s.namespace, "create", "rolebinding", "reader", "--role=reader", "--user=reader")
	sandboxtest.Eventually(t, "the role to apply", func(context.Context) error {
		r := s.outrigger("migrate", "--as=reader")
		return sandboxtest.Expect(r.code == 0, "%s%s", r.out, r.errOut)
	})
	s.wantText(s.outrigger("migrate", "--as=reader"), 0,
		"could not see the Leases of any namespace", "could not see the pods of any namespace", "could not see the CRDs", "as far as could be seen")
	s.wantText(s.outrigger("migrate", "--as=reader", "--namespace="), 1, "keep to one namespace with --namespace")

	s.plant(s.routed("routed"), from19, leftover{stable: 4, canary: 1, step: manualPause})
	s.plant(canary("rehashed"), unknownScheme, atRest)
	s.patch("rehashed", `{"spec":{"revisionHistoryLimit":5}}`)
	wantEqual(t, "the verdicts", map[string]string{"plain": "untouched", "routed": "unknown Forbidden", "rehashed": "unknown Forbidden"},
		verdicts(s.migrate("--as=reader"), migrate.Unseen))
}

// holdLease stands for a running Argo Rollouts. The id must be the test's own, or every controller would wait for it.
func (s *space) holdLease(id, holder string) {
	s.t.Helper()
	s.create(&coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: shard.LeaseName(id)},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: new(metav1.NewMicroTime(time.Now())), LeaseDurationSeconds: new(int32(3600))},
	})
}

func TestMigrateFindsOtherControllers(t *testing.T) {
	s, home := sharedSpace(t), newSpace(t, shared.Cluster(t))
	for id, container := range map[string]corev1.Container{
		"elected":   {Image: "example.com/argo-rollouts:v1.10.0", Args: []string{"--instance-id", "elected"}},
		"unelected": {Image: "example.com/argo-rollouts:v1.10.0", Args: []string{"--instance-id=unelected", "--leader-elect=false"}},
		"leaseless": {Image: "example.com/own-build", Command: []string{"sh", "-c", "exec /bin/rollouts-controller --instance-id=leaseless"}},
		"old":       {Image: "example.com/argo-rollouts:v1.8.3", Args: []string{"--instance-id=old"}},
		"confined":  {Image: "example.com/argo-rollouts:v1.10.0", Args: []string{"--instance-id=confined", "--namespaced", "--leader-elect=false"}},
		"dashboard": {Image: "example.com/kubectl-argo-rollouts:v1.10.0", Args: []string{"--instance-id=dashboard"}},
	} {
		pod := template(id, "")
		pod.Spec.Containers[0] = container
		pod.Spec.Containers[0].Name = "app"
		home.create(&appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Name: id},
			Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: pod.Labels}, Template: pod},
		})
		home.awaitPods(id, 1)
	}
	home.holdLease("elected", "elected-0_1")

	deployment := "unsafe Deployment " + home.namespace + "/"
	s.wantText(s.outrigger("migrate", "--instance-id=elected"), 0, "Argo Rollouts (elected-0_1) holds the Lease "+home.namespace+"/argo-rollouts-controller-lock-elected; Outrigger waits")
	s.wantText(s.outrigger("migrate", "--instance-id=unelected"), 1, deployment+"unelected runs Argo Rollouts with --leader-elect=false")
	s.wantText(s.outrigger("migrate", "--instance-id=leaseless"), 1, deployment+"leaseless runs Argo Rollouts, but nobody holds the Lease")
	s.wantText(s.outrigger("migrate", "--instance-id=old"), 1, deployment+"old has the instance id old but, like all releases up to v1.9")
	s.wantText(s.outrigger("migrate", "--instance-id=confined"), 0)
	home.wantText(home.outrigger("migrate", "--instance-id=confined"), 1, deployment+"confined")
	s.wantText(s.outrigger("migrate", "--instance-id=dashboard"), 0)
	s.wantText(s.outrigger("migrate"), 0, "Outrigger would wait for it, though it manages other Rollouts")
	s.wantText(s.outrigger("migrate", "--instance-id=gone", "--back", "--to=v1.9"), 0, "v1.9 leaves the instance id out of its Lease's name")
}

func TestMigrateFindsOlderCRDs(t *testing.T) {
	s := sharedSpace(t)
	// No other test stores an Experiment.
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "experiments.argoproj.io"}}
	s.must(s.client.Get(t.Context(), client.ObjectKeyFromObject(crd), crd))
	delete(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties, "dryRun")
	s.must(s.client.Update(t.Context(), crd))
	s.wantText(s.outrigger("migrate"), 0, "the CRD experiments.argoproj.io would drop spec.dryRun fix: outrigger crds |")
}

func TestMigrateBack(t *testing.T) {
	s := sharedSpace(t)
	s.plant(s.withAnalysis(canary("aborted"), byWeb), from19, atAbort)
	s.plant(s.withAnalysis(canary("settled"), byWeb), from19, atRest)
	gateway := canary("gateway")
	gateway.Spec.Strategy.Canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Plugins: map[string]json.RawMessage{router.GatewayAPI: []byte(`{"httpRoute":"a"}`)}}
	s.create(gateway)
	wantEqual(t, "back to the newest", map[string]string{"aborted": "untouched", "settled": "untouched", "gateway": "differs PluginNeeded"},
		verdicts(s.migrate("--back"), migrate.Warning))

	report := s.migrate("--back", "--to=v1.8")
	// v1.8 has the other form of the template hash, which is a warning on each Rollout.
	wantEqual(t, "back to v1.8", map[string]string{"aborted": "unsafe StepHash", "settled": "differs", "gateway": "differs"}, verdicts(report, migrate.Unsafe))
	findings := report.Rollouts[0].Findings
	fix := exec.CommandContext(t.Context(), "sh", "-c", findings[slices.IndexFunc(findings, func(f migrate.Finding) bool { return f.Reason == "StepHash" })].Fix)
	fix.Env = []string{"KUBECONFIG=" + s.cluster.Kubeconfig(), "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(s.cluster.Kubectl()) + ":" + os.Getenv("PATH")}
	if output, err := fix.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", fix, err, output)
	}
	// The fix has to last while Outrigger is still running.
	s.startOutrigger("--namespaced")
	s.prod("aborted")
	s.wantText(s.outrigger("migrate", "--back", "--to=1.8.3"), 0, "aborted Aborted differs", "Safe to return to Argo Rollouts v1.8.")
}

func TestBadCommandLines(t *testing.T) {
	s := sharedSpace(t)
	for line, want := range map[string]string{
		"migrate --to=v1.8":          "--to needs --back",
		"migrate --back --to=latest": "not a release of Argo Rollouts",
		"migrate -o yaml":            "must be text or json",
		"migrate --instance-id=a/b":  "must be a valid label value",
		"shards":                     "there is no Lease argo-rollouts-controller-lock in namespace",
		"shards --as=nobody":         "forbidden",
	} {
		s.wantText(s.outrigger(strings.Fields(line)...), 1, want)
	}
}
