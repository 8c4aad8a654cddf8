// Package graphite measures with Graphite's render API.
package graphite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// Measure returns the points of every series that the query renders, without the nulls.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Graphite
	params, err := parameters(spec.Query)
	if err != nil {
		return provider.Reading{}, err
	}
	endpoint, err := provider.Endpoint(spec.Address, "render", params)
	if err != nil {
		return provider.Reading{}, fmt.Errorf("graphite.address: %w", err)
	}
	var reply []struct {
		Datapoints [][2]json.Number // value, time
	}
	if err := r.FetchJSON(ctx, provider.Call{URL: endpoint, Timeout: 10 * time.Second}, &reply); err != nil {
		return provider.Reading{}, err
	}

	values, points := []float64{}, 0
	for _, series := range reply {
		points += len(series.Datapoints)
		for _, point := range series.Datapoints {
			if point[0] == "" {
				continue
			}
			// Graphite writes infinity as 1e9999, which is out of range and so parses as infinity.
			value, err := point[0].Float64()
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return provider.Reading{}, fmt.Errorf("reading a point: %w", err)
			}
			values = append(values, value)
		}
	}
	if points == 0 {
		return provider.Reading{}, errors.New("no data: the query returned no points")
	}
	return provider.Reading{Result: values}, nil
}
