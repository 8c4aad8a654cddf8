// Package influxdb measures with a Flux query, through InfluxDB's v2 API.
package influxdb

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

type request struct {
	Query   string  `json:"query"`
	Type    string  `json:"type"`
	Dialect dialect `json:"dialect"`
}

type dialect struct {
	Annotations []string `json:"annotations"`
	Header      bool     `json:"header"`
}

// Measure returns the value of each record of the metric's query.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Influxdb
	call, err := readProfile(ctx, r, cmp.Or(spec.Profile, "influxdb"))
	if err != nil {
		return provider.Reading{}, err
	}
	call, err = call.WithJSON(request{spec.Query, "flux", dialect{[]string{"datatype", "group", "default"}, true}})
	if err != nil {
		return provider.Reading{}, err
	}
	reply, err := r.Fetch(ctx, call)
	if err != nil {
		return provider.Reading{}, err
	}
	list, err := values(reply.Body)
	switch {
	case err != nil:
		return provider.Reading{}, err
	case len(list) == 0:
		return provider.Reading{}, errors.New("no data: the query returned no records")
	case slices.ContainsFunc(list, missing):
		return r.Hollow(list, "a record's value is null or NaN"), nil
	}
	return provider.Reading{Result: list}, nil
}

func missing(value any) bool {
	number, _ := value.(float64)
	return value == nil || math.IsNaN(number)
}

func readProfile(ctx context.Context, r *provider.Request, name string) (call provider.Call, err error) {
	secret, err := r.ControllerSecrets.Get(ctx, name)
	if err != nil {
		return call, err
	}
	token, err := r.Credential(secret, "authToken")
	if err != nil {
		return call, err
	}
	address, err := secret.Required("address")
	if err != nil {
		return call, err
	}
	call.Header = http.Header{"Authorization": {"Token " + token}, "Accept": {"application/csv"}}
	call.Timeout = 30 * time.Second
	// InfluxDB 1.8 has no organizations, and a later one says so if it misses the name.
	call.URL, err = provider.Endpoint(address, "api/v2/query", url.Values{"org": {secret.Setting("org")}})
	return call, err
}
