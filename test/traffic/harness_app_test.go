//go:build linux

package traffic

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const replicas = 10

// app is one Rollout with a namespace, a host name and nodes of its own. Revisions go by their image.
type app struct {
	*site
	t         *testing.T
	namespace string
	nodes     []string

	// canary is more entries of strategy.canary in YAML flow style, and spec one more line of the spec.
	canary, spec string
	dynamic      bool
	podStart     time.Duration
}

func (s *site) newApp(t *testing.T, index int) *app {
	a := &app{site: s, t: t, namespace: s.cluster.Namespace(t), podStart: time.Second}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the controller's log:\n%s", s.controller.Logged(a.namespace))
		}
	})
	for i := range nodesPerApp {
		a.nodes = append(a.nodes, fmt.Sprintf("node-%d", index*nodesPerApp+i+1))
	}
	a.kubectl(append(append([]string{"label", "node"}, a.nodes...), "pool="+a.namespace)...)
	a.apply(fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: stable}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: canary}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: edge, namespace: default}]
  hostnames: [%s]
  rules:
    - backendRefs: [{name: stable, port: 80, weight: 100}, {name: canary, port: 80, weight: 0}]
`, a.host()))
	return a
}

func (a *app) host() string { return a.namespace + ".test" }

func (a *app) kubectl(args ...string) string {
	a.t.Helper()
	return a.cluster.RunKubectl(a.t, append([]string{"--namespace", a.namespace}, args...)...)
}

func (a *app) apply(manifest string) {
	a.t.Helper()
	a.cluster.Apply(a.t, a.namespace, manifest)
}

func (a *app) release(image string) {
	a.t.Helper()
	a.apply(fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  replicas: %d
  %s
  strategy:
    canary: {stableService: stable, canaryService: canary, trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {httpRoute: web}}}, %s}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, version: %s}
      annotations: {%s: %s}
    spec:
      nodeSelector: {pool: %s}
      containers:
        - {name: app, image: %[4]s, ports: [{containerPort: 8080}]}
`, replicas, a.spec, a.canary, image, sandbox.StartAnnotation, a.podStart, a.namespace))
}

// The commands send what "kubectl argo rollouts" sends.

func (a *app) promote()     { a.t.Helper(); a.command(`{"pauseConditions":null}`) }
func (a *app) promoteFull() { a.t.Helper(); a.command(`{"promoteFull":true}`) }
func (a *app) abort()       { a.t.Helper(); a.command(`{"abort":true}`) }

func (a *app) command(status string) {
	a.t.Helper()
	a.kubectl("patch", "rollout", "web", "--subresource=status", "--type=merge", "--patch", `{"status":`+status+`}`)
}

// eventually polls more slowly than sandboxtest does: the scenarios share a few cores with the proxy.
func (a *app) eventually(what string, check func(context.Context) error) {
	a.t.Helper()
	sandboxtest.Eventually(a.t, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(400 * time.Millisecond)
		}
		return err
	})
}

func (a *app) awaitStatus(what string, done func(v1alpha1.RolloutStatus) bool) {
	a.t.Helper()
	a.eventually("the Rollout to be "+what, func(ctx context.Context) error {
		raw, err := a.cluster.Client.Discovery().RESTClient().Get().
			AbsPath("/apis", v1alpha1.GroupVersion.String(), "namespaces", a.namespace, "rollouts", "web").DoRaw(ctx)
		if err != nil {
			return err
		}
		var ro v1alpha1.Rollout
		if err := json.Unmarshal(raw, &ro); err != nil {
			return err
		}
		if ro.Status.ObservedGeneration != strconv.FormatInt(ro.Generation, 10) || !done(ro.Status) {
			return fmt.Errorf("it is %s: %s", ro.Status.Phase, ro.Status.Message)
		}
		return nil
	})
}

func (a *app) awaitHealthy() {
	a.t.Helper()
	a.awaitStatus("healthy", func(s v1alpha1.RolloutStatus) bool { return s.Phase == v1alpha1.RolloutPhaseHealthy })
}

func (a *app) awaitPause(step int32) {
	a.t.Helper()
	a.awaitStatus(fmt.Sprintf("paused at step %d", step), func(s v1alpha1.RolloutStatus) bool {
		return len(s.PauseConditions) > 0 && s.CurrentStepIndex != nil && *s.CurrentStepIndex == step
	})
}

// awaitPods waits until exactly n pods of an image are not terminating, and returns them.
func (a *app) awaitPods(image string, n int) (pods []corev1.Pod) {
	a.t.Helper()
	a.eventually(fmt.Sprintf("%d pods of %s", n, image), func(ctx context.Context) error {
		list, err := a.cluster.Client.CoreV1().Pods(a.namespace).List(ctx, metav1.ListOptions{LabelSelector: "version=" + image})
		if err != nil {
			return err
		}
		if pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }); len(pods) != n {
			return fmt.Errorf("there are %d", len(pods))
		}
		return nil
	})
	return pods
}

// awaitOnly waits until the pods of every other image have exited.
func (a *app) awaitOnly(image string) {
	a.t.Helper()
	a.eventually("all pods but those of "+image+" to exit", func(ctx context.Context) error {
		list, err := a.cluster.Client.CoreV1().Pods(a.namespace).List(ctx, metav1.ListOptions{LabelSelector: "version!=" + image})
		if err == nil && len(list.Items) > 0 {
			return fmt.Errorf("%d are left, among them %s", len(list.Items), list.Items[0].Name)
		}
		return err
	})
}
