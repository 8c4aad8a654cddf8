package hosted_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/cloudwatch"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

func cloudWatch(address string) setup {
	return setup{
		Now: now,
		Env: map[string]string{
			"AWS_ENDPOINT_URL_CLOUDWATCH": address, "AWS_REGION": "eu-west-1",
			"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": key + "1", "AWS_SESSION_TOKEN": key,
		},
		Metric: v1alpha1.Metric{
			SuccessCondition: `result[0].Id == "rate" && result[0].Values == [0.5] && len(result[0].Timestamps) == 1`,
			Provider: v1alpha1.MetricProvider{CloudWatch: &v1alpha1.CloudWatchMetric{MetricDataQueries: []v1alpha1.CloudWatchMetricDataQuery{
				{Id: "rate", Expression: new(awkward), Label: new("Rate"), Period: new(intstr.FromInt32(120))},
				{Id: "errors", ReturnData: new(false), MetricStat: &v1alpha1.CloudWatchMetricStat{
					Period: intstr.FromString("60"), Stat: "Sum", Unit: "Count",
					Metric: v1alpha1.CloudWatchMetricStatMetric{
						Namespace: new("AWS/ELB"), MetricName: "Errors",
						Dimensions: []v1alpha1.CloudWatchMetricStatMetricDimension{{Name: "Balancer", Value: "app/web"}},
					},
				}},
			}}},
		},
	}
}

// metricData is a page with the given values for the query "rate", and more elements after it.
func metricData(status, more string, values ...string) string {
	return `<GetMetricDataResponse xmlns="http://monitoring.amazonaws.com/doc/2010-08-01/"><GetMetricDataResult><MetricDataResults>
		<member><Id>rate</Id><Label>Rate</Label><StatusCode>` + status + `</StatusCode>
		<Timestamps>` + strings.Repeat("<member>2027-01-15T07:58:00Z</member>", len(values)) + `</Timestamps>
		<Values>` + members(values) + `</Values></member>
		</MetricDataResults>` + more + `</GetMetricDataResult></GetMetricDataResponse>`
}

func members(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return "<member>" + strings.Join(values, "</member><member>") + "</member>"
}

func TestCloudWatch(t *testing.T) {
	t.Parallel()
	asked := func(start string) http.HandlerFunc {
		const rate, stat = "MetricDataQueries.member.1.", "MetricDataQueries.member.2.MetricStat."
		answer := request{method: http.MethodPost, path: "/", header: map[string]string{"X-Amz-Security-Token": key}, form: url.Values{
			"Action": {"GetMetricData"}, "Version": {"2010-08-01"}, "StartTime": {start}, "EndTime": {"2027-01-15T08:00:00Z"},
			rate + "Id": {"rate"}, rate + "Expression": {awkward}, rate + "Label": {"Rate"}, rate + "Period": {"120"},
			"MetricDataQueries.member.2.Id": {"errors"}, "MetricDataQueries.member.2.ReturnData": {"false"},
			stat + "Period": {"60"}, stat + "Stat": {"Sum"}, stat + "Unit": {"Count"},
			stat + "Metric.Namespace": {"AWS/ELB"}, stat + "Metric.MetricName": {"Errors"},
			stat + "Metric.Dimensions.member.1.Name": {"Balancer"}, stat + "Metric.Dimensions.member.1.Value": {"app/web"},
		}}.answer(t, metricData("Complete", "<Messages/>", "0.5"))
		return func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); !strings.Contains(got, "/eu-west-1/monitoring/aws4_request") {
				t.Errorf("the request is not signed for CloudWatch: %q", got)
			}
			answer(w, r)
		}
	}
	providertest.Conform(t, providertest.Subject{Setup: cloudWatch, Good: asked("2027-01-15T07:55:00Z"), Empty: providertest.JSON(metricData("Complete", ""))})

	const next = "<NextToken>p+2</NextToken>"
	pages := func(w http.ResponseWriter, r *http.Request) {
		page := metricData("PartialData", next, "1")
		if r.PostFormValue("NextToken") == "p+2" {
			page = metricData("Complete", "", "9")
		}
		_, _ = io.WriteString(w, page)
	}
	second := func(s *setup) *v1alpha1.CloudWatchMetricDataQuery {
		return &s.Metric.Provider.CloudWatch.MetricDataQueries[1]
	}
	check(t, cloudWatch, []example{
		{name: "interval", change: func(s *setup) { s.Metric.Provider.CloudWatch.Interval = "1h" }, serve: asked("2027-01-15T07:00:00Z"), phase: successful},
		{name: "pages", serve: pages, when: "len(result) == 1 && result[0].Values == [1.0, 9.0]", phase: successful},
		{name: "endless pages", reply: metricData("PartialData", next, "1"), phase: errored, says: "more than 10 pages"},
		{name: "partial", reply: metricData("PartialData", "", "1"), phase: errored, says: "PartialData"},
		{name: "forbidden", reply: metricData("Forbidden", ""), when: "true", phase: errored, says: "Forbidden"},
		{name: "internal error", reply: metricData("InternalError", next, "1"), phase: errored, says: "InternalError"},
		{name: "too many metrics", phase: errored, says: "MaxMetricsExceeded",
			reply: metricData("Complete", "<Messages><member><Code>MaxMetricsExceeded</Code><Value>Too many</Value></member></Messages>", "1")},
		{name: "a missing entry", change: func(s *setup) { second(s).ReturnData = nil }, reply: metricData("Complete", "", "1"), phase: errored, says: `query "errors"`},
		{name: "no values", reply: metricData("Complete", ""), when: "len(result[0].Values) > 0", phase: failed, says: "no data"},
		{name: "bad period", change: func(s *setup) { second(s).MetricStat.Period = intstr.FromString("1m") }, phase: errored, says: "metricDataQueries[1]: period"},
		{name: "nothing to read", change: func(s *setup) { second(s).MetricStat = nil }, phase: errored, says: "exactly one"},
	})
}

func TestCloudWatchEndpoint(t *testing.T) {
	t.Parallel()
	for region, want := range map[string]string{
		"eu-west-1":  "https://monitoring.eu-west-1.amazonaws.com",
		"cn-north-1": "https://monitoring.cn-north-1.amazonaws.com.cn",
	} {
		if got := cloudwatch.Endpoint(region); got != want {
			t.Errorf("the endpoint in %s is %s, want %s", region, got, want)
		}
	}
}
