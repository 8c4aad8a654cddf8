//go:build linux

package ha

import (
	"context"
	"fmt"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// patience is only ever waited out by a failing test. A release over a slow API server takes minutes.
const patience = 4 * time.Minute

// site is one installation: a namespace with its Leases, replicas and apps.
type site struct {
	t         testing.TB
	cluster   *sandboxtest.Cluster
	namespace string
	// direct leaves out the proxy in front of each replica, which would answer for a dead API server.
	direct bool
	// wrappers get the requests that pass those proxies.
	wrappers []transport.WrapperFunc

	replicas []*replica
	apps     []*app
	freezes  []freeze
}

// newSite gives the namespace's service accounts the shipped rules.
func newSite(t testing.TB, cluster *sandboxtest.Cluster) *site {
	t.Helper()
	s := &site{t: t, cluster: cluster, namespace: cluster.Namespace(t)}

	_, rules := install.ControllerRules(true)
	rbac, meta, group := cluster.Client.RbacV1(), metav1.ObjectMeta{Name: "outrigger"}, "system:serviceaccounts:"+s.namespace
	_, err := rbac.Roles(s.namespace).Create(t.Context(), &rbacv1.Role{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
	s.must(err)
	_, err = rbac.RoleBindings(s.namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}},
	}, metav1.CreateOptions{})
	s.must(err)
	s.eventually("the role to take effect", func(ctx context.Context) error {
		review, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				Groups:             []string{group},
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

func (s *site) shardOf(app string, count int) int { return shard.Of(s.namespace+"/"+app, count) }

// awaitHolders waits until there is one shard for each holder given, and each is acted on by that replica.
func (s *site) awaitHolders(holders ...*replica) {
	s.t.Helper()
	s.eventually(fmt.Sprint("the shards to be with ", holders), func(context.Context) error {
		for number, holder := range holders {
			series := holder.metrics()
			if count := series["outrigger_shards"]; count != len(holders) || series[heldSeries(number)] != 1 {
				return fmt.Errorf("%s is not acting on shard %d, and counts %d shards", holder, number, count)
			}
		}
		return nil
	})
}

// awaitOwners is awaitHolders, and then waits until each app has been written by its shard's holder.
func (s *site) awaitOwners(holders ...*replica) {
	s.t.Helper()
	s.awaitHolders(holders...)
	since := time.Now()
	for _, a := range s.apps {
		owner := holders[s.shardOf(a.name, len(holders))]
		s.eventually(fmt.Sprint(owner, " to work on ", a.name), func(context.Context) error {
			_, found := s.record().firstWrite(owner, a.name, since)
			return sandboxtest.Expect(found, "it has written nothing")
		})
	}
}

func (s *site) eventually(what string, check func(context.Context) error) {
	s.t.Helper()
	sandboxtest.EventuallyWithin(s.t, patience, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(100 * time.Millisecond) // Many tests poll at once, and must not starve the replicas.
		}
		return err
	})
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
