package hosted_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func TestSkyWalking(t *testing.T) {
	t.Parallel()
	base := func(address string) setup {
		return setup{Now: now, Metric: v1alpha1.Metric{SuccessCondition: "result.apdex.values.values[0].value == 9900", Provider: v1alpha1.MetricProvider{
			SkyWalking: &v1alpha1.SkyWalkingMetric{Address: address, Query: awkward},
		}}}
	}
	inZone := func(zone string, next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("getTimeInfo")) {
				providertest.JSON(`{"data":{"getTimeInfo":{"timezone":"`+zone+`"}}}`)(w, r)
				return
			}
			next(w, r)
		}
	}
	asked := func(zone, start, end string) http.HandlerFunc {
		body := `{"query":` + quoted(awkward) + `,"variables":{"duration":{"step":"MINUTE","start":"2027-01-15 ` + start + `","end":"2027-01-15 ` + end + `"}}}`
		return inZone(zone, request{method: http.MethodPost, path: "/graphql", json: body}.answer(t, `{"data":{"apdex":{"label":null,"values":{"values":[{"value":9900}]}}}}`))
	}
	reply := func(body string) http.HandlerFunc { return inZone("+0000", providertest.JSON(body)) }
	providertest.Conform(t, providertest.Subject{
		Setup: base, Good: asked("+0000", "0755", "0800"), Empty: reply(`{"data":{"apdex":{"label":"a","values":{"values":[]}}}}`),
	})
	check(t, base, []example{
		{name: "east", serve: asked("+0800", "1555", "1600"), phase: successful},
		{name: "west, with an interval", change: func(s *setup) { s.Metric.Provider.SkyWalking.Interval = "1h" }, serve: asked("-0330", "0330", "0430"), phase: successful},
		{name: "errors beside data", serve: reply(`{"errors":[{"message":"storage is down"}],"data":{"a":1}}`), phase: errored, says: "storage is down"},
		{name: "a bad expression", serve: reply(`{"data":{"a":{"type":"UNKNOWN","results":[],"error":"no such metric"}}}`), when: "true", phase: errored, says: "no such metric"},
		{name: "filled with zeros", serve: reply(`{"data":{"a":{"values":{"values":[{"value":0,"isEmptyValue":true}]}}}}`), phase: inconclusive, says: "no data"},
		{name: "one field of two is empty", serve: reply(`{"data":{"a":1,"b":{"results":[{"values":[{"id":"1","value":null}]}]}}}`), phase: inconclusive, says: "no data"},
		{name: "no fields", serve: reply(`{"data":{}}`), when: "true", phase: errored, says: "no data"},
	})
}
