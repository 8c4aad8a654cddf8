// Package web measures with an HTTP request.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/client-go/util/jsonpath"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/httpauth"
)

const defaultTimeout = 10 * time.Second

// Provider takes the result from the body of a reply.
type Provider struct{ client *httpauth.Client }

// New makes a Provider.
func New() *Provider { return &Provider{client: httpauth.New()} }

// Measure makes the metric's request.
func (p *Provider) Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Web
	call, err := callFor(spec)
	if err != nil {
		return provider.Reading{}, err
	}
	path, err := parsePath(spec.JSONPath)
	if err != nil {
		return provider.Reading{}, fmt.Errorf("web.jsonPath %q: %w", spec.JSONPath, err)
	}
	reply, err := p.client.Fetch(ctx, r, spec.Authentication, call)
	var reading provider.Reading
	if err == nil {
		reading, err = read(r, reply, path)
	}
	if spec.Authentication.Sigv4 != (v1alpha1.Sigv4Config{}) {
		reading.Message = "a web metric does not use authentication.sigv4"
		if err != nil {
			err = fmt.Errorf("%s: %w", reading.Message, err)
		}
	}
	return reading, err
}

func callFor(spec *v1alpha1.WebMetric) (provider.Call, error) {
	call := provider.Call{
		Method: cmp.Or(string(spec.Method), http.MethodGet), URL: strings.TrimSpace(spec.URL),
		Header: provider.Headers(spec.Headers), Body: []byte(spec.Body), Insecure: spec.Insecure,
	}
	if _, err := provider.ParseURL(call.URL); err != nil {
		return call, fmt.Errorf("web.url: %w", err)
	}
	if len(spec.JSONBody) > 0 {
		if spec.Body != "" {
			return call, errors.New("web.body and web.jsonBody are both set; use one")
		}
		call.Body = spec.JSONBody
		call.Header.Set("Content-Type", cmp.Or(call.Header.Get("Content-Type"), "application/json"))
	}
	if len(call.Body) > 0 && call.Method == http.MethodGet {
		return call, errors.New("a body needs web.method POST or PUT")
	}
	var err error
	call.Timeout, err = provider.Timeout("web.timeoutSeconds", spec.TimeoutSeconds, defaultTimeout)
	return call, err
}

// parsePath returns nil for the whole body.
func parsePath(text string) (*jsonpath.JSONPath, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "{$}" {
		return nil, nil
	}
	// Text outside braces is its own first match, whatever the server says.
	if !strings.HasPrefix(text, "{") {
		return nil, errors.New("it must be in braces, such as {$.errors.rate}")
	}
	path := jsonpath.New("jsonPath")
	return path, path.Parse(text)
}

func read(r *provider.Request, reply *provider.Reply, path *jsonpath.JSONPath) (provider.Reading, error) {
	body := bytes.TrimSpace(reply.Body)
	if len(body) == 0 {
		return provider.Reading{Result: ""}, nil
	}
	// A body that should have been JSON is a broken reply or a proxy's page, not a result. But many servers
	// declare every reply as JSON, a plain OK too.
	declared := strings.Contains(strings.ToLower(reply.Header.Get("Content-Type")), "json")
	broken := declared && (r.Metric.SuccessCondition == "" || bytes.ContainsAny(body[:1], `{["<`))
	if path == nil && !broken && !json.Valid(reply.Body) {
		return provider.Reading{Result: string(reply.Body), Value: string(reply.Body)}, nil
	}
	var document any
	if err := r.Decode(reply, &document); err != nil || path == nil || document == nil {
		return provider.Reading{Result: document}, err
	}
	matches, err := path.FindResults(document)
	if err == nil && (len(matches) == 0 || len(matches[0]) == 0) {
		err = errors.New("nothing matches")
	}
	if err != nil {
		return provider.Reading{}, fmt.Errorf("no data at web.jsonPath %s (%w) in the reply: %s", r.Metric.Provider.Web.JSONPath, err, r.Quote(reply.Body))
	}
	if first := matches[0][0]; first.IsValid() {
		return provider.Reading{Result: first.Interface()}, nil
	}
	return provider.Reading{}, nil
}
