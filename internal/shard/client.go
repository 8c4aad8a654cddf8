package shard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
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
	// recent are the last round trips that succeeded.
	recent []time.Duration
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
	_, err := c.leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// timed makes a request with a limit that suits the API server's present speed. The limit starts short, so
// that one lost request does not cost the Lease, and doubles for as long as requests run into it.
func timed[T any](ctx context.Context, c *client, request func(context.Context) (T, error)) (T, error) {
	limit := 2 * c.latency()
	c.mu.Lock()
	limit = min(max(c.minTimeout, limit, 2*c.timedOut), maxTimeout)
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	sent := time.Now()
	result, err := request(ctx)
	took := time.Since(sent)

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil && took <= limit:
		const remembered = 8
		c.recent, c.timedOut = append(c.recent[max(0, len(c.recent)-remembered+1):], took), 0
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		// HTTP/2 would go on using a dead connection for most of a minute.
		c.timedOut = limit
		c.dialer.CloseAll()
	}
	return result, err
}

func (c *client) latency() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.recent) == 0 {
		return 0
	}
	return slices.Max(c.recent)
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
