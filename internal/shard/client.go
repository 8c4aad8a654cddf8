package shard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typed "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

// maxTimeout is the longest that a request for a Lease may take.
const maxTimeout = 20 * time.Second

type leaseList = coordinationv1.LeaseList

// client reaches the Leases and keeps track of how long that takes.
type client struct {
	all    typed.CoordinationV1Interface
	leases typed.LeaseInterface
	dialer *connrotation.Dialer

	minTimeout time.Duration

	mu sync.Mutex
	// recent has the slowest round trip that succeeded in each of the last rounds, this one included.
	recent [6]time.Duration
	// timedOut is the limit that the last request ran into, or 0.
	timedOut time.Duration
}

func newClient(connection *rest.Config, config Config) (*client, error) {
	connection = rest.CopyConfig(connection)
	connection.QPS, connection.RateLimiter, connection.Timeout = -1, nil, 0
	connection.ContentType = runtime.ContentTypeProtobuf
	if connection.Dial == nil {
		connection.Dial = (&net.Dialer{}).DialContext
	}
	// A dialer of its own also keeps client-go from sharing a transport with the controller's clients.
	dialer := connrotation.NewDialer(connection.Dial)
	connection.Dial = dialer.DialContext
	all, err := typed.NewForConfig(connection)
	if err != nil {
		return nil, fmt.Errorf("set up the connection for the Leases: %w", err)
	}
	return &client{all: all, leases: all.Leases(config.Namespace), dialer: dialer, minTimeout: min(config.RenewDeadline/2, maxTimeout)}, nil
}

// checkAccess finds out at the start what the rounds would only retry forever.
func (c *client) checkAccess(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, maxTimeout)
	defer cancel()
	if _, err := c.leases.List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return err
	}
	lease, dryRun := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}}, []string{metav1.DryRunAll}
	if _, err := c.leases.Update(ctx, lease, metav1.UpdateOptions{DryRun: dryRun}); apierrors.IsForbidden(err) {
		return err
	}
	if err := c.leases.Delete(ctx, name, metav1.DeleteOptions{DryRun: dryRun}); apierrors.IsForbidden(err) {
		return err
	}
	_, err := c.leases.Create(ctx, lease, metav1.CreateOptions{DryRun: dryRun})
	return err
}

// timed makes a request with a limit that suits the API server's present speed. The limit starts short, so
// that one lost request does not cost the Lease, and doubles for as long as requests run into it.
func timed[T any](ctx context.Context, c *client, request func(context.Context) (T, error)) (T, error) {
	c.mu.Lock()
	limit := min(max(c.minTimeout, 2*slices.Max(c.recent[:]), 2*c.timedOut), maxTimeout)
	c.mu.Unlock()
	// The round reports a failure itself. client-go would log a reply that the limit cuts short as an error.
	ctx, cancel := context.WithTimeout(logr.NewContext(ctx, logr.Discard()), limit)
	defer cancel()

	sent := time.Now()
	result, err := request(ctx)
	took := time.Since(sent)

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil && took <= limit:
		c.recent[0], c.timedOut = max(c.recent[0], took), 0
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		// HTTP/2 would go on using a dead connection for most of a minute.
		c.timedOut = limit
		c.dialer.CloseAll()
	}
	return result, err
}

// beginRound keeps what is known through rounds in which nothing was answered.
func (c *client) beginRound() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent[0] > 0 {
		copy(c.recent[1:], c.recent[:])
		c.recent[0] = 0
	}
}

// latency is that of the second slowest recent round. One stall must not stretch the Leases, since a
// longer one cannot be taken back, and slows fail-over for as long as it lasts.
func (c *client) latency() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(slices.Values(c.recent[:]))[len(c.recent)-2]
}

func (c *client) put(ctx context.Context, lease *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	return timed(ctx, c, func(ctx context.Context) (*coordinationv1.Lease, error) {
		if lease.ResourceVersion == "" {
			return c.leases.Create(ctx, lease, metav1.CreateOptions{})
		}
		return c.leases.Update(ctx, lease, metav1.UpdateOptions{})
	})
}

func (c *client) remove(ctx context.Context, lease *coordinationv1.Lease) error {
	_, err := timed(ctx, c, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, c.leases.Delete(ctx, lease.Name, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion))
	})
	return err
}
