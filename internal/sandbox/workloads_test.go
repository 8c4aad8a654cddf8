//go:build linux

package sandbox_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// app is a namespace on the shared cluster, with a census of its pods.
type app struct {
	*sandboxtest.Cluster
	t         *testing.T
	namespace string
	census    *census.Census
}

func newApp(t *testing.T) app {
	t.Helper()
	a := app{Cluster: shared.Cluster(t), t: t}
	a.namespace = a.Namespace(t)
	var err error
	if a.census, err = census.Watch(t.Context(), a.Client, a.namespace, "app=web"); err != nil {
		t.Fatal(err)
	}
	return a
}

func (a app) createReplicaSet(replicas int32, edit func(*appsv1.ReplicaSet)) {
	a.t.Helper()
	labels := map[string]string{"app": "web"}
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: map[string]string{}},
				Spec: corev1.PodSpec{
					InitContainers: []corev1.Container{{Name: "migrate", Image: "web"}},
					Containers:     []corev1.Container{{Name: "web", Image: "web"}},
				},
			},
		},
	}
	if edit != nil {
		edit(set)
	}
	if _, err := a.Client.AppsV1().ReplicaSets(a.namespace).Create(a.t.Context(), set, metav1.CreateOptions{}); err != nil {
		a.t.Fatal(err)
	}
}

func (a app) await(want census.Counts) []census.Pod {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.t.Context(), sandboxtest.Timeout)
	defer cancel()
	snapshot, err := a.census.WaitFor(ctx, func(s census.Snapshot) bool { return s.Counts == want })
	if err != nil {
		a.t.Fatalf("waiting for %+v: %v", want, err)
	}
	return snapshot.Pods
}

func (a app) kubectl(args ...string) string {
	a.t.Helper()
	return a.RunKubectl(a.t, append([]string{"--namespace", a.namespace}, args...)...)
}

func (a app) awaitOutput(want string, args ...string) {
	a.t.Helper()
	sandboxtest.Eventually(a.t, fmt.Sprintf("kubectl %s to print %q", args, want), func(context.Context) error {
		if output := a.kubectl(args...); !strings.Contains(output, want) {
			return fmt.Errorf("it printed:\n%s", output)
		}
		return nil
	})
}

func TestNodesCoverZonesAndArchitectures(t *testing.T) {
	a := newApp(t)
	a.createReplicaSet(3, func(set *appsv1.ReplicaSet) {
		set.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelArchStable: "arm64"}
		set.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: set.Spec.Selector, TopologyKey: corev1.LabelTopologyZone}},
		}}
	})
	nodes := sets.New[string]()
	for _, pod := range a.await(census.Counts{Live: 3, Ready: 3}) {
		nodes.Insert(pod.Node)
	}
	if !nodes.Equal(sets.New("node-2", "node-4", "node-6")) {
		t.Errorf("the pods run on %v, want the arm64 node of each zone", sets.List(nodes))
	}
	if addresses := a.kubectl("get", "pods", "-o", "jsonpath={..status.podIP}"); sets.New(strings.Fields(addresses)...).Len() != 3 {
		t.Errorf("want three different addresses, got %q", addresses)
	}
}

