package hosted_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func datadog(version string) func(string) setup {
	return func(address string) setup {
		return setup{
			Now: now,
			Metric: v1alpha1.Metric{SuccessCondition: "result == 0.25", Provider: v1alpha1.MetricProvider{
				Datadog: &v1alpha1.DatadogMetric{ApiVersion: version, Query: awkward},
			}},
			Secrets: map[string]map[string]string{"outrigger/datadog": {"address": address + "\n", "api-key": key + "1\n", "app-key": key + "2"}},
		}
	}
}

func datadogSpec(change func(*v1alpha1.DatadogMetric)) func(*setup) {
	return func(s *setup) { change(s.Metric.Provider.Datadog) }
}

var datadogKeys = map[string]string{"DD-API-KEY": key + "1", "DD-APPLICATION-KEY": key + "2"}

const datadogSeries = `{"status":"ok","res_type":"time_series","series":[{"pointlist":[[1799999880000.0,0.5],[1799999940000.0,0.25]]}]}`

func TestDatadogV1(t *testing.T) {
	t.Parallel()
	since := func(from string) http.HandlerFunc {
		query := url.Values{"query": {awkward}, "from": {from}, "to": {"1800000000"}}
		return request{path: "/api/v1/query", query: query, header: datadogKeys}.answer(t, datadogSeries)
	}
	providertest.Conform(t, providertest.Subject{Setup: datadog(""), Good: since("1799999700"), Empty: providertest.JSON(`{"status":"ok","series":[]}`)})
	check(t, datadog("v1"), []example{
		{name: "interval", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.Interval = "1m" }), serve: since("1799999940"), phase: successful},
		{name: "requestTimeout", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.RequestTimeout = "20ms" }), serve: hang, phase: errored, says: "20ms"},
		{name: "a null is not zero", reply: `{"status":"ok","series":[{"pointlist":[[1,0.9],[2,null]]}]}`, when: "result < 0.1", phase: failed, value: "0.9"},
		{name: "only nulls", reply: `{"status":"ok","series":[{"pointlist":[[2,null]]}]}`, when: "default(result, 1) < 0.1", phase: failed},
		{name: "no data with a guard", reply: `{"status":"ok","series":[]}`, when: "default(result, 0) < 0.1", phase: successful},
		{name: "an error is not no data", reply: `{"status":"error","error":"Rule parse failed","series":[]}`, when: "default(result, 0) < 0.1", phase: errored, says: "Rule parse failed"},
		{name: "no status", reply: `{}`, when: "default(result, 0) < 0.1", phase: errored},
		{name: "several series", reply: `{"status":"ok","series":[{"pointlist":[[1,2]]},{"pointlist":[[1,3]]}]}`, phase: successful, value: "2", says: "first of 2"},
		{name: "bad interval", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.Interval = "-1m" }), phase: errored, says: "datadog.interval"},
		{name: "no query", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.Query = "" }), phase: errored, says: "exactly one"},
		{name: "formula", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.Formula = "a" }), phase: errored, says: "need apiVersion v2"},
		{name: "aggregator", change: datadogSpec(func(d *v1alpha1.DatadogMetric) { d.Aggregator = "max" }), phase: errored, says: "needs apiVersion v2"},
	})
}

