// Package operator runs the controller that each RolloutManager asks for. Package plan decides; this one
// watches, and writes what was decided.
package operator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	policyclient "k8s.io/client-go/kubernetes/typed/policy/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
)

const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second

	requestTimeout = 30 * time.Second
	// passGap lets a burst of events, our own writes among them, cost one pass.
	passGap    = 50 * time.Millisecond
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// Options configures Run.
type Options struct {
	// Namespace holds the Lease, and Name identifies this replica in it.
	Namespace, Name string
	Environment     plan.Environment
	// HealthAddress serves /healthz and /readyz, and MetricsAddress /metrics. Empty is off.
	HealthAddress, MetricsAddress string
	Logger                        *slog.Logger
}

type operator struct {
	Options
	objects dynamic.Interface
	// metadata is how Secrets are read, so that their data never reaches the process.
	metadata  metadata.Interface
	evictions policyclient.EvictionsGetter
	gauges    gauges
}

// Run takes part in the election, and reconciles while it leads, until ctx ends.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = -1, install.OperatorName
	o := &operator{Options: options}
	var objectsErr, metadataErr, evictionsErr error
	o.objects, objectsErr = dynamic.NewForConfig(config)
	o.metadata, metadataErr = metadata.NewForConfig(config)
	o.evictions, evictionsErr = policyclient.NewForConfig(config)
	// One hung request must not use up the whole renew deadline.
	config.Timeout = renewDeadline / 2
	leases, leasesErr := coordinationclient.NewForConfig(config)
	if err := errors.Join(objectsErr, metadataErr, evictionsErr, leasesErr); err != nil {
		return err
	}
	if err := o.checkAccess(ctx, leases); err != nil {
		return err
	}
	stop, err := o.serve()
	if err != nil {
		return err
	}
	defer stop()

	lock := &resourcelock.LeaseLock{
		Client:     leases,
		LeaseMeta:  metav1.ObjectMeta{Namespace: o.Namespace, Name: install.OperatorName},
		LockConfig: resourcelock.ResourceLockConfig{Identity: o.Name + "_" + string(uuid.NewUUID())},
	}
	for ctx.Err() == nil {
		if err := o.term(ctx, lock); err != nil {
			return err
		}
	}
	return nil
}

func (o *operator) checkAccess(ctx context.Context, leases coordinationclient.LeasesGetter) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := o.metadata.Resource(managerResource).List(ctx, metav1.ListOptions{Limit: 1}); apierrors.IsNotFound(err) {
		return errors.New(`the RolloutManager CRD is not installed: run "outrigger crds | kubectl apply --server-side --force-conflicts -f -"`)
	} else if err != nil {
		return fmt.Errorf("list RolloutManagers: %w", err)
	}
	if _, err := leases.Leases(o.Namespace).Get(ctx, install.OperatorName, metav1.GetOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("read the operator's Lease: %w", err)
	}
	return nil
}

// term waits for the Lease and leads until it is lost or ctx ends. The Lease is released only after the last write.
func (o *operator) term(ctx context.Context, lock resourcelock.Interface) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { elected <- leading },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { elector.Run(election) })
	select {
	case <-ctx.Done():
	case leading := <-elected:
		leading, cancel := context.WithCancel(leading)
		detach := context.AfterFunc(ctx, cancel)
		o.lead(leading)
		detach()
		cancel()
	}
	resign()
	running.Wait()
	if ctx.Err() != nil && elector.IsLeader() {
		o.release(context.WithoutCancel(ctx), lock)
	}
	return nil
}

// release stands in for the elector's ReleaseOnCancel, which would also run between losing the Lease and ending the work.
func (o *operator) release(ctx context.Context, lock resourcelock.Interface) {
	record, _, err := lock.Get(ctx)
	if err == nil && record.HolderIdentity == lock.Identity() {
		record.HolderIdentity, record.LeaseDurationSeconds = "", 1
		err = lock.Update(ctx, *record)
	}
	if err != nil {
		o.Logger.Warn("Could not release the Lease, so the next replica waits for it to expire", "err", err)
	}
}

// lead starts its own watches, so that nothing read before the term is acted on.
func (o *operator) lead(ctx context.Context) {
	o.Logger.Info("Leading")
	o.gauges.leading.Set(1)
	defer func() {
		o.gauges.leading.Set(0)
		o.gauges.waiting.Set(0)
		o.Logger.Info("No longer leading")
	}()
	watches := o.watch(ctx)
	defer watches.running.Wait()
	if !watches.awaitSync(ctx) {
		return
	}

	rivals, writer, retry := &rivals{namespace: o.Namespace}, &writer{operator: o}, firstRetry
	for waitedFor := ""; ctx.Err() == nil; {
		var wake <-chan time.Time
		rival := rivals.active(watches.leases(), watches.rivalPods(), time.Now())
		o.gauges.waiting.Set(0)
		if rival.description != "" {
			o.gauges.waiting.Set(1)
			wake = time.After(time.Second)
		}
		if rival.description != waitedFor && rival.description != "" {
			o.Logger.Warn("Waiting until another operator stops", "operator", rival.description)
		}
		waitedFor = rival.description

		// Another install of this operator writes the statuses too, so not even the wait is reported.
		if !rival.outrigger {
			snapshot, err := watches.snapshot()
			snapshot.Rival = rival.description
			if err != nil {
				o.Logger.Error("Cannot read an object", "err", err)
			}
			if err == nil && writer.apply(ctx, plan.Decide(snapshot, o.Environment)) {
				retry = firstRetry
			} else {
				wake, retry = time.After(retry), min(2*retry, lastRetry)
			}
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-watches.changed:
			time.Sleep(passGap)
		}
	}
}
