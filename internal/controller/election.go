package controller

import (
	"context"
	"fmt"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// DefaultNamespace holds the Leases of a controller that runs outside a pod and is told of no other.
const DefaultNamespace = "argo-rollouts"

const ownNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// electionConfig is the manager's part in the election of the controller's own cluster.
func (m *manager) electionConfig() (shard.Config, error) {
	election := m.options.Election
	config := shard.Config{
		Namespace: election.namespace(), Name: shard.LeaseName(m.options.InstanceID), Host: election.Name,
		Count: election.Shards, Ordinal: ptr.Deref(election.Ordinal, shard.NoOrdinal), Timing: election.Timing,
		Load: m.load, OnChange: m.ownershipChanged, OnReturn: m.api.connections.CloseAll, Logger: m.options.Logger,
	}
	for _, a := range m.areas {
		if a.scope.namespace != metav1.NamespaceAll {
			config.Scope = append(config.Scope, a.scope.namespace)
		}
	}
	var err error
	if config.Host == "" {
		if config.Host, err = os.Hostname(); err != nil {
			return config, fmt.Errorf("name this replica: %w", err)
		}
	}
	return config, nil
}

// join enters the manager in the election of the controller's own cluster. It takes no Lease yet.
func (m *manager) join(ctx context.Context, connection *rest.Config, clusters *fleet) (*shard.Coordinator, error) {
	election := m.options.Election
	if election.Disabled {
		return shard.Alone(), nil
	}
	config, err := m.electionConfig()
	if err != nil {
		return nil, err
	}
	config.Load = func(of, count int) shard.Load {
		return shard.Load{Rollouts: m.load(of, count).Rollouts, Clusters: clusters.load(of, count)}
	}
	config.OnChange = func() {
		m.ownershipChanged()
		signal(clusters.changed)
	}
	coordinator, err := shard.New(ctx, baseConfig(connection), config)
	if apierrors.IsNotFound(err) && election.Namespace == "" {
		m.options.Logger.Info("Creating the namespace for the Leases; set POD_NAMESPACE to use another", "namespace", config.Namespace)
		_, err = m.api.builtin.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: config.Namespace}}, metav1.CreateOptions{})
	}
	if err == nil || apierrors.IsAlreadyExists(err) {
		return coordinator, nil
	}
	if coordinator == nil {
		return nil, err
	}
	return nil, fmt.Errorf("cannot use the Lease %s/%s: %w; set POD_NAMESPACE to a namespace that exists and where this user may list and write Leases, "+
		"or run a single replica with --leader-elect=false", config.Namespace, config.Name, err)
}

func (e Election) namespace() string {
	if e.Namespace != "" {
		return e.Namespace
	}
	if own, err := os.ReadFile(ownNamespaceFile); err == nil && len(own) > 0 {
		return strings.TrimSpace(string(own))
	}
	return DefaultNamespace
}
