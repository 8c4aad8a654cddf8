// Package datadog measures with Datadog's timeseries query (v1) or its scalar query (v2).
package datadog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// Measure runs the metric's query over its interval.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Datadog
	if err := validate(spec); err != nil {
		return provider.Reading{}, err
	}
	interval, err := provider.Duration("datadog.interval", spec.Interval, 5*time.Minute)
	if err != nil {
		return provider.Reading{}, err
	}
	timeout, err := provider.Duration("datadog.requestTimeout", spec.RequestTimeout, 10*time.Second)
	if err != nil {
		return provider.Reading{}, err
	}
	account, err := findAccount(ctx, r, spec.SecretRef)
	if err != nil {
		return provider.Reading{}, err
	}
	call := provider.Call{URL: account.address, Header: account.header(), Timeout: timeout}
	if spec.ApiVersion == "v2" {
		return queryScalar(ctx, r, call, r.Now.Add(-interval))
	}
	return querySeries(ctx, r, call, r.Now.Add(-interval))
}

func validate(spec *v1alpha1.DatadogMetric) error {
	v2 := spec.ApiVersion == "v2"
	switch {
	case !v2 && cmp.Or(spec.ApiVersion, "v1") != "v1":
		return fmt.Errorf("datadog.apiVersion is %q, but must be v1 or v2", spec.ApiVersion)
	case (spec.Query == "") == (len(spec.Queries) == 0):
		return errors.New("set exactly one of datadog.query and datadog.queries")
	case !v2 && (len(spec.Queries) > 0 || spec.Formula != ""):
		return errors.New("datadog.queries and datadog.formula need apiVersion v2")
	case !v2 && cmp.Or(spec.Aggregator, "last") != "last":
		return errors.New("datadog.aggregator needs apiVersion v2")
	case spec.Formula != "" && len(spec.Queries) == 0:
		return errors.New("datadog.formula needs datadog.queries")
	case spec.Formula == "" && len(spec.Queries) > 1:
		return errors.New("datadog.queries has several queries, so datadog.formula must combine them")
	}
	return nil
}

func querySeries(ctx context.Context, r *provider.Request, call provider.Call, from time.Time) (reading provider.Reading, err error) {
	call.URL, err = provider.Endpoint(call.URL, "api/v1/query", url.Values{
		"query": {r.Metric.Provider.Datadog.Query},
		"from":  {strconv.FormatInt(from.Unix(), 10)},
		"to":    {strconv.FormatInt(r.Now.Unix(), 10)},
	})
	if err != nil {
		return reading, err
	}
	var reply seriesReply
	if err := r.FetchJSON(ctx, call, &reply); err != nil {
		return reading, err
	}
	if len(reply.Series) > 1 {
		reading.Message = fmt.Sprintf("only the first of %d series was judged; apiVersion v2 returns them all", len(reply.Series))
	}
	reading.Result, err = reply.result()
	return reading, err
}

type scalarRequest struct {
	Data struct {
		Type       string `json:"type"`
		Attributes struct {
			From     int64        `json:"from"`
			To       int64        `json:"to"`
			Queries  []namedQuery `json:"queries"`
			Formulas []formula    `json:"formulas,omitempty"`
		} `json:"attributes"`
	} `json:"data"`
}

type namedQuery struct {
	DataSource string `json:"data_source"`
	Name       string `json:"name"`
	Query      string `json:"query"`
	Aggregator string `json:"aggregator"`
}

type formula struct {
	Formula string `json:"formula"`
}

func queryScalar(ctx context.Context, r *provider.Request, call provider.Call, from time.Time) (reading provider.Reading, err error) {
	spec := r.Metric.Provider.Datadog
	queries := spec.Queries
	if len(queries) == 0 {
		queries = map[string]string{"query": spec.Query}
	}
	var request scalarRequest
	request.Data.Type = "scalar_request"
	attributes := &request.Data.Attributes
	attributes.From, attributes.To = from.UnixMilli(), r.Now.UnixMilli()
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		attributes.Queries = append(attributes.Queries, namedQuery{"metrics", name, queries[name], cmp.Or(spec.Aggregator, "last")})
	}
	if spec.Formula != "" {
		attributes.Formulas = []formula{{spec.Formula}}
	}

	if call.URL, err = provider.Endpoint(call.URL, "api/v2/query/scalar", nil); err != nil {
		return reading, err
	}
	var reply scalarReply
	if err := r.PostJSON(ctx, call, request, &reply); err != nil {
		return reading, err
	}
	reading.Result, err = reply.result()
	if values, grouped := reading.Result.([]float64); grouped {
		reading.Metadata = reply.groups(values)
	}
	return reading, err
}
