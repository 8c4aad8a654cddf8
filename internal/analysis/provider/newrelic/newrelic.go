// Package newrelic measures with a NRQL query, through New Relic's NerdGraph API.
package newrelic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const document = `query($accountId: Int!, $query: Nrql!, $timeout: Seconds) {
  actor { account(id: $accountId) { nrql(query: $query, timeout: $timeout) { results metadata { messages } } } }
}`

// transit is added to the query's timeout, so that New Relic's own account of a slow query arrives.
const transit = 5 * time.Second

var regions = map[string]string{
	"us":      "https://api.newrelic.com/graphql",
	"eu":      "https://api.eu.newrelic.com/graphql",
	"staging": "https://staging-api.newrelic.com/graphql",
}

type answer struct {
	Results  []map[string]any
	Metadata struct{ Messages []string }
}

// Measure runs the metric's query in the account of its profile.
func Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.NewRelic
	r.Notes["ResolvedNewRelicQuery"] = spec.Query
	timeout, err := provider.Timeout("newRelic.timeout", *cmp.Or(spec.Timeout, new(int64)), 5*time.Second)
	if err != nil {
		return provider.Reading{}, err
	}
	call, accountID, err := readProfile(ctx, r, cmp.Or(spec.Profile, "newrelic"))
	if err != nil {
		return provider.Reading{}, err
	}
	call.Timeout = timeout + transit
	var data struct {
		Actor struct{ Account struct{ NRQL answer } }
	}
	variables := map[string]any{"accountId": accountID, "query": spec.Query, "timeout": int(timeout.Seconds())}
	if err := r.GraphQL(ctx, call, document, variables, &data); err != nil {
		return provider.Reading{}, err
	}
	return read(r, data.Actor.Account.NRQL)
}

func readProfile(ctx context.Context, r *provider.Request, name string) (call provider.Call, accountID int64, err error) {
	secret, err := r.ControllerSecrets.Get(ctx, name)
	if err != nil {
		return call, 0, err
	}
	key, err := r.Credential(secret, "personal-api-key")
	if err != nil {
		return call, 0, err
	}
	call.Header = http.Header{"Api-Key": {key}}
	if accountID, err = strconv.ParseInt(secret.Setting("account-id"), 10, 64); err != nil {
		return call, 0, fmt.Errorf("key \"account-id\" of Secret %s must be a number", name)
	}
	call.URL = cmp.Or(secret.Setting("base-url-nerdgraph"), regions[strings.ToLower(cmp.Or(secret.Setting("region"), "us"))])
	if call.URL == "" {
		return call, 0, fmt.Errorf("key \"region\" of Secret %s must be us or eu; for another region, set base-url-nerdgraph", name)
	}
	return call, accountID, nil
}

func read(r *provider.Request, a answer) (provider.Reading, error) {
	remarks := strings.Join(a.Metadata.Messages, "; ")
	if provider.Incomplete(remarks) {
		return provider.Reading{}, fmt.Errorf("the result is incomplete: %s", remarks)
	}
	var result any = a.Results
	switch len(a.Results) {
	case 0:
		return provider.Reading{}, errors.New("no data: the query returned no rows")
	case 1:
		result = a.Results[0]
	}
	// An aggregate over no events is a row all the same, with null for an average or a percentage.
	if slices.ContainsFunc(a.Results, hasNull) {
		return r.Hollow(result, "a row has a null"), nil
	}
	return provider.Reading{Result: result, Message: remarks}, nil
}

func hasNull(row map[string]any) bool {
	for _, value := range row {
		if inner, nested := value.(map[string]any); value == nil || nested && hasNull(inner) {
			return true
		}
	}
	return len(row) == 0
}
