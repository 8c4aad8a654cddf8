// Package install tests whole installs: the binary, then the operator and the controller as real processes
// under their shipped RBAC. An install is cluster-wide, so the tests take turns on one cluster.
package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const (
	home       = "argo-rollouts"
	image      = sandboxtest.Repository + ":1"
	operator   = "outrigger-operator"
	controller = "argo-rollouts"
	// limit makes a failing command explain itself.
	limit = "--timeout=50s"
)

// The odd nodes are amd64, and the even ones arm64.
var (
	shared   = sandboxtest.Shared{Options: sandbox.Options{Nodes: 4, Image: sandboxtest.Repository}}
	allNodes = []string{"node-1", "node-2", "node-3", "node-4"}
	olmKinds sync.Once
)

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

type site struct {
	*testing.T
	cluster *sandboxtest.Cluster
}

// newSite returns the cluster with only these nodes open, and uninstalls at the end of the test.
func newSite(t *testing.T, nodes ...string) site {
	s := site{t, shared.Cluster(t)}
	// Early, because the garbage collector looks for new kinds only twice a minute.
	olmKinds.Do(func() {
		s.cluster.Apply(t, "", looseCRD("operators.coreos.com", "Subscription")+looseCRD("operators.coreos.com", "ClusterServiceVersion"))
	})
	s.open(nodes...)
	t.Cleanup(func() { s.outrigger("uninstall", limit) })
	// An earlier test's controller lost its rights before it could release them.
	s.kubectl("delete", "leases", "--all")
	s.cluster.PrintPodLogsOnFailure(t, home)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.kubectl("get", "pods,deployments,leases", "--output=wide"), s.kubectl("get", "rolloutmanagers,rollouts", "--all-namespaces", "--output=jsonpath={.items[*].status}"))
		}
	})
	return s
}

func (s site) open(nodes ...string) {
	s.Helper()
	for _, node := range allNodes {
		patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, !slices.Contains(nodes, node))
		if _, err := s.cluster.Client.CoreV1().Nodes().Patch(s.Context(), node, "application/merge-patch+json", patch, metav1.PatchOptions{}); err != nil {
			s.Fatal(err)
		}
	}
}

func (s site) kubectl(args ...string) string {
	s.Helper()
	return s.cluster.RunKubectl(s, append([]string{"--namespace", home}, args...)...)
}

type result struct {
	stdout, stderr string
	failed         bool
}

// run runs the binary, with no cluster unless the arguments name one.
func run(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	cmd := exec.Command(sandboxtest.Binary(t), args...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + os.DevNull}, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), !cmd.ProcessState.Success()}
}

func (s site) outrigger(args ...string) result {
	s.Helper()
	began := time.Now()
	r := run(s.T, "", append(args, "--kubeconfig", s.cluster.Kubeconfig())...)
	s.Logf("outrigger %s took %s", args, time.Since(began).Round(time.Millisecond))
	if r.failed {
		s.Fatalf("outrigger %s:\n%s%s", args, r.stdout, r.stderr)
	}
	return r
}

// refused expects a command to fail for the reason given, and returns what it reported as done.
func (s site) refused(reason string, args ...string) string {
	s.Helper()
	r := run(s.T, "", append(args, "--kubeconfig", s.cluster.Kubeconfig())...)
	if !r.failed || !strings.Contains(r.stderr, reason) {
		s.Fatalf("outrigger %s should fail with %q, but printed:\n%s%s", args, reason, r.stdout, r.stderr)
	}
	return r.stdout
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// pods returns those of the operator or the controller that are not terminating.
func (s site) pods(name string) []corev1.Pod {
	s.Helper()
	list, err := s.cluster.Client.CoreV1().Pods(home).List(s.Context(), metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=" + name})
	if err != nil {
		s.Fatal(err)
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// expectPods checks at once, because install has promised that the pods are ready.
func (s site) expectPods(name, image string, nodes ...string) {
	s.Helper()
	var got []string
	for _, pod := range s.pods(name) {
		ready := len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready
		if has := pod.Spec.Containers[0].Image; has != image || !ready {
			s.Errorf("pod %s has the image %s and ready=%t, want %s and ready", pod.Name, has, ready, image)
		}
		got = append(got, pod.Spec.NodeName)
	}
	if slices.Sort(got); !slices.Equal(got, nodes) {
		s.Fatalf("the pods of %s are on %v, want %v", name, got, nodes)
	}
}

// expectRemoved waits until nothing of an install is left but what uninstall keeps.
func (s site) expectRemoved() {
	s.Helper()
	sandboxtest.Eventually(s, "the install to be gone", func(context.Context) error {
		names := s.kubectl("get", "--output=name",
			"rolloutmanagers,deployments,pods,serviceaccounts,services,networkpolicies,pdb,roles,rolebindings,clusterroles,clusterrolebindings")
		left := slices.DeleteFunc(strings.Fields(names), func(name string) bool {
			return !strings.Contains(name, "argo-rollouts") && !strings.Contains(name, "outrigger")
		})
		if len(left) > 0 {
			return fmt.Errorf("left: %v", left)
		}
		return nil
	})
}

// dropCRDs leaves a cluster that has never seen either product.
func (s site) dropCRDs() {
	s.Helper()
	args := []string{"delete", "crd"}
	for _, kind := range kinds {
		args = append(args, strings.ToLower(kind)+"s.argoproj.io")
	}
	s.kubectl(args...)
}

var kinds = []string{"Rollout", "AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate", "Experiment", "RolloutManager"}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
