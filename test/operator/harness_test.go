//go:build linux

// Package operator runs "outrigger operator" as a process, under its shipped RBAC, against a real control
// plane. The controller's pods are simulated. An operator sees the whole cluster, so the tests take turns.
package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const (
	image = "registry.example.com/simulated:1"
	name  = "argo-rollouts"
)

var (
	shared   = sandboxtest.Shared{Options: sandbox.Options{Audit: true}}
	managers = v1alpha1.GroupVersion.WithResource("rolloutmanagers")
)

func TestMain(m *testing.M) {
	sandboxtest.Parallel(10)
	os.Exit(shared.Run(m))
}

// space is a namespace of the shared cluster.
type space struct {
	*sandboxtest.Cluster
	t         *testing.T
	objects   dynamic.Interface
	namespace string
}

func newSpace(t *testing.T) *space {
	t.Helper()
	cluster := shared.Cluster(t)
	s := &space{Cluster: cluster, t: t, objects: dynamic.NewForConfigOrDie(cluster.Config()), namespace: cluster.Namespace(t)}
	_, err := s.Client.CoreV1().Namespaces().Patch(t.Context(), s.namespace, types.MergePatchType,
		[]byte(`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`), metav1.PatchOptions{})
	s.must(err)
	// The next test's operator would see what a slow namespace deletion leaves.
	t.Cleanup(func() {
		s.must(s.objects.Resource(managers).Namespace(s.namespace).DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
		s.must(s.Client.AppsV1().Deployments(s.namespace).DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})
	return s
}

func (s *space) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *space) eventually(what string, check func(context.Context) error) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, what, check)
}

func (s *space) apply(manifest string) {
	s.t.Helper()
	s.Apply(s.t, s.namespace, manifest)
}

// installOperator applies all of the operator's objects but its Deployment.
func (s *space) installOperator() {
	s.t.Helper()
	var manifest []string
	for _, object := range install.Operator(install.OperatorOptions{Namespace: s.namespace, Image: image}) {
		if _, workload := object.(*appsv1.Deployment); !workload {
			text, err := json.Marshal(object)
			s.must(err)
			manifest = append(manifest, string(text))
		}
	}
	s.apply(strings.Join(manifest, "\n"))
	s.awaitRight(install.OperatorName, true, "list", "argoproj.io", "rolloutmanagers")
}

func (s *space) user(account string) string {
	return "system:serviceaccount:" + s.namespace + ":" + account
}

func (s *space) awaitRight(account string, want bool, verb, group, resource string) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s's right to %s %s to be %t", account, verb, resource, want), func(ctx context.Context) error {
		review, err := s.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: s.user(account), ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.namespace, Verb: verb, Group: group, Resource: resource},
		}}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(review.Status.Allowed == want, "it is not")
	})
}

func (s *space) startOperator(env ...string) *sandboxtest.Process {
	s.t.Helper()
	token, err := s.Client.CoreV1().ServiceAccounts(s.namespace).CreateToken(s.t.Context(), install.OperatorName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	s.must(err)
	kubeconfig, config := filepath.Join(s.t.TempDir(), "kubeconfig"), s.Config()
	config.BearerToken = token.Status.Token
	s.must(sandbox.WriteKubeconfig(kubeconfig, config))

	cmd := exec.Command(sandboxtest.Binary(s.t), "operator", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0")
	cmd.Env = append([]string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + s.namespace, install.ImageVariable + "=" + image}, env...)
	p := sandboxtest.StartProcess(s.t, "the operator", cmd)
	p.ExpectNoRefusal()
	s.t.Cleanup(func() {
		if !p.Exited() {
			p.Terminate()
		}
		if err := p.Wait(); err != nil {
			s.t.Errorf("the operator ended with %v", err)
		}
	})
	return p
}

// put creates the RolloutManager of this name, or replaces its spec.
func (s *space) put(manager, spec string) *unstructured.Unstructured {
	s.t.Helper()
	patch := fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: RolloutManager, metadata: {name: %s}, spec: %s}", manager, spec)
	client := s.objects.Resource(managers).Namespace(s.namespace)
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(patch), object))
	stored, err := client.Create(s.t.Context(), object, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		replace, _ := json.Marshal([]map[string]any{{"op": "replace", "path": "/spec", "value": object.Object["spec"]}})
		stored, err = client.Patch(s.t.Context(), manager, types.JSONPatchType, replace, metav1.PatchOptions{})
	}
	s.must(err)
	return stored
}

