//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// BenchmarkWithdrawal times a paused canary's two pods failing together: from the request that makes the
// first one unready until the HTTPRoute has weight 0. The time to apply that is the router's, and is not counted.
func BenchmarkWithdrawal(b *testing.B) {
	cluster := shared.Cluster(b)
	namespace := cluster.Namespace(b)
	h := pauseRoutedCanary(b, cluster, namespace)
	podClient := cluster.Client.CoreV1().Pods(namespace)
	list, err := podClient.List(b.Context(), metav1.ListOptions{})
	if err != nil {
		b.Fatal(err)
	}
	setFailure := func(failure sandbox.Failure) {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, sandbox.FailAnnotation, failure)
		for _, pod := range list.Items {
			if pod.Spec.Containers[0].Image != "v2" {
				continue
			}
			if _, err := podClient.Patch(b.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				b.Fatal(err)
			}
		}
	}

	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		setFailure(sandbox.FailUnready)
		h.awaitShares(map[string]int{"v1": 100})
		withdrawn := h.first("no canary traffic", func(m moment) bool { return m.seen.After(began) && m.weights["canary"] == 0 })
		took = append(took, withdrawn.seen.Sub(began))
		setFailure(sandbox.FailNone)
		h.awaitShares(map[string]int{"v1": 80, "v2": 20})
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op") // It would count the recovery and the polling too.
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)-1].Seconds()*1000, "worst-ms")
}

// pauseRoutedCanary does without the tests' harness, which reports to a testing.T.
func pauseRoutedCanary(b *testing.B, cluster *sandboxtest.Cluster, namespace string) *history {
	cluster.InstallGatewayAPI(b)
	sandboxtest.StartController(b, "the controller", []string{"KUBECONFIG=" + cluster.Kubeconfig(), "POD_NAMESPACE=" + namespace}, "--namespaced")

	for _, name := range []string{"stable", "canary"} {
		cluster.Apply(b, namespace, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: web}, ports: [{port: 80}]}}`, name))
	}
	cluster.Apply(b, namespace, weightedRoute)
	m := manifest{name: "web", replicas: 10, strategy: routedCanary(`steps: [{setWeight: 20}, {pause: {}}]`)}
	for _, stage := range []struct{ image, phase string }{{"v1", "Healthy"}, {"v2", "Paused"}} {
		cluster.Apply(b, namespace, m.yaml(stage.image))
		cluster.RunKubectl(b, "wait", "--namespace", namespace, "rollout/web", "--for=jsonpath={.status.phase}="+stage.phase)
	}
	return recordHistory(b, cluster, namespace)
}
