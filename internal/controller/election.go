package controller

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The Lease is Argo Rollouts' own, so that the two never act at once.
const (
	leaseName             = "argo-rollouts-controller-lock"
	defaultLeaseNamespace = "argo-rollouts"
	ownNamespaceFile      = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// whileLeading waits for the Lease and runs work until ctx ends or the Lease is lost.
func whileLeading(ctx context.Context, config *rest.Config, options Options, work func(context.Context) error) error {
	lock, err := openLock(ctx, config, options)
	if err != nil {
		return err
	}
	terms := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          lock,
		LeaseDuration: options.Election.LeaseDuration,
		RenewDeadline: options.Election.RenewDeadline,
		RetryPeriod:   options.Election.RetryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { terms <- term },
			OnStoppedLeading: func() {},
			OnNewLeader: func(holder string) {
				if holder != "" && holder != lock.Identity() {
					options.Logger.Info("Standing by", "lease", lock.Describe(), "holder", holder)
				}
			},
		},
	})
	if err != nil {
		return fmt.Errorf("leader election: %w", err)
	}

	// The Lease is renewed until work has returned, and released only then. ReleaseOnCancel would
	// also release it after a failed renewal, while work is still running.
	electing, resign := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.FromContextOrDiscard(ctx).V(1)))
	var election sync.WaitGroup
	election.Go(func() { elector.Run(electing) })
	defer func() {
		resign()
		election.Wait()
		if elector.IsLeader() {
			if err := release(context.WithoutCancel(ctx), lock); err != nil {
				options.Logger.Warn("The Lease was not released and will have to expire", "lease", lock.Describe(), "err", err)
			}
		}
	}()

	select {
	case <-ctx.Done():
		return nil
	case term := <-terms:
		options.Logger.Info("Leading", "lease", lock.Describe(), "holder", lock.Identity())
		term, cancel := context.WithCancel(term)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		if err := work(term); err != nil || ctx.Err() != nil {
			return err
		}
		return fmt.Errorf("lost the Lease %s: it could not be renewed for %s", lock.Describe(), options.Election.RenewDeadline)
	}
}

func release(ctx context.Context, lock resourcelock.Interface) error {
	record, _, err := lock.Get(ctx)
	if err != nil || record.HolderIdentity != lock.Identity() {
		return err
	}
	record.HolderIdentity, record.LeaseDurationSeconds = "", 1
	return lock.Update(ctx, *record)
}

func openLock(ctx context.Context, config *rest.Config, options Options) (resourcelock.Interface, error) {
	// A client and a connection of its own, so that a busy controller cannot starve the renewals.
	config = baseConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	config.Timeout = max(options.Election.RenewDeadline/2, time.Second)
	if config.Dial == nil {
		config.Dial = (&net.Dialer{}).DialContext
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("name this replica: %w", err)
	}
	lease := metav1.ObjectMeta{Namespace: leaseNamespace(options.Election), Name: leaseName}
	if options.InstanceID != "" {
		lease.Name += "-" + options.InstanceID
	}
	if err := prepareLease(ctx, client, lease, options); err != nil {
		return nil, err
	}
	return &resourcelock.LeaseLock{
		LeaseMeta:  lease,
		Client:     client.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: "outrigger/" + host + "_" + string(uuid.NewUUID())},
	}, nil
}

func leaseNamespace(election Election) string {
	if election.Namespace != "" {
		return election.Namespace
	}
	if own, err := os.ReadFile(ownNamespaceFile); err == nil && len(own) > 0 {
		return strings.TrimSpace(string(own))
	}
	return defaultLeaseNamespace
}

// prepareLease finds out at the start what the elector would only retry forever.
func prepareLease(ctx context.Context, client kubernetes.Interface, lease metav1.ObjectMeta, options Options) error {
	leases := client.CoordinationV1().Leases(lease.Namespace)
	_, err := leases.Get(ctx, lease.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: lease}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
	if apierrors.IsNotFound(err) && options.Election.Namespace == "" {
		options.Logger.Info("Creating the namespace for the Lease; set POD_NAMESPACE to use another", "namespace", lease.Namespace)
		_, err = client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: lease.Namespace}}, metav1.CreateOptions{})
	}
	if err == nil || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return fmt.Errorf("cannot use the Lease %s/%s: %w; set POD_NAMESPACE to a namespace that exists and where this user may write Leases, "+
		"or run a single replica with --leader-elect=false", lease.Namespace, lease.Name, err)
}
