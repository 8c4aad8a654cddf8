package hosted_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func TestNewRelic(t *testing.T) {
	t.Parallel()
	base := func(address string) setup {
		return setup{
			Metric: v1alpha1.Metric{SuccessCondition: "result.rate == 99.5", Provider: v1alpha1.MetricProvider{NewRelic: &v1alpha1.NewRelicMetric{Query: awkward}}},
			Secrets: map[string]map[string]string{
				"outrigger/newrelic": {"personal-api-key": key, "account-id": "1234\n", "base-url-nerdgraph": address + "/graphql"},
			},
		}
	}
	rows := func(results, messages string) string {
		return `{"data":{"actor":{"account":{"nrql":{"results":[` + results + `],"metadata":{"messages":[` + messages + `]}}}}}}`
	}
	asked := func(timeout string) http.HandlerFunc {
		document := strings.Join([]string{
			"query($accountId: Int!, $query: Nrql!, $timeout: Seconds) {",
			"  actor { account(id: $accountId) { nrql(query: $query, timeout: $timeout) { results metadata { messages } } } }",
			"}",
		}, "\n")
		body := `{"query":` + quoted(document) + `,"variables":{"accountId":1234,"timeout":` + timeout + `,"query":` + quoted(awkward) + `}}`
		return request{method: http.MethodPost, path: "/graphql", header: map[string]string{"Api-Key": key}, json: body}.answer(t, rows(`{"rate":99.5}`, ""))
	}
	providertest.Conform(t, providertest.Subject{Setup: base, Good: asked("5"), Empty: providertest.JSON(rows("", ""))})
	if got := base(providertest.Serve(t, asked("5"))).Take(t).Metadata; got["ResolvedNewRelicQuery"] != awkward {
		t.Errorf("the metadata is %v", got)
	}
	check(t, base, []example{
		{name: "profile and timeout", serve: asked("60"), phase: successful, value: `{"rate":99.5}`, change: func(s *setup) {
			s.Metric.Provider.NewRelic.Profile, s.Metric.Provider.NewRelic.Timeout = "team", new(int64(60))
			s.Secrets = map[string]map[string]string{"outrigger/team": s.Secrets["outrigger/newrelic"]}
		}},
		{name: "several rows", reply: rows(`{"n":1},{"n":2}`, ""), when: "result[1].n == 2", phase: successful},
		{name: "no rows", reply: rows("", ""), when: "true", phase: errored, says: "no data"},
		{name: "a null", reply: rows(`{"rate":null}`, ""), phase: inconclusive, says: "no data"},
		{name: "a null percentile", reply: rows(`{"count":0,"percentile":{"95":null}}`, ""), phase: inconclusive, says: "no data"},
		{name: "a null beside a failure", reply: rows(`{"n":9,"rate":null}`, ""), change: func(s *setup) { s.Metric.FailureCondition = "result.n > 5" }, phase: failed},
		{name: "a null with a guard", reply: rows(`{"rate":null}`, ""), when: "(result.rate ?? 100) > 99", phase: successful, says: "no data"},
		{name: "errors beside data", reply: `{"errors":[{"message":"NRDB query timeout"}],` + rows(`{"n":1}`, "")[1:], phase: errored, says: "NRDB query timeout"},
		{name: "cut short", reply: rows(`{"n":1}`, `"The inspected count limit was reached"`), phase: errored, says: "incomplete"},
		{name: "a remark", reply: rows(`{"n":1}`, `"SystemSample has a newer name"`), phase: successful, says: "newer name"},
		{name: "bad account", change: func(s *setup) { s.Secrets["outrigger/newrelic"]["account-id"] = "mine" }, phase: errored, says: "account-id"},
		{name: "bad region", phase: errored, says: "must be us or eu", change: func(s *setup) {
			s.Secrets["outrigger/newrelic"] = map[string]string{"personal-api-key": key, "account-id": "1", "region": "mars"}
		}},
	})
}
