package hosted_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func TestGraphite(t *testing.T) {
	t.Parallel()
	base := func(address string) setup {
		return setup{Metric: v1alpha1.Metric{SuccessCondition: "result == [1.0, 2.5]", Provider: v1alpha1.MetricProvider{
			Graphite: &v1alpha1.GraphiteMetric{Address: address + "/graphite/", Query: "target=app.errors&from=-5min"},
		}}}
	}
	asked := func(targets ...string) http.HandlerFunc {
		query := url.Values{"target": targets, "from": {"-5min"}, "format": {"json"}}
		return request{path: "/graphite/render", query: query}.answer(t, `[{"target":"a","datapoints":[[1.0,10],[null,20],[2.5,30]]}]`)
	}
	query := func(text string) func(*setup) { return func(s *setup) { s.Metric.Provider.Graphite.Query = text } }
	providertest.Conform(t, providertest.Subject{Setup: base, Good: asked("app.errors"), Empty: providertest.JSON(`[{"datapoints":[[null,10]]}]`)})
	check(t, base, []example{
		{name: "several lines", change: query("target=sum(\n  a.*,\n  b\n)\n&from=-5min\n"), serve: asked("sum(a.*,b)"), phase: successful, value: "[1,2.5]"},
		{name: "quoted text", change: query(`target=alias(a;env=x, "5% \" & up")&from=-5min`), serve: asked(`alias(a;env=x,"5% \" & up")`), phase: successful},
		{name: "escapes and format", change: query("target=a%2Cb&target=c&from=-5min&format=png"), serve: asked("a,b", "c"), phase: successful},
		{name: "every series counts", reply: `[{"datapoints":[[1,10]]},{"datapoints":[[9,10]]}]`, when: "all(result, # < 5)", phase: failed, value: "[1,9]"},
		{name: "infinity", reply: `[{"datapoints":[[1e9999,10]]}]`, when: "result[0] < 5", phase: failed, value: "[+Inf]"},
		{name: "no series", reply: `[]`, when: "all(result, # < 5)", phase: errored, says: "no data"},
		{name: "no target", change: query("app.errors"), phase: errored, says: "has no target"},
	})
}
