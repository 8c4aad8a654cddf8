package hosted_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func TestInfluxDB(t *testing.T) {
	t.Parallel()
	base := func(address string) setup {
		return setup{
			Metric:  v1alpha1.Metric{SuccessCondition: "result[0] == 0.5", Provider: v1alpha1.MetricProvider{Influxdb: &v1alpha1.InfluxdbMetric{Query: awkward}}},
			Secrets: map[string]map[string]string{"outrigger/influxdb": {"address": address, "authToken": key, "org": "R&D"}},
		}
	}
	table := func(datatype string, values ...string) string {
		text := "#datatype,string,long," + datatype + "\r\n#group,false,false,false\r\n#default,_result,,\r\n,result,table,_value\r\n"
		for _, value := range values {
			text += ",,0," + value + "\r\n"
		}
		return text + "\r\n"
	}
	const failure = "#datatype,string,string\r\n#group,true,true\r\n#default,,\r\n,error,reference\r\n"
	good := request{
		method: http.MethodPost, path: "/api/v2/query", query: url.Values{"org": {"R&D"}}, header: map[string]string{"Authorization": "Token " + key},
		json: `{"type":"flux","dialect":{"annotations":["datatype","group","default"],"header":true},"query":` + quoted(awkward) + `}`,
	}.answer(t, table("double", "0.5"))
	providertest.Conform(t, providertest.Subject{Setup: base, Good: good, Empty: providertest.JSON("\r\n")})
	check(t, base, []example{
		{name: "profile", serve: good, phase: successful, change: func(s *setup) {
			s.Metric.Provider.Influxdb.Profile = "team"
			s.Secrets = map[string]map[string]string{"outrigger/team": s.Secrets["outrigger/influxdb"]}
		}},
		{
			name: "tables of each type", phase: successful, value: `[0.5,1.5,-3,4,true,"a,b","2027-01-15T08:00:00Z"]`,
			reply: table("double", "0.5", "1.5") + table("long", "-3") + table("unsignedLong", "4") + table("boolean", "true") +
				table("string", `"a,b"`) + table("dateTime:RFC3339", "2027-01-15T08:00:00Z"),
		},
		{name: "an error after records", reply: table("double", "0.5") + failure + ",memory allocation limit reached,\r\n", phase: errored, says: "memory allocation"},
		{name: "an error cut short", reply: table("double", "0.5") + failure, phase: errored, says: "breaks off"},
		{name: "a row cut short", reply: table("double", "0.5") + ",,0", phase: errored, says: "3 columns"},
		{name: "an empty table", reply: table("double"), when: "all(result, # < 1)", phase: errored, says: "no data"},
		{name: "a null", reply: table("double", ""), phase: inconclusive, says: "no data"},
		{name: "NaN", reply: table("double", "NaN"), phase: inconclusive, says: "NaN"},
		{name: "no value column", reply: "#datatype,string,double\n,result,rate\n,,1\n", phase: errored, says: "rename"},
	})
}
