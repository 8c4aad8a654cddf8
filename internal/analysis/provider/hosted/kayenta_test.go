package hosted_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func kayenta(address string) setup {
	return setup{Now: now, Metric: v1alpha1.Metric{Interval: "10m", Provider: v1alpha1.MetricProvider{Kayenta: &v1alpha1.KayentaMetric{
		Address: address, Application: "a&b", CanaryConfigName: "latency",
		MetricsAccountName: "metrics", ConfigurationAccountName: "configs", StorageAccountName: "results",
		Threshold: v1alpha1.KayentaThreshold{Pass: 90, Marginal: 75},
		Scopes: []v1alpha1.KayentaScope{{
			Name:            "default",
			ControlScope:    v1alpha1.ScopeDetail{Scope: awkward, Region: "west", Step: 60, Start: "2027-01-14T09:00:00+01:00", End: "2027-01-14T08:30:00Z"},
			ExperimentScope: v1alpha1.ScopeDetail{Scope: "canary", Region: "east", Step: 30},
		}},
	}}}}
}

// kayentaServer expects the canary's period to begin at start, and gives status as the judgement's.
func kayentaServer(t *testing.T, start, status string) http.HandlerFunc {
	mux := http.NewServeMux()
	mux.Handle("/canaryConfig", request{path: "/canaryConfig", query: url.Values{"application": {"a&b"}, "configurationAccountName": {"configs"}}}.
		answer(t, `[{"id":"c1","name":"errors"},{"id":"c2","name":"latency"}]`))
	mux.Handle("/canary/c2", request{
		method: http.MethodPost, path: "/canary/c2",
		query: url.Values{"application": {"a&b"}, "configurationAccountName": {"configs"}, "metricsAccountName": {"metrics"}, "storageAccountName": {"results"}},
		json: `{"thresholds":{"pass":90,"marginal":75},"scopes":{"default":{
			"controlScope":{"scope":` + quoted(awkward) + `,"region":"west","location":"west","step":60,"start":"2027-01-14T08:00:00Z","end":"2027-01-14T08:30:00Z"},
			"experimentScope":{"scope":"canary","region":"east","location":"east","step":30,"start":"2027-01-15T` + start + `:00Z","end":"2027-01-15T08:00:00Z"}}}}`,
	}.answer(t, `{"canaryExecutionId":"e1"}`))
	mux.Handle("/canary/e1", request{path: "/canary/e1", query: url.Values{"storageAccountName": {"results"}}}.answer(t, status))
	return mux.ServeHTTP
}

func TestKayenta(t *testing.T) {
	t.Parallel()
	ends := func(status string) http.HandlerFunc { return kayentaServer(t, "07:50", status) }
	scores := func(score float64, finding string) http.HandlerFunc {
		return ends(fmt.Sprintf(`{"complete":true,"status":"succeeded","result":{"judgeResult":{"score":{"score":%v},"results":[{"classification":%q}]}}}`, score, finding))
	}
	providertest.Conform(t, providertest.Subject{Setup: kayenta, Good: scores(90, "Pass"), Empty: scores(100, "Nodata")})
	check(t, kayenta, []example{
		{name: "just below pass", serve: scores(89.9, "High"), phase: inconclusive, value: "89.9", says: "threshold.pass (90)"},
		{name: "marginal", serve: scores(75, "High"), phase: inconclusive},
		{name: "below marginal", serve: scores(74.9, "High"), when: "true", phase: failed, says: "conditions do not apply"},
		{name: "no score", serve: ends(`{"complete":true,"status":"succeeded"}`), phase: errored, says: "no score"},
		{name: "no state", serve: ends(`{}`), phase: errored},
		{name: "a failed judgement", serve: ends(`{"complete":true,"status":"terminal","exception":{"details":{"error":"store is down"}}}`), phase: errored, says: "store is down"},
		{name: "unknown configuration", reply: `[{"id":"c1","name":"errors"}]`, phase: errored, says: `no canary configuration "latency"`},
		{name: "no period", change: func(s *setup) { s.Metric.Interval = "" }, phase: errored, says: "scopes[0].experimentScope"},
		{name: "bad time", change: func(s *setup) { s.Metric.Provider.Kayenta.Scopes[0].ControlScope.End = "noon" }, phase: errored, says: "RFC 3339"},
	})
}

func TestKayentaFollowsAJudgement(t *testing.T) {
	t.Parallel()
	s := kayenta(providertest.Serve(t, kayentaServer(t, "07:00", `{"complete":false,"status":"running"}`)))
	s.Metric.Provider.Kayenta.Lookback = true
	run, task := s.Run()
	run.Status.StartedAt.Time = now.Add(-time.Hour)
	first := s.Measurer().Take(t.Context(), run, task).Measurement
	if first.Metadata["canaryExecutionId"] != "e1" || first.ResumeAt == nil || !first.ResumeAt.Time.Equal(now.Add(15*time.Second)) {
		t.Fatalf("want execution e1, to be resumed in 15s; got %+v", first)
	}

	task.Op, task.Previous = analysis.Resume, &first
	providertest.Expect(t, s.Measurer().Take(t.Context(), run, task), v1alpha1.AnalysisPhaseRunning)
	s.Now = now.Add(61 * time.Minute)
	providertest.Expect(t, s.Measurer().Take(t.Context(), run, task), errored, "not complete after 1h")
	task.Op = analysis.Terminate
	providertest.Expect(t, s.Measurer().Take(t.Context(), run, task), inconclusive)
}
