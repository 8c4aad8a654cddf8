//go:build linux

package clusters

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// site is a namespace of one cluster. It has at most one Rollout, which has the same name everywhere.
type site struct {
	*world
	*sandboxtest.Cluster
	namespace string
}

func (s *site) createNamespace() {
	s.t.Helper()
	_, err := s.Client.CoreV1().Namespaces().Create(s.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, metav1.CreateOptions{})
	s.must(err)
}

// beside makes another namespace in the same cluster.
func (s *site) beside(suffix string) *site {
	s.t.Helper()
	other := &site{s.world, s.Cluster, s.id + "-" + suffix}
	other.createNamespace()
	return other
}

// grant gives the controller the rules of one of roles, in this namespace alone.
func (s *site) grant(name string) {
	s.t.Helper()
	rbac, role := s.Client.RbacV1(), s.role(name)
	_, err := rbac.Roles(s.namespace).Create(s.t.Context(), &rbacv1.Role{ObjectMeta: role.ObjectMeta, Rules: role.Rules}, metav1.CreateOptions{})
	s.must(err)
	_, err = rbac.RoleBindings(s.namespace).Create(s.t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.account()}},
	}, metav1.CreateOptions{})
	s.must(err)
	s.awaitRight(role.Rules[0])
}

func (s *site) grantEverywhere(name string) {
	s.t.Helper()
	rbac, role := s.Client.RbacV1(), s.role(name)
	_, err := rbac.ClusterRoles().Create(s.t.Context(), role, metav1.CreateOptions{})
	s.must(err)
	_, err = rbac.ClusterRoleBindings().Create(s.t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.account()}},
	}, metav1.CreateOptions{})
	s.must(err)
	s.awaitRight(role.Rules[0])
}

func (s *site) role(name string) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name + "-" + s.id}, Rules: roles[name]}
}

func (s *site) awaitRight(rule rbacv1.PolicyRule) {
	s.t.Helper()
	s.eventually("the role to take effect", func(ctx context.Context) error {
		review, err := s.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               s.account(),
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]},
		}}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(review.Status.Allowed, "access is denied")
	})
}

// admit prepares the whole cluster to be managed, and returns the token to do it with.
func (s *site) admit() string {
	s.t.Helper()
	s.grantEverywhere("outrigger")
	s.grantEverywhere("outrigger-lease-reader")
	return s.admitToLease()
}

func (s *site) admitToLease() string {
	s.t.Helper()
	s.grant("outrigger-lease")
	_, token := s.ServiceAccount(s.t, s.id, "outrigger")
	return token
}

func (s *site) secret(token string) data {
	return data{"server": s.Config().Host, "config": config(s.Config().CAData, fmt.Sprintf(`"bearerToken": %q`, token))}
}

func (s *site) election(ctx context.Context) (shard.Report, error) {
	leases, err := s.Client.CoordinationV1().Leases(s.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return shard.Report{}, err
	}
	return shard.Describe(leases.Items, shard.LeaseName(s.id), time.Now()), nil
}

// awaitHolder waits for Argo Rollouts' Lease to have a holder that starts like this, or none.
func (s *site) awaitHolder(prefix string) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("the Lease's holder to be %q", prefix), func(ctx context.Context) error {
		report, err := s.election(ctx)
		if err != nil {
			return err
		}
		holder := report.Shards[0].Holder
		return sandboxtest.Expect(strings.HasPrefix(holder, prefix) && (prefix != "" || holder == ""), "it is %q", holder)
	})
}

func (s *site) rolloutPath() string {
	return "/apis/" + v1alpha1.GroupVersion.String() + "/namespaces/" + s.namespace + "/rollouts/web"
}

// release applies a canary of two pods that pauses half-way.
func (s *site) release(image string) {
	s.t.Helper()
	manifest := fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, labels: {%s: %s}}
spec:
  replicas: 2
  strategy: {canary: {steps: [{setWeight: 50}, {pause: {}}]}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: %s}]}
`, v1alpha1.InstanceIDLabel, s.id, image)
	s.must(s.Client.Discovery().RESTClient().Patch(types.ApplyPatchType).AbsPath(s.rolloutPath()).Param("fieldManager", "test").Body([]byte(manifest)).Do(s.t.Context()).Error())
}

func (s *site) promote() {
	s.t.Helper()
	s.must(s.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(s.rolloutPath(), "status").
		Body([]byte(`{"status":{"pauseConditions":null}}`)).Do(s.t.Context()).Error())
}

// pods counts by image.
type pods map[string]int

func (s *site) check(ctx context.Context, phase string, want pods) error {
	raw, err := s.Client.Discovery().RESTClient().Get().AbsPath(s.rolloutPath()).DoRaw(ctx)
	if err != nil {
		return err
	}
	var ro v1alpha1.Rollout
	if err := json.Unmarshal(raw, &ro); err != nil {
		return err
	}
	list, err := s.Client.CoreV1().Pods(s.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	got := pods{}
	for _, pod := range list.Items {
		got[pod.Spec.Containers[0].Image]++
	}
	return sandboxtest.Expect(string(ro.Status.Phase) == phase && maps.Equal(got, want), "it is %q with %v", ro.Status.Phase, got)
}

func (s *site) await(phase string, want pods) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("the Rollout to be %s with %v", phase, want), func(ctx context.Context) error { return s.check(ctx, phase, want) })
}

func (s *site) deploy() {
	s.t.Helper()
	s.release("v1")
	s.await("Healthy", pods{"v1": 2})
}

func (s *site) requireStill(phase string, want pods) {
	s.t.Helper()
	sandboxtest.Consistently(s.t, time.Second, "the Rollout to be left alone", func(ctx context.Context) error { return s.check(ctx, phase, want) })
}
