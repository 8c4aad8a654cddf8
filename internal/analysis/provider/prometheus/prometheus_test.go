package prometheus_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

const (
	successful = v1alpha1.AnalysisPhaseSuccessful
	errored    = v1alpha1.AnalysisPhaseError

	addressVariable = "ARGO_ROLLOUTS_PROMETHEUS_ADDRESS"
)

var one = data("vector", `[{"metric": {}, "value": [1.5, "1"]}]`)

func TestMain(m *testing.M) {
	providertest.IsolateAWS()
	os.Exit(m.Run())
}

func data(kind, result string) http.HandlerFunc {
	return providertest.JSON(`{"status": "success", "data": {"resultType": "` + kind + `", "result": ` + result + `}}`)
}

func setup(spec v1alpha1.PrometheusMetric) providertest.Setup {
	spec.Query = `up{a="b+c"}`
	return providertest.Setup{
		Metric: v1alpha1.Metric{Provider: v1alpha1.MetricProvider{Prometheus: &spec}},
		Now:    time.Unix(1_800_000_000, 0),
		Env:    map[string]string{"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "signing-key", "AWS_SESSION_TOKEN": providertest.Credential},
	}
}

func TestConforms(t *testing.T) {
	for name, auth := range map[string]v1alpha1.Authentication{
		"basic": {BasicAuth: v1alpha1.BasicAuthConfig{Username: "me", Password: providertest.Credential}},
		"sigv4": {Sigv4: v1alpha1.Sigv4Config{Region: "eu-west-1"}},
	} {
		t.Run(name, func(t *testing.T) {
			providertest.Conform(t, providertest.Subject{
				Setup: func(address string) providertest.Setup {
					s := setup(v1alpha1.PrometheusMetric{Authentication: auth})
					s.Env[addressVariable] = address
					return s
				},
				Good:  one,
				Empty: data("vector", "[]"),
			})
		})
	}
}

func TestResult(t *testing.T) {
	for name, c := range map[string]struct {
		reply       http.HandlerFunc
		condition   string
		phase       v1alpha1.AnalysisPhase
		value, says string
	}{
		"scalar":     {data("scalar", `[1, "1e-7"]`), "result < 1", successful, "0.0000001", ""},
		"vector":     {data("vector", `[{"value": [1, "2"]}, {"value": [1, "+Inf"]}]`), "result[0] == 2", successful, "[2,+Inf]", ""},
		"matrix":     {data("matrix", `[{"values": [[1, "1"], [2, "2"]]}, {"values": [[1, "3"]]}]`), "len(result) == 3", successful, "[1,2,3]", ""},
		"NaN":        {data("vector", `[{"value": [1, "NaN"]}]`), "", v1alpha1.AnalysisPhaseInconclusive, "[NaN]", "NaN"},
		"guarded":    {data("vector", `[]`), "len(result) == 0", successful, "[]", "no data"},
		"string":     {data("string", `[1, "a"]`), "", errored, "", "must give a scalar"},
		"histogram":  {data("vector", `[{"histogram": [1, {"count": "1"}]}]`), "", errored, "", "histogram_quantile"},
		"no sample":  {data("vector", `[{"metric": {}}]`), "", errored, "", "a sample is not"},
		"null value": {data("scalar", `[1, null]`), "", errored, "", "a sample is not"},
		"error":      {providertest.JSON(`{"status": "error", "errorType": "timeout", "error": "slow"}`), "", errored, "", "timeout: slow"},
		"warning":    {data("scalar", `[1, "1"]}, "warnings": ["a store is down"], "x": {`), "", errored, "", "a store is down"},
		"annotation": {data("scalar", `[1, "1"]}, "warnings": ["PromQL info: a gauge?", "PromQL warning: odd", "2 more warning annotations omitted"], "x": {`), "", successful, "1", "a gauge?"},
		"partial":    {data("scalar", `[1, "1"]}, "isPartial": true, "x": {`), "", errored, "", "partial"},
	} {
		t.Run(name, func(t *testing.T) {
			s := setup(v1alpha1.PrometheusMetric{Address: providertest.Serve(t, c.reply)})
			s.Metric.SuccessCondition = c.condition
			outcome := s.Take(t)
			providertest.Expect(t, outcome, c.phase, c.says)
			if outcome.Measurement.Value != c.value || outcome.Metadata["ResolvedPrometheusQuery"] != `up{a="b+c"}` {
				t.Errorf("value %q (want %q), metadata %v", outcome.Measurement.Value, c.value, outcome.Metadata)
			}
		})
	}
}

func TestAnAddressCanAcceptPartialResults(t *testing.T) {
	address := providertest.Serve(t, data("scalar", `[1, "1"]}, "warnings": ["a store is down"], "x": {`))
	outcome := setup(v1alpha1.PrometheusMetric{Address: address + "?partial_response=true"}).Take(t)
	providertest.Expect(t, outcome, successful, "a store is down")
}

func TestRangeQueryThroughAProxyThatOnlyAllowsGET(t *testing.T) {
	address := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		const want = "/prom/api/v1/query_range?end=1800000000&query=up%7Ba%3D%22b%2Bc%22%7D&start=1799999400&step=90"
		if r.URL.String() != want || r.Header.Get("X-Scope-OrgID") != "shop" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		one(w, r)
	})
	const end = `date("2027-01-15T08:00:00Z")`
	for period, fault := range map[v1alpha1.PrometheusRangeQueryArgs]string{
		{Start: end + ` - duration("10m")`, End: end, Step: "1m30s"}: "",
		{Start: "5", End: "now()", Step: "1m"}:                       "rangeQuery.start",
		{Start: "now()", Step: "1m"}:                                 "rangeQuery.end",
		{Start: "now()", End: `now() - duration("1h")`, Step: "1m"}:  "before start",
		{Start: "now()", End: "now()"}:                               "rangeQuery.step",
	} {
		headers := []v1alpha1.WebMetricHeader{{Key: "X-Scope-OrgID", Value: "shop"}}
		outcome := setup(v1alpha1.PrometheusMetric{Address: address + "/prom/", RangeQuery: &period, Headers: headers}).Take(t)
		if fault == "" {
			providertest.Expect(t, outcome, successful)
		} else {
			providertest.Expect(t, outcome, errored, fault)
		}
	}
}

