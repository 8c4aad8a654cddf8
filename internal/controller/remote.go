package controller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/outrigger-cd/outrigger/internal/cluster"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const (
	// The waits before connecting again: the first, and the longest.
	minReconnect, maxReconnect = time.Second, 15 * time.Second
	dialTimeout                = 10 * time.Second
	// checkEvery is how often a connected cluster is checked, and maxMisses how many checks in a row may fail
	// before the connection is made anew.
	checkEvery = time.Second
	maxMisses  = 3
)

// remote is this replica's work on one managed cluster, for one term at home and one state of its Secret.
type remote struct {
	fleet   *fleet
	cluster cluster.Cluster
	term    *shard.Term
	log     *slog.Logger
	stop    context.CancelFunc

	mu      sync.Mutex
	current remoteState
}

func newRemote(f *fleet, c cluster.Cluster, term *shard.Term) *remote {
	return &remote{fleet: f, cluster: c, term: term, log: f.home.options.Logger.With("cluster", c.Name)}
}

// run manages the cluster until ctx or the term ends, and then releases the Lease there.
func (r *remote) run(ctx context.Context) {
	ctx, done, ok := r.term.Begin(ctx)
	if !ok {
		return
	}
	// The shard is let go at once, so that a cluster that does not answer cannot hold up a hand-over. The
	// fence stops new requests, and the Lease in the cluster covers those that are under way.
	go func() {
		defer done()
		select {
		case <-r.term.Stopping():
		case <-ctx.Done():
		}
	}()
	defer r.stop()
	ctx = logr.NewContext(ctx, logr.FromContextOrDiscard(ctx).WithValues("cluster", r.cluster.Name))

	if r.cluster.Local {
		r.log.Info("Passing over a Secret for the controller's own cluster, which is managed without one", "secret", r.cluster.Secret)
		return
	}
	if r.cluster.Err != nil {
		r.fail(reasonInvalid, r.cluster.Err)
		return
	}
	if why := r.cluster.IgnoredPin(r.term.Count); why != "" {
		r.log.Warn("Ignoring a cluster's pin", "secret", r.cluster.Secret, "why", why)
		r.record(corev1.EventTypeWarning, reasonPinIgnored, why)
	}
	for wait := minReconnect; ; wait = min(2*wait, maxReconnect) {
		began := time.Now()
		err := r.manage(ctx)
		if ctx.Err() != nil || errors.Is(err, shard.ErrLost) {
			r.log.Info("No longer this replica's cluster")
			return
		}
		r.fail(reasonNotManaged, err)
		if time.Since(began) > 2*maxReconnect {
			wait = minReconnect
		}
		delay.Passed(ctx, wait)
	}
}

// manage makes one connection, and returns why it ended.
func (r *remote) manage(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	home := r.fleet.connection
	connection, err := r.cluster.Connect(ctx, r.fleet.home.options.Clusters.Exec)
	if err != nil {
		return err
	}
	dialer := connrotation.NewDialer((&net.Dialer{Timeout: dialTimeout}).DialContext)
	defer dialer.CloseAll()
	connection.Dial, connection.QPS, connection.Burst, connection.Timeout = dialer.DialContext, home.QPS, home.Burst, home.Timeout

	m, err := r.newManager(ctx, connection)
	if err != nil {
		return err
	}
	config, err := m.electionConfig()
	if err != nil {
		return err
	}
	config.Host, config.Count, config.Ordinal = visitorMark+config.Host, 1, shard.NoOrdinal
	residents, err := newResidents(connection, config)
	if err != nil {
		return err
	}
	if err := r.awaitVacancy(ctx, residents); err != nil {
		return err
	}
	checkNow := make(chan struct{}, 1)
	config.OnChange = func() {
		m.ownershipChanged()
		signal(checkNow)
	}
	if m.election, err = shard.New(ctx, baseConfig(connection), config); err != nil {
		return fmt.Errorf("cannot use the Lease %s/%s there: %w", config.Namespace, config.Name, err)
	}

	r.update(func(s *remoteState) { s.manager = m })
	defer r.update(func(s *remoteState) { s.manager = nil })
	ctx, leave := context.WithCancelCause(ctx)
	var checks sync.WaitGroup
	checks.Go(func() { leave(r.supervise(ctx, m, residents, checkNow)) })
	leave(m.run(ctx))
	checks.Wait()
	return context.Cause(ctx)
}

func (r *remote) newManager(ctx context.Context, connection *rest.Config) (*manager, error) {
	options, namespaces := r.fleet.home.options, r.cluster.Namespaces
	options.Logger = r.log
	options.plugins = noPluginsAbroad
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	metrics := newRolloutMetrics(prometheus.NewRegistry(), prometheus.Labels{"cluster": r.cluster.Name})
	m, err := newManager(ctx, connection, options, metrics, namespaces...)
	if errors.Is(err, errClusterWide) {
		return nil, fmt.Errorf(`%w, or list namespaces under "namespaces" in the Secret`, err)
	}
	if err != nil {
		return nil, err
	}
	// One name for all clusters: controller-runtime never drops a loop's series.
	m.loopPrefix, m.visitor = "cluster-", true
	m.notifications, m.drains = r.fleet.home.notifications, r.fleet.home.drains
	return m, nil
}

// awaitVacancy returns once no Outrigger runs inside the cluster.
func (r *remote) awaitVacancy(ctx context.Context, residents *residents) error {
	for {
		view, err := residents.look(ctx)
		if err != nil || view.resident == nil {
			return err
		}
		r.fail(reasonNotManaged, view.resident)
		if !delay.Passed(ctx, checkEvery) {
			return ctx.Err()
		}
	}
}

// supervise keeps the cluster's state up to date, and returns when the connection should be given up.
func (r *remote) supervise(ctx context.Context, m *manager, residents *residents, checkNow <-chan struct{}) error {
	// A former owner that has died is waited out in one Lease duration, which is no cause for a report.
	patience := 3 * m.options.Election.LeaseDuration
	for misses, lastHeld := 0, time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-checkNow:
		case <-time.After(checkEvery):
		}
		view, err := residents.look(ctx)
		if err != nil {
			if misses++; ctx.Err() == nil {
				r.fail(reasonNotManaged, err)
			}
			if misses == maxMisses {
				return err
			}
			continue
		}
		misses = 0
		switch status := m.election.Status(); {
		case view.resident != nil:
			return view.resident
		case status.Rival != "":
			r.fail(reasonNotManaged, fmt.Errorf("waiting for Argo Rollouts inside the cluster: %s", status.Rival))
		case len(status.Terms) > 0:
			lastHeld = time.Now()
			r.succeed()
		case time.Since(lastHeld) < patience:
		case m.ready(ctx) != nil:
			r.fail(reasonNotManaged, errors.New("its caches have not filled"))
		case view.holder != "":
			r.fail(reasonNotManaged, fmt.Errorf("%s holds the Lease there: another Secret or another controller may name the same cluster", view.holder))
		default:
			r.fail(reasonNotManaged, errors.New("the Lease there cannot be taken: see the log"))
		}
	}
}
