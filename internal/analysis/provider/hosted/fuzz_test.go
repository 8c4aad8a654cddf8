package hosted_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// nowhere is never dialled: a replier takes every call.
const nowhere = "http://127.0.0.1:1"

// replier gives the same reply to all but the calls that only prepare the query.
type replier string

func (reply replier) RoundTrip(r *http.Request) (*http.Response, error) {
	request, _ := io.ReadAll(r.Body)
	switch {
	case strings.Contains(string(request), "getTimeInfo"):
		reply = `{"data":{"getTimeInfo":{"timezone":"+0000"}}}`
	case r.URL.Path == "/canaryConfig":
		reply = `[{"id":"c2","name":"latency"}]`
	case r.URL.Path == "/canary/c2":
		reply = `{"canaryExecutionId":"e1"}`
	}
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.WriteString(string(reply))
	return w.Result(), nil
}

// asking is a metric with this provider. Every Secret that any provider reads is there.
func asking(provider v1alpha1.MetricProvider) setup {
	return setup{Now: now, Metric: v1alpha1.Metric{Provider: provider}, Secrets: map[string]map[string]string{
		"outrigger/influxdb":             {"address": nowhere, "authToken": key},
		"outrigger/newrelic":             {"personal-api-key": key, "account-id": "1", "base-url-nerdgraph": nowhere},
		"outrigger/wavefront-api-tokens": {nowhere: key},
	}}
}

// FuzzReply judges any reply of any provider by a condition that objects to nothing. In a reply, KEY stands for
// the provider's credential.
func FuzzReply(f *testing.F) {
	token := []v1alpha1.WebMetricHeader{{Key: "Authorization", Value: "Bearer " + key}}
	isXML := func(reply []byte) bool { return xml.Unmarshal(reply, new(struct{})) == nil }
	isCSV := func(reply []byte) bool { return strings.Contains(string(reply), "#datatype") }
	providers := []struct {
		setup      setup
		wellFormed func([]byte) bool
		// credential is what the provider sends, and good a reply that passes.
		credential, good string
	}{
		{asking(v1alpha1.MetricProvider{Prometheus: &v1alpha1.PrometheusMetric{Address: nowhere, Query: "up", Headers: token}}), json.Valid, key,
			`{"status":"success","warnings":["PromQL info: KEY"],"data":{"resultType":"vector","result":[{"value":[1,"5"],"values":[[1,"2"]]}]}}`},
		{asking(v1alpha1.MetricProvider{Web: &v1alpha1.WebMetric{URL: nowhere, JSONPath: "{$.a[-1:].b}", Headers: token}}), json.Valid, key, `{"a":[{"b":["KEY",1]}]}`},
		{datadog("v1")(nowhere), json.Valid, key + "1", `{"status":"ok","error":"","series":[{"pointlist":[[1,5],[2,null]]}]}`},
		{datadog("v2")(nowhere), json.Valid, key + "1", `{"data":{"attributes":{"columns":[{"type":"group","values":[["KEY"]]},{"type":"number","values":[5]}]}}}`},
		{asking(v1alpha1.MetricProvider{Graphite: &v1alpha1.GraphiteMetric{Address: nowhere, Query: "target=a"}}), json.Valid, "", `[{"datapoints":[[5,1],[null,2]]}]`},
		{asking(v1alpha1.MetricProvider{Influxdb: &v1alpha1.InfluxdbMetric{}}), isCSV, key, "#datatype,string,double\n#default,,\n,result,_value\n,KEY,5\n"},
		{kayenta(nowhere), json.Valid, "", `{"complete":true,"status":"succeeded","result":{"judgeResult":{"score":{"score":95},"results":[{"classification":"Pass"}]}}}`},
		{asking(v1alpha1.MetricProvider{NewRelic: &v1alpha1.NewRelicMetric{}}), json.Valid, key,
			`{"data":{"actor":{"account":{"nrql":{"results":[{"n":5}],"metadata":{"messages":["KEY"]}}}}}}`},
		{asking(v1alpha1.MetricProvider{SkyWalking: &v1alpha1.SkyWalkingMetric{Address: nowhere}}), json.Valid, "", `{"data":{"a":{"values":[{"value":5}]}},"errors":[]}`},
		{asking(v1alpha1.MetricProvider{Wavefront: &v1alpha1.WavefrontMetric{Address: nowhere}}), json.Valid, key, `{"warnings":"KEY","timeseries":[{"data":[[1,5]]}]}`},
		{cloudWatch(nowhere), isXML, key, `<GetMetricDataResponse><GetMetricDataResult><MetricDataResults><member><Id>rate</Id><Label>KEY</Label>` +
			`<StatusCode>Complete</StatusCode><Values><member>5</member></Values></member></MetricDataResults></GetMetricDataResult></GetMetricDataResponse>`},
	}
	take := func(t testing.TB, which int, reply string) analysis.Outcome {
		s := providers[which].setup
		s.Metric.SuccessCondition, s.Metric.FailureCondition = "", "false"
		s.Transport = replier(strings.ReplaceAll(reply, "KEY", providers[which].credential))
		return s.Take(t)
	}
	for i, p := range providers {
		if got := take(f, i, p.good).Measurement; got.Phase != successful {
			f.Errorf("%s gives %+v", p.good, got)
		}
		f.Add(uint8(i), p.good)
		f.Add(uint8(i), strings.Replace(p.good, "5", "", 1))
		f.Add(uint8(i), strings.Replace(p.good, "5", "null", 1))
	}

	// A zero is a perfect error rate, so none may be made up. The second pattern is for the other ways to spell one.
	zeroValue, zeroReply := regexp.MustCompile(`(^|[\[,:])-?0($|[\],}])`), regexp.MustCompile(`0|[eEpP]-`)
	f.Fuzz(func(t *testing.T, which uint8, reply string) {
		i := int(which) % len(providers)
		outcome := take(t, i, reply)
		got, p := outcome.Measurement, providers[i]
		text := fmt.Sprintln(got.Message, got.Value, got.Metadata, outcome.Metadata)
		switch {
		case got.Phase == "" || strings.Contains(text, "internal error") || !utf8.ValidString(text):
			t.Errorf("the measurement is %+v", outcome)
		case p.credential != "" && strings.Contains(text, p.credential):
			t.Errorf("the credential shows in %s", text)
		case got.Phase != successful:
		case !p.wellFormed([]byte(reply)), strings.Trim(got.Value, `[]{}", `) == "" && !strings.Contains(got.Value, `"`), got.Value == "null":
			t.Errorf("it passes with the value %q", got.Value)
		case zeroValue.MatchString(got.Value) && !zeroReply.MatchString(reply):
			t.Errorf("the value %s has a zero that the reply has not", got.Value)
		}
	})
}