func TestStartStopAndMinReadySeconds(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	created := time.Now()
	a.createReplicaSet(1, func(set *appsv1.ReplicaSet) {
		set.Spec.MinReadySeconds = 2
		set.Spec.Template.Annotations[sandbox.StartAnnotation] = "2s"
		set.Spec.Template.Annotations[sandbox.StopAnnotation] = "1s"
	})
	sandboxtest.Eventually(t, "the pod to be available", func(ctx context.Context) error {
		set, err := a.Client.AppsV1().ReplicaSets(a.namespace).Get(ctx, "web", metav1.GetOptions{})
		if err == nil && set.Status.AvailableReplicas != 1 {
			return fmt.Errorf("the status is %+v", set.Status)
		}
		return err
	})
	// Timestamps are rounded down to seconds, which can take up to one off the sum.
	if took := time.Since(created); took < 3*time.Second {
		t.Errorf("available after %s, despite 2s to start and 2s of minReadySeconds", took)
	}

	deleted := time.Now()
	if err := a.Client.AppsV1().ReplicaSets(a.namespace).Delete(t.Context(), "web", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	a.await(census.Counts{})
	if took := time.Since(deleted); took < time.Second {
		t.Errorf("gone after %s, despite 1s to stop", took)
	}
}

func TestAnnotationsActOnARunningPod(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	a.createReplicaSet(1, nil)
	pod := "pod/" + a.await(census.Counts{Live: 1, Ready: 1})[0].Name
	annotate := func(key, value string) { a.kubectl("annotate", "--overwrite", pod, key+"="+value) }

	for value, shown := range map[sandbox.Failure]string{
		sandbox.FailCrash:     "CrashLoopBackOff",
		sandbox.FailImagePull: "ImagePullBackOff",
		sandbox.FailUnready:   "Running",
		"explode":             "InvalidSandboxAnnotation",
	} {
		annotate(sandbox.FailAnnotation, string(value))
		a.await(census.Counts{Live: 1})
		a.awaitOutput(shown, "get", pod)
		annotate(sandbox.FailAnnotation, string(sandbox.FailNone))
		a.await(census.Counts{Live: 1, Ready: 1})
	}
	a.awaitOutput(`"explode" is not a failure`, "get", "events")

	annotate(sandbox.StopAnnotation, "1h")
	a.kubectl("delete", pod, "--wait=false", "--grace-period=3600")
	a.await(census.Counts{Live: 1, Ready: 1, Terminating: 1})
	annotate(sandbox.StopAnnotation, "0s")
	a.await(census.Counts{Live: 1, Ready: 1})
}

// Not parallel: a drain would evict the pods of other tests.
func TestDrainKeepsToADisruptionBudget(t *testing.T) {
	a := newApp(t)
	a.createReplicaSet(2, nil)
	victim := a.await(census.Counts{Live: 2, Ready: 2})[0]
	a.kubectl("create", "poddisruptionbudget", "web", "--selector=app=web", "--min-available=2")
	a.awaitOutput("2 0", "get", "pdb/web", "-o", "jsonpath={.status.currentHealthy} {.status.disruptionsAllowed}")

	err := a.Client.PolicyV1().Evictions(a.namespace).Evict(t.Context(), &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: victim.Name}})
	if !apierrors.IsTooManyRequests(err) {
		t.Fatalf("got %v, want the eviction refused", err)
	}

	a.kubectl("patch", "pdb/web", "--type=merge", "--patch", `{"spec":{"minAvailable":1}}`)
	a.awaitOutput("1", "get", "pdb/web", "-o", "jsonpath={.status.disruptionsAllowed}")
	a.census.Reset()
	a.kubectl("drain", victim.Node)
	defer a.kubectl("uncordon", victim.Node)
	if err := a.census.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, pod := range a.await(census.Counts{Live: 2, Ready: 2}) {
		if pod.Node == victim.Node {
			t.Errorf("%s is on the drained node", pod.Name)
		}
	}
	if lowest := a.census.Snapshot().LowestReady; lowest != 1 {
		t.Errorf("the lowest ready count was %d, want 1", lowest)
	}
}

func TestDeletingARolloutCollectsItsPods(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	a.Apply(t, a.namespace, `{"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"}, "spec": {"replicas": 2}}`)
	uid := types.UID(a.kubectl("get", "rollout/web", "-o", "jsonpath={.metadata.uid}"))
	a.createReplicaSet(2, func(set *appsv1.ReplicaSet) {
		set.OwnerReferences = []metav1.OwnerReference{{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Name: "web", UID: uid}}
	})
	a.await(census.Counts{Live: 2, Ready: 2})
	a.kubectl("delete", "rollout/web")
	a.await(census.Counts{})
}

func TestDeletingANamespaceFinishes(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	a.createReplicaSet(1, nil)
	a.kubectl("create", "job", "finalized", "--image=web")
	a.await(census.Counts{Live: 1, Ready: 1})
	a.kubectl("delete", "namespace", a.namespace)
	if _, err := a.Client.CoreV1().Namespaces().Get(t.Context(), a.namespace, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want the namespace gone", err)
	}
}
