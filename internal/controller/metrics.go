package controller

import (
	"net/http"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/apimachinery/pkg/types"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// metrics have Argo Rollouts' names, labels and buckets, so that dashboards keep working.
type metrics struct {
	registry *prometheus.Registry
	// labelled adds the cluster's label to what is registered.
	labelled prometheus.Registerer
	// loops is by kind.
	loops map[string]*loopMetrics
}

type loopMetrics struct {
	passes   *prometheus.HistogramVec
	failures *prometheus.CounterVec
	// events is for Rollouts only.
	events *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	register := promauto.With(registry)
	register.NewGauge(prometheus.GaugeOpts{
		Name: "argo_rollouts_controller_info", Help: "The version of the running controller.",
		ConstLabels: prometheus.Labels{"version": version.Version},
	}).Set(1)
	register.NewGauge(prometheus.GaugeOpts{
		Name: "build_info", Help: "How the running controller was built.",
		ConstLabels: prometheus.Labels{"version": version.Version, "goversion": runtime.Version(), "goarch": runtime.GOARCH, "commit": commit()},
	}).Set(1)

	return newRolloutMetrics(registry, nil)
}

// newRolloutMetrics adds the labels to every series. Each cluster has a registry of its own, because one
// registry refuses a name that has a label in some series and not in others.
func newRolloutMetrics(registry *prometheus.Registry, labels prometheus.Labels) *metrics {
	labelled := prometheus.WrapRegistererWith(labels, registry)
	register := promauto.With(labelled)
	loop := func(prefix, subject string) *loopMetrics {
		return &loopMetrics{
			passes: register.NewHistogramVec(prometheus.HistogramOpts{
				Name: prefix + "_reconcile", Help: "Seconds taken by one pass over " + subject + ".", Buckets: []float64{0.01, 0.15, 0.25, 0.5, 1},
			}, []string{"namespace", "name"}),
			failures: register.NewCounterVec(prometheus.CounterOpts{
				Name: prefix + "_reconcile_error", Help: "Passes over " + subject + " that failed, write conflicts aside.",
			}, []string{"namespace", "name"}),
		}
	}
	rollouts := loop("rollout", "a Rollout")
	rollouts.events = register.NewCounterVec(prometheus.CounterOpts{
		Name: "rollout_events_total", Help: "Events recorded on a Rollout.",
	}, []string{"namespace", "name", "type", "reason"})
	return &metrics{registry: registry, labelled: labelled, loops: map[string]*loopMetrics{
		rolloutKind: rollouts, runKind: loop("analysis_run", "an AnalysisRun"), experimentKind: loop("experiment", "an Experiment"),
	}}
}

// handler adds the managed clusters' registries, and controller-runtime's process-wide one, which has the
// go, process and workqueue series.
func (m *metrics) handler(clusters *fleet) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		all := prometheus.Gatherers{m.registry, crmetrics.Registry}
		for _, r := range clusters.owned() {
			if connected := r.state().manager; connected != nil {
				all = append(all, connected.metrics.registry)
			}
		}
		promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, request)
	})
}

func (m *loopMetrics) observePass(key types.NamespacedName, took time.Duration, err error) {
	m.passes.WithLabelValues(key.Namespace, key.Name).Observe(took.Seconds())
	if err != nil {
		m.failures.WithLabelValues(key.Namespace, key.Name).Inc()
	}
}

func (m *loopMetrics) forget(key types.NamespacedName) {
	m.passes.DeleteLabelValues(key.Namespace, key.Name)
	m.failures.DeleteLabelValues(key.Namespace, key.Name)
	if m.events != nil {
		m.events.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
	}
}

func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}
