//go:build linux

package sandbox_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const controllerAccess = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: controller}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: controller}]
`

const controllerPod = `
serviceAccountName: controller
containers:
- name: controller
  image: ` + sandboxtest.Repository + `:any
  args: [--namespaced, --leader-elect, "true", --instance-id=$(POD_NAMESPACE)]
  env: [{name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
  ports: [{name: healthz, containerPort: 8080}]
  readinessProbe: {httpGet: {path: /readyz, port: healthz}}
`

// newControllers makes a ReplicaSet of pods that run the real controller.
func newControllers(t *testing.T, replicas int32, edit func(*corev1.PodSpec)) app {
	t.Helper()
	a := newApp(t)
	a.PrintPodLogsOnFailure(t, a.namespace)
	a.Apply(t, a.namespace, controllerAccess)
	var spec corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(controllerPod), &spec); err != nil {
		t.Fatal(err)
	}
	edit(&spec)
	a.createReplicaSet(replicas, func(set *appsv1.ReplicaSet) { set.Spec.Template.Spec = spec })
	return a
}

func (a app) pid(pod string) int {
	a.t.Helper()
	process, err := a.PodProcess(a.namespace, pod)
	if err != nil || process.PID() == 0 {
		a.t.Fatalf("%s has no process: %v", pod, err)
	}
	return process.PID()
}

// freeze makes a pod's process deaf to probes and to SIGTERM.
func (a app) freeze(pod string) (pid int) {
	a.t.Helper()
	pid = a.pid(pod)
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		a.t.Fatal(err)
	}
	return pid
}

func (a app) awaitRestarts(pod string, want int) {
	a.t.Helper()
	a.awaitOutput(fmt.Sprint(want, " true 137"), "get", "pod", pod, "-o", "jsonpath={..restartCount} {..ready} {..lastState.terminated.exitCode}")
}

func TestProcessHasItsPodsSettingsAndIdentity(t *testing.T) {
	t.Parallel()
	a := newControllers(t, 1, func(spec *corev1.PodSpec) {
		spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "late"}}}}
	})
	a.awaitOutput("CreateContainerConfigError", "get", "pods")
	a.kubectl("create", "secret", "generic", "late", "--from-literal=COLOUR=green")
	pod := a.await(census.Counts{Live: 1, Ready: 1})[0].Name

	words := func(file string) []string {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", a.pid(pod), file))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSuffix(string(content), "\x00"), "\x00")
	}
	if argv := words("cmdline"); !slices.Contains(argv, "--instance-id="+a.namespace) {
		t.Errorf("the arguments are %q", argv)
	}
	env := map[string]string{}
	for _, variable := range words("environ") {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	if env["COLOUR"] != "green" || len(env) != 5 {
		t.Errorf("want the pod's two variables and the sandbox's three, got %v", env)
	}

	config, err := clientcmd.BuildConfigFromFlags("", env["KUBECONFIG"])
	if err != nil {
		t.Fatal(err)
	}
	review, err := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	user := review.Status.UserInfo
	if user.Username != "system:serviceaccount:"+a.namespace+":controller" || !slices.Contains(user.Extra["authentication.kubernetes.io/pod-name"], pod) {
		t.Errorf("the process is %+v, want its ServiceAccount bound to %s", user, pod)
	}

	response, err := http.Get("http://" + a.PodAddress(t, a.namespace, pod, 8090) + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if log := a.PodLog(t, a.namespace, pod); response.StatusCode != http.StatusOK || strings.Count(log, "msg=Listening address=127.") != 2 {
		t.Errorf("want metrics, and both ports on loopback; got %s and the log:\n%s", response.Status, log)
	}
}

func TestProcessWithoutRightsIsNeverReady(t *testing.T) {
	t.Parallel()
	a := newControllers(t, 1, func(spec *corev1.PodSpec) { spec.ServiceAccountName = "" })
	pod := a.await(census.Counts{Live: 1})[0].Name
	a.awaitOutput("CrashLoopBackOff", "get", "pod", pod)
	if log := a.PodLog(t, a.namespace, pod); !strings.Contains(log, "Error:") {
		t.Errorf("the log has no error:\n%s", log)
	}
	if err := a.census.Sync(t.Context()); err != nil || a.census.Snapshot().Ready != 0 {
		t.Errorf("the pod is ready, or the census failed: %v", err)
	}
}

func TestProcessIsRestartedAfterAnExitOrAFailedProbe(t *testing.T) {
	t.Parallel()
	a := newControllers(t, 1, func(spec *corev1.PodSpec) {
		alive := spec.Containers[0].ReadinessProbe.ProbeHandler
		spec.Containers[0].StartupProbe = &corev1.Probe{ProbeHandler: alive}
		spec.Containers[0].LivenessProbe = &corev1.Probe{ProbeHandler: alive, PeriodSeconds: 1, TimeoutSeconds: 2, FailureThreshold: 1}
		spec.TerminationGracePeriodSeconds = new(int64(1))
	})
	pod := a.await(census.Counts{Live: 1, Ready: 1})[0].Name
	a.KillPod(t, a.namespace, pod)
	a.awaitRestarts(pod, 1)
	a.freeze(pod)
	a.awaitRestarts(pod, 2)
	a.awaitOutput("the liveness probe failed", "get", "events")
}

func TestPodOutlastsItsProcess(t *testing.T) {
	t.Parallel()
	a := newControllers(t, 1, func(spec *corev1.PodSpec) { spec.Containers[0].ReadinessProbe.FailureThreshold = 1 })
	pod := a.await(census.Counts{Live: 1, Ready: 1})[0].Name
	pid := a.freeze(pod)
	a.await(census.Counts{Live: 1})

	deleted := time.Now()
	a.kubectl("delete", "pod", pod, "--grace-period=2")
	if took := time.Since(deleted); took < 2*time.Second || syscall.Kill(pid, 0) == nil {
		t.Errorf("the pod went after %s: before its grace period of 2s, or before its process", took)
	}
}

// Not parallel: a drain would evict the pods of other tests.
func TestDrainStopsAProcessCleanly(t *testing.T) {
	a := newControllers(t, 2, func(*corev1.PodSpec) {})
	victim := a.await(census.Counts{Live: 2, Ready: 2})[0]
	// The finalizer keeps the pod's last status to be read.
	a.kubectl("patch", "pod", victim.Name, "--patch", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	drain := a.KubectlCommand(t.Context(), "drain", victim.Node, "--timeout=1m")
	if err := drain.Start(); err != nil {
		t.Fatal(err)
	}
	defer a.kubectl("uncordon", victim.Node)
	a.awaitOutput("Succeeded 0", "get", "pod", victim.Name, "-o", "jsonpath={.status.phase} {..state.terminated.exitCode}")
	a.kubectl("patch", "pod", victim.Name, "--patch", `{"metadata": {"finalizers": null}}`)
	if err := drain.Wait(); err != nil {
		t.Fatalf("kubectl drain: %v", err)
	}
	sandboxtest.Eventually(t, "two ready pods on other nodes", func(context.Context) error {
		now := a.census.Snapshot()
		if now.Ready != 2 || slices.ContainsFunc(now.Pods, func(pod census.Pod) bool { return pod.Node == victim.Node }) {
			return fmt.Errorf("the pods are %+v", now.Pods)
		}
		return nil
	})
}
