package controller

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// The reasons of the Events on a cluster's Secret.
const (
	reasonManaged    = "ClusterManaged"
	reasonNotManaged = "ClusterNotManaged"
	reasonInvalid    = "InvalidClusterSecret"
	reasonPinIgnored = "ShardPinIgnored"
)

// maxProblem is in bytes. Much of a problem's text comes from the cluster's server.
const maxProblem = 400

type remoteState struct {
	// manager is nil while there is no connection.
	manager *manager
	managed bool
	// problem is empty while the cluster is managed, and until its first failure.
	problem string
}

func (r *remote) state() remoteState {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

func (r *remote) update(change func(*remoteState)) (before remoteState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before = r.current
	change(&r.current)
	return before
}

// fail reports a problem once for as long as it stays the same.
func (r *remote) fail(reason string, err error) {
	if !r.term.Open() {
		return
	}
	problem := strings.Join(strings.Fields(err.Error()), " ")
	problem = strings.ToValidUTF8(problem[:min(len(problem), maxProblem)], "")
	if before := r.update(func(s *remoteState) { s.managed, s.problem = false, problem }); before.problem != problem {
		r.log.Warn("A cluster is not being managed", "secret", r.cluster.Secret, "problem", problem)
		r.record(corev1.EventTypeWarning, reason, problem)
	}
}

func (r *remote) succeed() {
	if before := r.update(func(s *remoteState) { s.managed, s.problem = true, "" }); !before.managed {
		r.log.Info("Managing a cluster", "server", r.cluster.Server, "namespaces", r.cluster.Namespaces, "shard", r.term.Shard)
		r.record(corev1.EventTypeNormal, reasonManaged, "The cluster is managed under shard "+strconv.Itoa(r.term.Shard)+".")
	}
}

func (r *remote) record(eventType, reason, message string) {
	secret := &corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: r.fleet.namespace, Name: r.cluster.Secret, UID: r.cluster.UID}
	r.fleet.events.Event(secret, eventType, reason, message)
}

func (r *remote) load() shard.ClusterLoad {
	state, load := r.state(), shard.ClusterLoad{Name: r.cluster.Name}
	if state.manager != nil {
		load.Rollouts = state.manager.load(0, 1).Rollouts
	}
	if !state.managed {
		load.Problem = cmp.Or(state.problem, "connecting")
	}
	return load
}

var (
	clusterManagedDesc = prometheus.NewDesc("outrigger_cluster_managed",
		"1 if a cluster in one of this replica's shards is being managed, and 0 if it is not.", []string{"cluster", "shard"}, nil)
	clusterRolloutsDesc = prometheus.NewDesc("outrigger_cluster_rollouts", "Rollouts of a cluster in one of this replica's shards.", []string{"cluster"}, nil)
)

// clusterStates exports the clusters that this replica answers for, as of each scrape.
type clusterStates struct{ fleet *fleet }

func (clusterStates) Describe(out chan<- *prometheus.Desc) {
	out <- clusterManagedDesc
	out <- clusterRolloutsDesc
}

func (c clusterStates) Collect(out chan<- prometheus.Metric) {
	for _, r := range c.fleet.owned() {
		load, managed := r.load(), 0.0
		if load.Problem == "" {
			managed = 1
		}
		out <- prometheus.MustNewConstMetric(clusterManagedDesc, prometheus.GaugeValue, managed, load.Name, strconv.Itoa(r.term.Shard))
		out <- prometheus.MustNewConstMetric(clusterRolloutsDesc, prometheus.GaugeValue, float64(load.Rollouts), load.Name)
	}
}
