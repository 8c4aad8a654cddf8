package controller

import (
	"context"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typed "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// visitorMark starts the host name in the identity of a replica that manages a cluster from outside.
const visitorMark = "remote/"

const (
	lookTimeout = 10 * time.Second
	// clockSlack is more than two machines' clocks differ by.
	clockSlack = 10 * time.Minute
	// widenRetry is how often a refused look at other namespaces is tried again.
	widenRetry = time.Minute
)

// residents finds an Outrigger that runs inside a managed cluster, to which a visitor gives way. The
// election would take it for a replica in the same namespace, and make it wait in another. This controller
// is such a resident itself if a Secret names its own cluster by another URL.
type residents struct {
	client          typed.CoordinationV1Interface
	namespace, name string
	// seen has, for each Lease, its last version and when that was first listed.
	seen        map[types.UID]leaseVersion
	narrowUntil time.Time
}

type leaseVersion struct {
	version string
	since   time.Time
}

type leaseView struct {
	// resident describes the controller to give way to, if there is one.
	resident error
	// holder has the Lease that a visitor takes.
	holder string
}

func newResidents(connection *rest.Config, election shard.Config) (*residents, error) {
	connection = baseConfig(connection)
	connection.QPS, connection.Timeout = -1, lookTimeout
	client, err := typed.NewForConfig(connection)
	return &residents{client: client, namespace: election.Namespace, name: election.Name}, err
}

// look also shows that the cluster still answers and still accepts the credentials.
func (r *residents) look(ctx context.Context) (view leaseView, _ error) {
	asked := time.Now()
	leases, err := r.list(ctx)
	if err != nil {
		return view, fmt.Errorf("list Leases: %w", err)
	}
	seen := map[types.UID]leaseVersion{}
	for i := range leases {
		lease := &leases[i]
		holder := ptr.Deref(lease.Spec.HolderIdentity, "")
		if lease.Namespace == r.namespace && lease.Name == r.name {
			view.holder = holder
		}
		// A standby has only a Lease of its own, whose name goes on after a dot.
		if !strings.HasPrefix(lease.Name+".", r.name+".") || !shard.IsOutrigger(holder) || strings.Contains(holder, "/"+visitorMark) {
			continue
		}
		last, known := r.seen[lease.UID]
		if last.version != lease.ResourceVersion {
			last = leaseVersion{version: lease.ResourceVersion}
			if known || shard.IsHeld(lease, asked.Add(-clockSlack)) {
				last.since = time.Now()
			}
		}
		seen[lease.UID] = last
		duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
		if view.resident == nil && asked.Before(last.since.Add(duration)) {
			view.resident = fmt.Errorf("waiting for Outrigger inside the cluster, which has Leases in the namespace %s", lease.Namespace)
		}
	}
	r.seen = seen
	return view, nil
}

func (r *residents) list(ctx context.Context) ([]coordinationv1.Lease, error) {
	own, err := r.client.Leases(r.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	if time.Now().Before(r.narrowUntil) {
		return own.Items, nil
	}
	others, err := r.client.Leases(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + r.name + ",metadata.namespace!=" + r.namespace})
	if apierrors.IsForbidden(err) { // The election warns of this.
		r.narrowUntil = time.Now().Add(widenRetry)
		return own.Items, nil
	}
	if err != nil {
		return nil, err
	}
	return append(own.Items, others.Items...), nil
}
