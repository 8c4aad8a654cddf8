// Package skywalking measures with a GraphQL query on Apache SkyWalking.
package skywalking

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const minuteLayout = "2006-01-02 1504"

// Measure runs the metric's query, with the variable $duration spanning its interval.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.SkyWalking
	interval, err := provider.Duration("skywalking.interval", spec.Interval, 5*time.Minute)
	if err != nil {
		return provider.Reading{}, err
	}
	call := provider.Call{Timeout: 30 * time.Second}
	if call.URL, err = provider.Endpoint(spec.Address, "graphql", nil); err != nil {
		return provider.Reading{}, fmt.Errorf("skywalking.address: %w", err)
	}
	zone, err := serverZone(ctx, r, call)
	if err != nil {
		return provider.Reading{}, fmt.Errorf("asking for the server's time zone: %w", err)
	}
	now := r.Now.In(zone)
	duration := map[string]string{"start": now.Add(-interval).Format(minuteLayout), "end": now.Format(minuteLayout), "step": "MINUTE"}

	var data map[string]any
	if err := r.GraphQL(ctx, call, spec.Query, map[string]any{"duration": duration}, &data); err != nil {
		return provider.Reading{}, err
	}
	if len(data) == 0 {
		return provider.Reading{}, errors.New("no data: the reply's data has no fields")
	}
	noData, err := inspect(data)
	if noData {
		return r.Hollow(data, "a field of the query has no values"), nil
	}
	return provider.Reading{Result: data}, err
}

// serverZone is the zone in which the server reads a duration. In any other, the query would cover
// minutes from before the release or from the future, and the server fills those with zeros.
func serverZone(ctx context.Context, r *provider.Request, call provider.Call) (*time.Location, error) {
	var data struct{ GetTimeInfo struct{ Timezone string } }
	if err := r.GraphQL(ctx, call, "query { getTimeInfo { timezone } }", nil, &data); err != nil {
		return nil, err
	}
	offset, err := strconv.Atoi(data.GetTimeInfo.Timezone)
	if err != nil {
		return nil, fmt.Errorf("%q is not an offset such as +0800", data.GetTimeInfo.Timezone)
	}
	return time.FixedZone("", offset/100*3600+offset%100*60), nil
}
