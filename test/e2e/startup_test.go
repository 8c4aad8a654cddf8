//go:build linux

package e2e

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// The tests that affect the whole cluster are not parallel, so they run alone.

func TestOnlyKubeconfigIsNeeded(t *testing.T) {
	s := newSpace(t)
	p := startProcess(t, []string{"KUBECONFIG=" + s.cluster.Kubeconfig()})
	s.deploy(manifest{strategy: noSteps})
	p.AwaitLog(`msg=Leading lease=\S+/` + lease + ` `)
	p.AwaitLog(`msg=Applied rollout=\S+/web verb=create object=replicasets/web-\S+ why=\S`)
	p.Stop()
}

func TestMissingCRDsNameTheFix(t *testing.T) {
	s := newSpace(t)
	s.kubectl("delete", "crd", "rollouts.argoproj.io")
	t.Cleanup(func() {
		crds, err := exec.Command(sandboxtest.Binary(t), "crds").Output()
		if err != nil {
			t.Fatal(err)
		}
		install := s.cluster.KubectlCommand(context.Background(), "apply", "--server-side", "-f", "-")
		install.Stdin = strings.NewReader(string(crds))
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("install the CRDs: %v\n%s", err, output)
		}
		s.eventually("Rollouts to be served again", func(ctx context.Context) error {
			return s.cluster.KubectlCommand(ctx, "get", "rollouts").Run()
		})
	})
	s.startReplica().requireRefusal("outrigger crds | kubectl apply --server-side --force-conflicts -f -")
}

func (p *process) requireRefusal(text string) {
	p.t.Helper()
	if code := p.AwaitExit(); code != 1 || !strings.Contains(p.Log(), text) {
		p.t.Errorf("the controller exited with %d; want 1 and the words %q", code, text)
	}
}

func TestStartupErrorsNameTheFix(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	kubeconfig := "KUBECONFIG=" + s.cluster.Kubeconfig()
	startProcess(t, nil).requireRefusal("set KUBECONFIG")
	startProcess(t, []string{kubeconfig, "POD_NAMESPACE=absent"}, "--namespaced").requireRefusal("set POD_NAMESPACE")
	startProcess(t, []string{kubeconfig}, "--as="+controllerUser).requireRefusal("--namespaced")
	s.startReplica("--instance-id=not a label").requireRefusal("valid label value")
	s.startReplica("--controllers=rollouts").requireRefusal(`can only be "analysis"`)
	s.startReplica("--analysis-threads=0").requireRefusal("at least 1")
	s.startReplica("--loglevel=loud").requireRefusal("debug, info, warn or error")
	s.startReplica("--leader-elect", "perhaps").requireRefusal(`unexpected argument "perhaps"`)
}

func TestArgoRolloutsFlagsAreAccepted(t *testing.T) {
	t.Parallel()
	idle := strings.Fields(`--service-threads=5 --ingress-threads=5 --ephemeral-metadata-threads=5 --ephemeral-metadata-update-pod-retries=5
		--ingress-api-version=networking.k8s.io/v1 --nginx-ingress-classes=nginx`)
	working := strings.Fields(`--metricsport 0 --enable-pprof-address 127.0.0.1:0 --rollout-resync 900 --qps 40 --burst 80 --rollout-threads 5
		--experiment-threads 5 --analysis-threads 5 --self-service-notification-enabled
		--loglevel info --logformat text --kloglevel 0 --leader-elect true --leader-election-lease-duration 15s
		--leader-election-renew-deadline 10s --leader-election-retry-period 2s --request-timeout 20s
		--alb-ingress-classes alb --aws-verify-target-group --alb-verify-weight
		--aws-target-group-binding-api-version elbv2.k8s.aws/v1beta1 --alb-tag-key-resource-id ingress.k8s.aws/resource
		--traffic-split-api-version v1alpha2 --appmesh-crd-version v1beta2 --ambassador-api-version getambassador.io/v2
		--istio-api-version v1 --traefik-api-group traefik.io --traefik-api-version traefik.io/v1alpha1`)
	s := newSpace(t)
	p := s.startController(append(working, idle...)...)
	s.deploy(manifest{strategy: noSteps})
	p.Get("/debug/pprof/")

	for _, flag := range idle {
		name, _, _ := strings.Cut(flag, "=")
		if n := strings.Count(p.Log(), name+" has no effect"); n != 1 {
			t.Errorf("%s gave %d warnings, want 1", name, n)
		}
	}
	if n := strings.Count(p.Log(), `level=WARN msg="--`); n != len(idle) {
		t.Errorf("%d warnings about flags, want %d", n, len(idle))
	}
}

func TestRunsInProcessMoreThanOnce(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	a := s.newApp(manifest{strategy: noSteps})
	for _, image := range []string{"v1", "v2"} {
		ctx, stop := context.WithCancel(t.Context())
		result := make(chan error, 1)
		go func() {
			result <- controller.Run(ctx, s.cluster.Config(), controller.Options{
				WatchNamespace: s.namespace, Election: controller.Election{Namespace: s.namespace}, MetricsAddress: "127.0.0.1:0",
			})
		}()
		a.release(image)
		a.awaitHealthy(image)
		stop()
		if err := <-result; err != nil {
			t.Fatalf("Run: %v", err)
		}
	}
}
