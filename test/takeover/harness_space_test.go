//go:build linux

package takeover

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// space is one test's namespace.
type space struct {
	t         *testing.T
	cluster   *sandboxtest.Cluster
	namespace string
	client    client.Client
}

// sharedSpace also marks the test as parallel.
func sharedSpace(t *testing.T) *space {
	t.Helper()
	t.Parallel()
	return newSpace(t, shared.Cluster(t))
}

func newSpace(t *testing.T, cluster *sandboxtest.Cluster) *space {
	t.Helper()
	s := &space{t: t, cluster: cluster, namespace: cluster.Namespace(t)}
	scheme, config := runtime.NewScheme(), cluster.Config()
	config.QPS = -1
	s.must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	c, err := client.New(config, client.Options{Scheme: scheme})
	s.must(err)
	s.client = client.NewNamespacedClient(c, s.namespace)
	return s
}

func (s *space) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *space) create(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		s.must(s.client.Create(s.t.Context(), object))
	}
}

func (s *space) get(name string) *v1alpha1.Rollout {
	s.t.Helper()
	var ro v1alpha1.Rollout
	s.must(s.client.Get(s.t.Context(), client.ObjectKey{Name: name}, &ro))
	return &ro
}

func (s *space) patch(name, patch string) {
	s.t.Helper()
	ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{Name: name}}
	s.must(s.client.Patch(s.t.Context(), ro, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// command writes to the status, as the kubectl plugin and Argo CD do.
func (s *space) command(name, status string) {
	s.t.Helper()
	ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{Name: name}}
	s.must(s.client.Status().Patch(s.t.Context(), ro, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`))))
}

// edit changes the spec with a patch, so that it cannot conflict with a controller.
func (s *space) edit(name string, change func(*v1alpha1.RolloutSpec)) {
	s.t.Helper()
	before := s.get(name)
	after := before.DeepCopy()
	change(&after.Spec)
	s.must(s.client.Patch(s.t.Context(), after, client.MergeFrom(before)))
}

func (s *space) setInstance(name, id string) {
	s.t.Helper()
	value := "null"
	if id != "" {
		value = strconv.Quote(id)
	}
	s.patch(name, fmt.Sprintf(`{"metadata":{"labels":{%q:%s}}}`, v1alpha1.InstanceIDLabel, value))
}

// await waits until a controller has seen the spec, and the status passes the test.
func (s *space) await(name, what string, test func(*v1alpha1.RolloutStatus) bool) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, name+" to be "+what, func(context.Context) error {
		ro := s.get(name)
		return sandboxtest.Expect(ro.Status.ObservedGeneration == strconv.FormatInt(ro.Generation, 10) && test(&ro.Status), "generation %d has %+v", ro.Generation, ro.Status)
	})
}

func (s *space) awaitHealthy(name string) {
	s.t.Helper()
	s.await(name, "healthy", func(status *v1alpha1.RolloutStatus) bool { return status.Phase == v1alpha1.RolloutPhaseHealthy })
}

func (s *space) awaitPause(name string, step int32) {
	s.t.Helper()
	s.await(name, fmt.Sprint("paused at step ", step), func(status *v1alpha1.RolloutStatus) bool {
		return status.Phase == v1alpha1.RolloutPhasePaused && len(status.PauseConditions) > 0 && ptr.Deref(status.CurrentStepIndex, 0) == step
	})
}

// prod makes a controller show that it has dealt with each Rollout, by a change that calls for nothing.
// The second round cannot be answered until the writes of the first are done.
func (s *space) prod(names ...string) {
	s.t.Helper()
	for range 2 {
		for _, name := range names {
			s.edit(name, func(spec *v1alpha1.RolloutSpec) {
				spec.ProgressDeadlineSeconds = new(ptr.Deref(spec.ProgressDeadlineSeconds, 600) + 1)
			})
		}
		for _, name := range names {
			s.await(name, "looked at", func(*v1alpha1.RolloutStatus) bool { return true })
		}
	}
}

// position is all that a change of controller must leave as it is.
type position struct {
	Step                      *int32
	StepHash, Current, Stable string
	Pauses                    []v1alpha1.PauseCondition
	Abort                     bool
	AbortedAt                 *metav1.Time
	Phase                     v1alpha1.RolloutPhase
	// Objects has something of each that any change to it, however brief, would alter.
	Objects map[string]string
}

func (s *space) positions(names ...string) map[string]position {
	s.t.Helper()
	all := map[string]position{}
	for _, name := range names {
		status, objects := s.get(name).Status, map[string]string{}
		var (
			sets      appsv1.ReplicaSetList
			pods      corev1.PodList
			services  corev1.ServiceList
			ingresses networkingv1.IngressList
		)
		for _, list := range []client.ObjectList{&sets, &pods, &services} {
			s.must(s.client.List(s.t.Context(), list, client.MatchingLabels{"app": name}))
		}
		s.must(s.client.List(s.t.Context(), &ingresses))
		for _, rs := range sets.Items {
			objects["ReplicaSet "+rs.Name] = fmt.Sprintf("%d pods, generation %d", *rs.Spec.Replicas, rs.Generation)
		}
		for _, pod := range pods.Items {
			objects["Pod "+pod.Name] = fmt.Sprint("terminating: ", pod.DeletionTimestamp != nil)
		}
		for _, service := range services.Items {
			objects["Service "+service.Name] = fmt.Sprint(service.Spec.Selector, ", version ", service.ResourceVersion)
		}
		for _, ingress := range ingresses.Items {
			if ingress.Name == canaryIngress(name) {
				objects["Ingress"] = "weight " + ingress.Annotations[weightAnnotation]
			}
		}
		all[name] = position{status.CurrentStepIndex, status.CurrentStepHash, status.CurrentPodHash, status.StableRS,
			status.PauseConditions, status.Abort, status.AbortedAt, status.Phase, objects}
	}
	return all
}

// awaitPods waits until the Rollout has this many pods, none of them on its way out, and its ReplicaSets say so.
func (s *space) awaitPods(name string, want int) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, fmt.Sprintf("%s to have %d pods", name, want), func(ctx context.Context) error {
		var pods corev1.PodList
		var sets appsv1.ReplicaSetList
		if err := errors.Join(s.client.List(ctx, &pods, client.MatchingLabels{"app": name}), s.client.List(ctx, &sets, client.MatchingLabels{"app": name})); err != nil {
			return err
		}
		asked := 0
		for _, rs := range sets.Items {
			asked += int(*rs.Spec.Replicas)
			if rs.Status.Replicas != *rs.Spec.Replicas || (rs.Status.AvailableReplicas != *rs.Spec.Replicas && len(rs.Spec.Template.Annotations) == 0) {
				return fmt.Errorf("%s has %+v", rs.Name, rs.Status)
			}
		}
		return sandboxtest.Expect(len(pods.Items) == want && asked == want, "it has %d and asks for %d", len(pods.Items), asked)
	})
}
