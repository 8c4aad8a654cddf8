package controller

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/types"
)

func scrapeRequest(encoding string) *http.Request {
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept-Encoding", encoding)
	return request
}

func TestScrapeIsWrittenAsTheClientLibraryWould(t *testing.T) {
	const awkward = "a \"b\"\n\\c"
	values := []float64{math.Inf(-1), -1, 0, 0.25, 1, 65536, 1.7e9, math.Inf(1), math.NaN()}
	object := prometheus.Labels{"cluster": awkward, "namespace": webKey.Namespace, "name": webKey.Name}

	registry := prometheus.NewRegistry()
	register, loop := promauto.With(registry), newRolloutMetrics(prometheus.NewRegistry(), nil).loops[rolloutKind]
	gauges := register.NewGaugeVec(prometheus.GaugeOpts{Name: valueDesc.name, Help: valueDesc.help, ConstLabels: object}, valueDesc.labels)
	for i, value := range values {
		gauges.WithLabelValues("errors", fmt.Sprint(i), awkward, "").Set(value)
	}
	passes := register.NewHistogram(prometheus.HistogramOpts{Name: loop.passes.name, Help: loop.passes.help, ConstLabels: object, Buckets: passBuckets[:]})
	for _, took := range []time.Duration{time.Second / 4, 2 * time.Second} {
		passes.Observe(took.Seconds())
		loop.observePass(webKey, took, nil)
	}
	register.NewCounterVec(prometheus.CounterOpts{Name: loop.events.name, Help: loop.events.help, ConstLabels: object}, loop.events.labels).WithLabelValues("Normal", "Done").Inc()
	loop.countEvent(webKey, "Normal", "Done")
	want := httptest.NewRecorder()
	scrapeHandler(func(*scrape) prometheus.Gatherer { return registry })(want, scrapeRequest(""))

	ours := scrapeHandler(func(objects *scrape) prometheus.Gatherer {
		out := objects.in(awkward)
		loop.addSeries(out, func(types.NamespacedName) bool { return true })
		for i, value := range values {
			out.of(webKey).gauge(valueDesc, value, "errors", fmt.Sprint(i), awkward, "")
		}
		return prometheus.Gatherers{}
	})
	for encoding, packed := range map[string]bool{"": false, "gzip;q=0": false, "gzip": true, "zstd, gzip;q=0.5": true} {
		answer := httptest.NewRecorder()
		ours(answer, scrapeRequest(encoding))
		if got := answer.Header().Get("Content-Encoding"); (got == "gzip") != packed {
			t.Fatalf("%q was answered in the encoding %q", encoding, got)
		}
		var body io.Reader = answer.Body
		if packed {
			var err error
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatal(err)
			}
		}
		got, err := io.ReadAll(body)
		if diff := cmp.Diff(want.Body.String(), string(got)); err != nil || diff != "" || !strings.Contains(string(got), `le="0.25"} 1`) {
			t.Errorf("%q: %v, -want +got:\n%s", encoding, err, diff)
		}
	}
}

func TestScrapeKeepsEverySampleOfALargeFamily(t *testing.T) {
	var want []string
	got := seriesOf(t, func(out series) {
		for i := range 2*sampleChunk + 1 {
			name := fmt.Sprintf("web-%04d", i)
			out.of(types.NamespacedName{Namespace: "shop", Name: name}).gauge(desiredDesc, float64(i))
			want = append(want, fmt.Sprint(desiredDesc.name, "|", name, "|shop ", i))
		}
	})
	wantSeries(t, got, want...)
}

// BenchmarkScrape serves the series of 10,000 settled Rollouts, each with ten kinds of events behind it.
func BenchmarkScrape(b *testing.B) {
	loop, ro := newRolloutMetrics(prometheus.NewRegistry(), nil).loops[rolloutKind], rolloutFrom(b, "spec: {strategy: {canary: {}}}")
	keys := make([]types.NamespacedName, 10000)
	for i := range keys {
		keys[i] = types.NamespacedName{Namespace: fmt.Sprint("team-", i%100), Name: fmt.Sprint("web-", i)}
		loop.observePass(keys[i], time.Millisecond, nil)
		for reason := range 10 {
			loop.countEvent(keys[i], "Normal", fmt.Sprint("Reason", reason))
		}
	}
	handler := scrapeHandler(func(objects *scrape) prometheus.Gatherer {
		out := objects.in("")
		loop.addSeries(out, func(types.NamespacedName) bool { return true })
		for _, key := range keys {
			out.of(key).ofRollout(ro)
		}
		return prometheus.Gatherers{}
	})
	for _, encoding := range []string{"identity", "gzip"} {
		b.Run(encoding, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				handler(&httptest.ResponseRecorder{}, scrapeRequest(encoding))
			}
		})
	}
}
