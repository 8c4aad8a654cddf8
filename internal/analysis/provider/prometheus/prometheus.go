// Package prometheus measures with a PromQL query.
package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/httpauth"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/sigv4"
)

const (
	addressVariable = "ARGO_ROLLOUTS_PROMETHEUS_ADDRESS"
	defaultTimeout  = 30 * time.Second
)

// amazonHost matches the hosts of Amazon Managed Service for Prometheus, and captures the region.
var amazonHost = regexp.MustCompile(`^aps-workspaces(?:-fips)?\.(` + sigv4.RegionPattern + `)\.(?:amazonaws\.com(?:\.cn)?|api\.aws)$`)

// Provider queries any server that has Prometheus's HTTP API.
type Provider struct {
	client  *httpauth.Client
	signers sigv4.Signers
}

// New makes a Provider.
func New() *Provider { return &Provider{client: httpauth.New()} }

// Measure runs the metric's query.
func (p *Provider) Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Prometheus
	r.Notes["ResolvedPrometheusQuery"] = spec.Query
	endpoint, form, err := question(spec)
	if err != nil {
		return provider.Reading{}, err
	}
	address, err := server(r, spec)
	if err != nil {
		return provider.Reading{}, err
	}
	call := provider.Call{Header: provider.Headers(spec.Headers), Insecure: spec.Insecure}
	if call.Timeout, err = provider.Timeout("prometheus.timeout", ptr.Deref(spec.Timeout, 0), defaultTimeout); err != nil {
		return provider.Reading{}, err
	}
	var remark string
	if remark, err = p.sign(ctx, r, address, &call); err != nil {
		return provider.Reading{}, err
	}
	reply, err := p.ask(ctx, r, call, address.JoinPath("api/v1", endpoint), form)
	if err != nil {
		if remark != "" {
			err = fmt.Errorf("%s: %w", remark, err)
		}
		return provider.Reading{}, err
	}
	var answer answer
	if err := r.Decode(reply, &answer); err != nil {
		return provider.Reading{}, err
	}
	result, err := answer.result()
	// The store that did not answer may be the one that holds the canary's errors.
	if warning := answer.missing(); err == nil && warning != "" && address.Query().Get("partial_response") != "true" {
		return provider.Reading{}, fmt.Errorf("the result may be partial (add ?partial_response=true to the address to judge it anyway): %s", warning)
	}
	remarks := answer.remarks()
	if remark != "" {
		remarks = append(remarks, remark)
	}
	return provider.Reading{Result: result, Message: strings.Join(remarks, "; ")}, err
}

// ask uses POST, which has room for any query, and then GET for the sake of proxies that allow nothing else.
func (p *Provider) ask(ctx context.Context, r *provider.Request, call provider.Call, address *url.URL, form url.Values) (*provider.Reply, error) {
	auth := r.Metric.Provider.Prometheus.Authentication
	post := call
	post.Method, post.URL, post.Body, post.Header = http.MethodPost, address.String(), []byte(form.Encode()), call.Header.Clone()
	post.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := p.client.Fetch(ctx, r, auth, post)
	if !provider.HasStatus(err, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented) {
		return reply, err
	}
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+form.Encode(), "&")
	call.URL = address.String()
	return p.client.Fetch(ctx, r, auth, call)
}

func server(r *provider.Request, spec *v1alpha1.PrometheusMetric) (*url.URL, error) {
	text := cmp.Or(spec.Address, r.Getenv(addressVariable))
	if text == "" {
		return nil, errors.New("prometheus.address is empty, and this run gets no " + addressVariable + " from the controller")
	}
	address, err := provider.ParseURL(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("prometheus.address: %w", err)
	}
	if spec.Address == "" && address.User != nil && redirectable(spec) {
		return nil, errors.New("the login in " + addressVariable + " is not sent with prometheus.insecure or a Host header")
	}
	return address, nil
}

// redirectable reports whether the metric could make a request reach another server than its address names.
func redirectable(spec *v1alpha1.PrometheusMetric) bool {
	return spec.Insecure || provider.Headers(spec.Headers).Get("Host") != ""
}

// sign makes call use the controller's AWS identity, if the address is Amazon's or the operator's. It returns
// a remark if it leaves authentication.sigv4 unused.
func (p *Provider) sign(ctx context.Context, r *provider.Request, address *url.URL, call *provider.Call) (string, error) {
	spec := r.Metric.Provider.Prometheus
	identity := spec.Authentication.Sigv4
	asked := identity != v1alpha1.Sigv4Config{}
	amazon := amazonHost.FindStringSubmatch(strings.ToLower(address.Hostname()))
	switch {
	case httpauth.HasOAuth2(spec.Authentication) || spec.Authentication.BasicAuth != v1alpha1.BasicAuthConfig{}:
		if asked {
			return "authentication.sigv4 is not used beside oauth2 or basicAuth", nil
		}
		return "", nil
	case amazon != nil && address.Scheme == "https":
		identity.Region = cmp.Or(identity.Region, amazon[1])
	case !asked:
		return "", nil
	case spec.Address != "" && spec.Address != r.Getenv(addressVariable):
		return "authentication.sigv4 is not used: only an https://aps-workspaces address of AWS or the controller's " + addressVariable + " is signed for", nil
	}
	if redirectable(spec) {
		return "", errors.New("the controller's AWS credentials are not sent with prometheus.insecure or a Host header")
	}
	signer, err := p.signers.For(ctx, r, identity)
	if err != nil {
		return "", err
	}
	call.Authorize = signer.Authorize("aps")
	return "", nil
}
