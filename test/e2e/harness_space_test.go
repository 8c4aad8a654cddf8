//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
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
	s := &space{t: t, cluster: cluster, namespace: cluster.Namespace(t)}
	installRole.Do(func() { s.apply(shippedRole(t)) })
	s.kubectl("create", "rolebinding", controllerUser, "--clusterrole=outrigger", "--user="+controllerUser)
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
		return expect(review.Status.Allowed, "access is denied")
	})
	return s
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

func (s *space) eventually(what string, check func(context.Context) error) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, what, check)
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
		return expect(found, "none of %d Events has that reason and says %q", len(events), text)
	})
}

// expect turns a condition into the error that a polling check returns.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}