func TestOnlyTheOperatorsAddressIsSignedFor(t *testing.T) {
	address := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		signed := strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20270115/eu-west-1/aps/aws4_request")
		if operators := strings.HasPrefix(r.URL.Path, "/operator"); signed != operators || !operators && r.Header.Get("X-Amz-Security-Token") != "" {
			t.Errorf("%s got %v", r.URL, r.Header)
		}
		one(w, r)
	})
	auth := v1alpha1.Authentication{Sigv4: v1alpha1.Sigv4Config{Region: "eu-west-1"}}
	for name, c := range map[string]struct {
		spec    v1alpha1.PrometheusMetric
		managed bool
		phase   v1alpha1.AnalysisPhase
		says    string
	}{
		"operator's":  {phase: successful},
		"author's":    {spec: v1alpha1.PrometheusMetric{Address: address + "/aps-workspaces"}, phase: successful, says: "sigv4 is not used"},
		"insecure":    {spec: v1alpha1.PrometheusMetric{Insecure: true}, phase: errored, says: "are not sent"},
		"Host header": {spec: v1alpha1.PrometheusMetric{Headers: []v1alpha1.WebMetricHeader{{Key: "host", Value: "x"}}}, phase: errored, says: "are not sent"},
		"managed":     {managed: true, phase: errored, says: "prometheus.address is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			c.spec.Authentication = auth
			s := setup(c.spec)
			s.Env[addressVariable], s.Managed = address+"/operator", c.managed
			providertest.Expect(t, s.Take(t), c.phase, c.says)
		})
	}
}
