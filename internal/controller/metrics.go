package controller

import (
	"io"
	"mime"
	"net/http"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"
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
	loops    map[string]*loopMetrics
	requests *requestMetrics
	releases *releaseMetrics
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
	loops := map[string]*loopMetrics{}
	for kind, names := range loopNamesByKind {
		loops[kind] = &loopMetrics{loopNames: names, tallies: map[types.NamespacedName]*tally{}}
	}
	return &metrics{
		registry: registry, labelled: labelled, loops: loops, releases: newReleaseMetrics(promauto.With(labelled)),
		requests: &requestMetrics{loops: loops, counts: map[requestLabels]requestCount{}},
	}
}

// handler adds the objects' series, those of the managed clusters, and controller-runtime's process-wide
// registry, which has the go, process and workqueue series.
func (m *metrics) handler(clusters *fleet) http.Handler {
	return scrapeHandler(func(objects *scrape) prometheus.Gatherer {
		registries := prometheus.Gatherers{m.registry, crmetrics.Registry}
		clusters.home.addSeries(objects.in(""))
		for _, r := range clusters.owned() {
			if connected := r.state().manager; connected != nil {
				registries = append(registries, connected.metrics.registry)
				connected.addSeries(objects.in(r.cluster.Name))
			}
		}
		return registries
	})
}

// scrapeHandler answers in the text format, which every scraper reads.
func scrapeHandler(collect func(objects *scrape) prometheus.Gatherer) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		objects := newScrape()
		families, err := collect(objects).Gather()
		if err != nil {
			http.Error(w, "cannot gather the metrics: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		var out io.Writer = w
		if acceptsGzip(request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // Only an unknown level is an error.
			defer packed.Close()
			out = packed
		}
		// A write fails only when the scraper has gone.
		for _, family := range families {
			if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
				return
			}
		}
		_ = objects.write(out)
	}
}

func acceptsGzip(request *http.Request) bool {
	for offer := range strings.SplitSeq(request.Header.Get("Accept-Encoding"), ",") {
		if name, parameters, err := mime.ParseMediaType(offer); err == nil && name == "gzip" {
			weight, err := strconv.ParseFloat(parameters["q"], 64)
			return err != nil || weight > 0
		}
	}
	return false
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
