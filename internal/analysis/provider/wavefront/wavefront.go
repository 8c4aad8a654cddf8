// Package wavefront measures with Wavefront's chart API.
package wavefront

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// staleAfter is the age from which a point no longer speaks for the present.
const staleAfter = 5 * time.Minute

type reply struct {
	ErrorType, ErrorMessage, Warnings string

	Timeseries []struct {
		Data [][2]*float64 // time in seconds, value
	}
}

// Measure returns the newest value of each series of the metric's query.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Wavefront
	secret, err := r.ControllerSecrets.Get(ctx, "wavefront-api-tokens")
	if err != nil {
		return provider.Reading{}, err
	}
	// The whole address is the key, so a metric cannot have a token sent to another server or port.
	token, err := r.Credential(secret, spec.Address)
	if err != nil {
		return provider.Reading{}, fmt.Errorf("no token for wavefront.address: %w", err)
	}
	address := spec.Address
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	endpoint, err := provider.Endpoint(address, "api/v2/chart/api", url.Values{
		"q":      {spec.Query},
		"s":      {strconv.FormatInt(r.Now.Add(-staleAfter).UnixMilli(), 10)},
		"e":      {strconv.FormatInt(r.Now.UnixMilli(), 10)},
		"g":      {"s"},
		"i":      {"false"}, // No series that has points only outside the window.
		"strict": {"true"},  // No points outside it.
		"sorted": {"true"},  // result[0] is the same series each time.
	})
	if err != nil {
		return provider.Reading{}, fmt.Errorf("wavefront.address: %w", err)
	}
	var answer reply
	call := provider.Call{URL: endpoint, Header: http.Header{"Authorization": {"Bearer " + token}, "Accept": {"application/json"}}}
	if err := r.FetchJSON(ctx, call, &answer); err != nil {
		return provider.Reading{}, err
	}
	return answer.reading()
}

func (r *reply) reading() (provider.Reading, error) {
	switch {
	case r.ErrorMessage != "" || r.ErrorType != "" && r.ErrorType != "N/A":
		return provider.Reading{}, fmt.Errorf("the query failed: %s (%s)", r.ErrorMessage, r.ErrorType)
	case provider.Incomplete(r.Warnings):
		return provider.Reading{}, fmt.Errorf("the result is incomplete: %s", r.Warnings)
	case len(r.Timeseries) == 0:
		return provider.Reading{}, errors.New(strings.TrimSuffix("no data: the query returned no series: "+r.Warnings, ": "))
	}
	values := make([]float64, len(r.Timeseries))
	for i, series := range r.Timeseries {
		points := slices.DeleteFunc(series.Data, func(point [2]*float64) bool { return point[1] == nil })
		if len(points) == 0 {
			return provider.Reading{}, fmt.Errorf("no data: series %d of %d has no point in the last %s", i+1, len(values), staleAfter)
		}
		values[i] = *points[len(points)-1][1]
	}
	if len(values) == 1 {
		return provider.Reading{Result: values[0], Message: r.Warnings}, nil
	}
	return provider.Reading{Result: values, Message: r.Warnings}, nil
}