func (s *space) remove(manager string) {
	s.t.Helper()
	s.must(s.objects.Resource(managers).Namespace(s.namespace).Delete(s.t.Context(), manager, metav1.DeleteOptions{}))
}

// await waits for a status of the present generation that has the phase and, given as "Type/Reason", the condition.
func (s *space) await(manager string, phase v1alpha1.ManagerPhase, condition string) (status v1alpha1.RolloutManagerStatus) {
	s.t.Helper()
	kind, reason, _ := strings.Cut(condition, "/")
	s.eventually(fmt.Sprintf("RolloutManager %s to be %s with %s", manager, phase, condition), func(ctx context.Context) error {
		object, err := s.objects.Resource(managers).Namespace(s.namespace).Get(ctx, manager, metav1.GetOptions{})
		if err != nil {
			return err
		}
		var read v1alpha1.RolloutManager
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"status": object.Object["status"]}, &read); err != nil {
			return err
		}
		status = read.Status
		found := meta.FindStatusCondition(status.Conditions, kind)
		return sandboxtest.Expect(status.Phase == phase && found != nil && found.Reason == reason && found.ObservedGeneration == object.GetGeneration(), "the status is %+v", status)
	})
	return status
}

// settle puts the RolloutManager "main", and waits until it is available.
func (s *space) settle(spec string) v1alpha1.RolloutManagerStatus {
	s.t.Helper()
	s.put("main", spec)
	return s.await("main", v1alpha1.ManagerAvailable, "Reconciled/Success")
}

func (s *space) deployment() *appsv1.Deployment {
	s.t.Helper()
	deployment, err := s.Client.AppsV1().Deployments(s.namespace).Get(s.t.Context(), name, metav1.GetOptions{})
	s.must(err)
	return deployment
}

// readyPods returns those that are not being deleted.
func (s *space) readyPods() []corev1.Pod {
	s.t.Helper()
	list, err := s.Client.CoreV1().Pods(s.namespace).List(s.t.Context(), metav1.ListOptions{})
	s.must(err)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !isReady(&pod) })
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// nodes returns the node of each ready pod, sorted.
func (s *space) nodes() (nodes []string) {
	s.t.Helper()
	for _, pod := range s.readyPods() {
		nodes = append(nodes, pod.Spec.NodeName)
	}
	slices.Sort(nodes)
	return nodes
}

// keepsAPod fails the test if, from now until the returned function is called, no pod is ready.
func (s *space) keepsAPod() (stop func()) {
	s.t.Helper()
	pods, ready := s.Client.CoreV1().Pods(s.namespace), map[string]bool{}
	list, err := pods.List(s.t.Context(), metav1.ListOptions{})
	s.must(err)
	for _, pod := range list.Items {
		if isReady(&pod) {
			ready[pod.Name] = true
		}
	}
	watch, err := pods.Watch(s.t.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	s.must(err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for event := range watch.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				if ready[pod.Name] = true; !isReady(pod) || event.Type == "DELETED" {
					delete(ready, pod.Name)
				}
				if len(ready) == 0 {
					s.t.Errorf("no pod is ready after %s was %s", pod.Name, event.Type)
				}
			}
		}
	}()
	return func() { watch.Stop(); <-done }
}

// of returns the client of one of the kinds that the operator makes.
func (s *space) of(kind string) dynamic.ResourceInterface {
	var resource schema.GroupVersionResource
	for _, managed := range install.ManagedKinds() {
		if managed.Kind == kind {
			resource = managed.Resource
		}
	}
	if strings.HasPrefix(kind, "Cluster") {
		return s.objects.Resource(resource)
	}
	return s.objects.Resource(resource).Namespace(s.namespace)
}

// awaitObjects waits until each "Kind/name" exists, or until none does.
func (s *space) awaitObjects(exist bool, objects ...string) {
	s.t.Helper()
	for _, object := range objects {
		kind, name, _ := strings.Cut(object, "/")
		s.eventually(fmt.Sprintf("%s to exist: %t", object, exist), func(ctx context.Context) error {
			_, err := s.of(kind).Get(ctx, name, metav1.GetOptions{})
			if exist {
				return err
			}
			return sandboxtest.Expect(apierrors.IsNotFound(err), "reading it gives the error %v", err)
		})
	}
}
