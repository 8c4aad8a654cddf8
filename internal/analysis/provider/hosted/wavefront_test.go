package hosted_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func TestWavefront(t *testing.T) {
	t.Parallel()
	base := func(address string) setup {
		return setup{
			Now: now,
			Metric: v1alpha1.Metric{SuccessCondition: "result == 0.25", Provider: v1alpha1.MetricProvider{
				Wavefront: &v1alpha1.WavefrontMetric{Address: address, Query: awkward},
			}},
			Secrets: map[string]map[string]string{"outrigger/wavefront-api-tokens": {address: key}},
		}
	}
	good := request{path: "/api/v2/chart/api", header: map[string]string{"Authorization": "Bearer " + key}, query: url.Values{
		"q": {awkward}, "s": {"1799999700000"}, "e": {"1800000000000"}, "g": {"s"}, "i": {"false"}, "strict": {"true"}, "sorted": {"true"},
	}}.answer(t, `{"granularity":1,"timeseries":[{"label":"a","data":[[1799999900,0.5],[1799999960,0.25]]}]}`)
	providertest.Conform(t, providertest.Subject{Setup: base, Good: good, Empty: providertest.JSON(`{"warnings":"No metrics matching - [a]"}`)})
	const one = `"timeseries":[{"data":[[1,2]]}]}`
	check(t, base, []example{
		{name: "several series", reply: `{"timeseries":[{"data":[[1,2]]},{"data":[[1,3],[2,null]]}]}`, phase: successful, value: "[2,3]"},
		{name: "a series without points", reply: `{"timeseries":[{"data":[[1,2]]},{"data":[]}]}`, when: "true", phase: errored, says: "series 2 of 2"},
		{name: "no series", reply: `{"warnings":"No metrics matching - [a]"}`, when: "true", phase: errored, says: "No metrics matching"},
		{name: "an error beside data", reply: `{"errorType":"QueryExecutionError","errorMessage":"gave up",` + one, phase: errored, says: "gave up"},
		{name: "cut short", reply: `{"warnings":"results are limited to 100 series",` + one, phase: errored, says: "incomplete"},
		{name: "a remark", reply: `{"errorType":"N/A","warnings":"pre-aligned",` + one, phase: successful, says: "pre-aligned"},
		{name: "another address gets no token", change: func(s *setup) { s.Metric.Provider.Wavefront.Address += "/x" }, phase: errored, says: "no token"},
		{name: "a host is asked over TLS", phase: errored, says: "GET https://127.0.0.1", change: func(s *setup) {
			*s = base(strings.TrimPrefix(s.Metric.Provider.Wavefront.Address, "http://"))
		}},
	})
}
