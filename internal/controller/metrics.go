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
	passes   *prometheus.HistogramVec
	failures *prometheus.CounterVec
	events   *prometheus.CounterVec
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

	return &metrics{
		registry: registry,
		passes: register.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rollout_reconcile", Help: "Seconds taken by one pass over a Rollout.", Buckets: []float64{0.01, 0.15, 0.25, 0.5, 1},
		}, []string{"namespace", "name"}),
		failures: register.NewCounterVec(prometheus.CounterOpts{
			Name: "rollout_reconcile_error", Help: "Passes over a Rollout that failed, write conflicts aside.",
		}, []string{"namespace", "name"}),
		events: register.NewCounterVec(prometheus.CounterOpts{
			Name: "rollout_events_total", Help: "Events recorded on a Rollout.",
		}, []string{"namespace", "name", "type", "reason"}),
	}
}

// handler adds controller-runtime's process-wide registry, which has the go, process and workqueue series.
func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(prometheus.Gatherers{m.registry, crmetrics.Registry}, promhttp.HandlerOpts{})
}

func (m *metrics) observePass(key types.NamespacedName, took time.Duration, err error) {
	m.passes.WithLabelValues(key.Namespace, key.Name).Observe(took.Seconds())
	if err != nil {
		m.failures.WithLabelValues(key.Namespace, key.Name).Inc()
	}
}

func (m *metrics) forget(key types.NamespacedName) {
	m.passes.DeleteLabelValues(key.Namespace, key.Name)
	m.failures.DeleteLabelValues(key.Namespace, key.Name)
	m.events.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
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