func TestDatadogV2(t *testing.T) {
	t.Parallel()
	columns := func(list string) string {
		return `{"data":{"type":"scalar_response","attributes":{"columns":[` + list + `]}}}`
	}
	asked := func(attributes string) http.HandlerFunc {
		body := `{"data":{"type":"scalar_request","attributes":{"from":1799999700000,"to":1800000000000,` + attributes + `}}}`
		return request{method: http.MethodPost, path: "/api/v2/query/scalar", header: datadogKeys, json: body}.answer(t, columns(`{"type":"number","values":[0.25]}`))
	}
	providertest.Conform(t, providertest.Subject{
		Setup: datadog("v2"),
		Good:  asked(`"queries":[{"data_source":"metrics","name":"query","aggregator":"last","query":` + quoted(awkward) + `}]`),
		Empty: providertest.JSON(columns(`{"type":"number","values":[]}`)),
	})
	two := func(formula string) func(*setup) {
		return datadogSpec(func(d *v1alpha1.DatadogMetric) {
			d.Query, d.Queries, d.Formula, d.Aggregator = "", map[string]string{"b": "total", "a": "errors"}, formula, "sum"
		})
	}
	const groups = `{"type":"group","values":[["a"],["b"]]},`
	check(t, datadog("v2"), []example{
		{name: "formula", change: two("a/b"), phase: successful, value: "0.25", serve: asked(`"formulas":[{"formula":"a/b"}],"queries":[
			{"data_source":"metrics","name":"a","aggregator":"sum","query":"errors"},{"data_source":"metrics","name":"b","aggregator":"sum","query":"total"}]`)},
		{name: "two queries without a formula", change: two(""), phase: errored, says: "must combine"},
		{name: "groups", reply: columns(groups + `{"type":"number","values":[1,2]}`), when: "max(result) == 2", phase: successful, value: "[1,2]"},
		{name: "one group", reply: columns(`{"type":"group","values":[["a"]]},{"type":"number","values":[1]}`), phase: successful, value: "[1]"},
		{name: "a group without data", reply: columns(groups + `{"type":"number","values":[1,null]}`), when: "all(result, # < 5)", phase: failed, value: "[1,NaN]"},
		{name: "null", reply: columns(`{"type":"number","values":[null]}`), when: "default(result, 9) < 5", phase: failed},
		{name: "two columns", reply: columns(`{"type":"number","values":[1]},{"type":"number","values":[2]}`), phase: errored, says: "several columns"},
		{name: "errors beside data", reply: `{"errors":"query timed out",` + columns(`{"type":"number","values":[1]}`)[1:], phase: errored, says: "query timed out"},
	})
}

func TestDatadogNamesItsGroups(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1000)
	reply := `{"data":{"attributes":{"columns":[{"type":"group","values":[["eu"],["us"],["us"],["eu"]]},
		{"type":"group","values":[["/a"],["/b"],["/c"],["` + long + `"]]},{"type":"number","values":[1,2,null,0]}]}}}`
	got := datadog("v2")(providertest.Serve(t, providertest.JSON(reply))).Take(t).Measurement.Metadata
	if got["groups"] != `[{"name":"us,/b","value":2},{"name":"eu,/a","value":1}]` || got["groups_truncated"] != "true" {
		t.Errorf("got %v", got)
	}
}

func TestDatadogCredentials(t *testing.T) {
	t.Parallel()
	// move puts the account elsewhere, and leaves other keys in the places that must not be used.
	move := func(to string, ref v1alpha1.SecretRef) func(*setup) {
		return func(s *setup) {
			account := s.Secrets["outrigger/datadog"]
			other := map[string]string{"address": account["address"], "api-key": "other", "app-key": "other"}
			s.Secrets = map[string]map[string]string{"outrigger/datadog": other, "outrigger/team": other, "shop/team": other, "env": other}
			s.Secrets[to] = account
			env := s.Secrets["env"]
			s.Env = map[string]string{"DD_ADDRESS": env["address"], "DD_API_KEY": env["api-key"], "DD_APP_KEY": env["app-key"]}
			s.Metric.Provider.Datadog.SecretRef = ref
		}
	}
	query := url.Values{"query": {awkward}, "from": {"1799999700"}, "to": {"1800000000"}}
	good := request{path: "/api/v1/query", query: query, header: datadogKeys}.answer(t, datadogSeries)
	team := v1alpha1.SecretRef{Name: "team", Namespaced: true}
	check(t, datadog("v1"), []example{
		{name: "environment", change: move("env", v1alpha1.SecretRef{}), serve: good, phase: successful},
		{name: "named", change: move("outrigger/team", v1alpha1.SecretRef{Name: "team"}), serve: good, phase: successful},
		{name: "namespaced", change: move("shop/team", team), serve: good, phase: successful},
		{name: "namespaced without a name", change: move("shop/datadog", v1alpha1.SecretRef{Namespaced: true}), phase: errored, says: "secretRef.name"},
		{name: "an address alone gets no keys", phase: errored, says: `"api-key" is missing or empty in Secret shop/team`, change: func(s *setup) {
			move("shop/team", team)(s)
			delete(s.Secrets["shop/team"], "api-key")
		}},
	})
}
