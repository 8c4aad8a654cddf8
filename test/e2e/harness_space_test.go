//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// controllerUser has the shipped rules, and only in the tests' namespaces.
const controllerUser = "outrigger"

// space is one test's namespace on the shared cluster.
type space struct {
	t         *testing.T
	cluster   *sandboxtest.Cluster
	namespace string
}

var installRole sync.Once

func newSpace(t *testing.T) *space {
	t.Helper()
	cluster := shared.Cluster(t)
	s := &space{t: t, cluster: cluster, namespace: lastingNamespace(t, cluster)}
	installRole.Do(func() { s.apply(shippedRole(t)) })
	if _, err := cluster.Client.RbacV1().RoleBindings(s.namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: controllerUser},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "outrigger"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: controllerUser}},
	}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	s.eventually("the role to take effect", func(ctx context.Context) error {
		review, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               controllerUser,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.namespace, Verb: "list", Resource: "services"},
			},
		}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(review.Status.Allowed, "access is denied")
	})
	return s
}

// lastingNamespace stays until the cluster stops. Deleting a namespace sweeps every kind several times,
// which for this many tests would starve those that are still running.
func lastingNamespace(t *testing.T, cluster *sandboxtest.Cluster) string {
	t.Helper()
	namespace, err := cluster.Client.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return namespace.Name
}

func shippedRole(t *testing.T) string {
	_, rules := install.ControllerRules(true)
	role, err := json.Marshal(install.ClusterRole(metav1.ObjectMeta{Name: "outrigger"}, rules))
	if err != nil {
		t.Fatal(err)
	}
	return string(role)
}

func (s *space) kubectl(args ...string) string {
	s.t.Helper()
	return s.cluster.RunKubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...)
}

func (s *space) apply(manifest string) {
	s.t.Helper()
	s.cluster.Apply(s.t, s.namespace, manifest)
}

// eventually polls more slowly as the wait goes on. At a steady quick rate, the tests' reads cost the
// control plane more than the releases do.
func (s *space) eventually(what string, check func(context.Context) error) {
	s.t.Helper()
	began := time.Now()
	sandboxtest.Eventually(s.t, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(min(time.Since(began), 250*time.Millisecond))
		}
		return err
	})
}

// events returns the controller's Events in this namespace, oldest first.
func (s *space) events(ctx context.Context) ([]corev1.Event, error) {
	list, err := s.cluster.Client.CoreV1().Events(s.namespace).List(ctx, metav1.ListOptions{FieldSelector: "source=rollouts-controller"})
	if err != nil {
		return nil, err
	}
	return list.Items, nil // A name ends in its time, and a list is sorted by name.
}

func (s *space) awaitEvent(reason, text string) {
	s.t.Helper()
	s.eventually("the Event "+reason, func(ctx context.Context) error {
		events, err := s.events(ctx)
		if err != nil {
			return err
		}
		found := slices.ContainsFunc(events, func(e corev1.Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) })
		return sandboxtest.Expect(found, "none of %d Events has that reason and says %q", len(events), text)
	})
}
