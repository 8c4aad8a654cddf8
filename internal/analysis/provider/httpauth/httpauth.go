// Package httpauth makes calls with the basic or OAuth 2.0 credentials that a metric gives.
package httpauth

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"k8s.io/utils/lru"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const (
	maxTokens = 256
	// A token is dropped this long before it expires.
	expiryMargin = 10 * time.Second
)

// Client keeps tokens between measurements.
type Client struct{ tokens *lru.Cache }

// New makes a Client that has no tokens.
func New() *Client { return &Client{tokens: lru.New(maxTokens)} }

// HasOAuth2 reports whether any field of auth.oauth2 is set.
func HasOAuth2(auth v1alpha1.Authentication) bool {
	return auth.OAuth2.TokenURL+auth.OAuth2.ClientID+auth.OAuth2.ClientSecret != ""
}

// Fetch is r.Fetch with credentials. OAuth 2.0 goes before basic authentication. It does not act on auth.sigv4.
func (c *Client) Fetch(ctx context.Context, r *provider.Request, auth v1alpha1.Authentication, call provider.Call) (*provider.Reply, error) {
	r.Mask.Add(auth.BasicAuth.Password, auth.OAuth2.ClientSecret)
	if HasOAuth2(auth) {
		return c.fetchWithToken(ctx, r, auth.OAuth2, call)
	}
	if basic := auth.BasicAuth; basic != (v1alpha1.BasicAuthConfig{}) {
		if basic.Username == "" {
			return nil, errors.New("authentication.basicAuth has a password but no username")
		}
		call = authorized(call, "Basic "+base64.StdEncoding.EncodeToString([]byte(basic.Username+":"+basic.Password)))
	}
	return r.Fetch(ctx, call)
}

func authorized(call provider.Call, value string) provider.Call {
	call.Authorize = func(request *http.Request, _ []byte) error {
		request.Header.Set("Authorization", value)
		return nil
	}
	return call
}

func (c *Client) fetchWithToken(ctx context.Context, r *provider.Request, spec v1alpha1.OAuth2Config, call provider.Call) (*provider.Reply, error) {
	if spec.TokenURL == "" || spec.ClientID == "" || spec.ClientSecret == "" {
		return nil, errors.New("authentication.oauth2 needs tokenUrl, clientId and clientSecret")
	}
	if _, err := provider.ParseURL(spec.TokenURL); err != nil {
		return nil, fmt.Errorf("authentication.oauth2.tokenUrl: %w", err)
	}
	// The secret is in the key, so a token is shared only with a metric that could get one itself.
	key := sha256.Sum256(fmt.Appendf(nil, "%q %t", spec, call.Insecure))
	cached, _ := c.tokens.Get(key)
	if token, ok := cached.(*oauth2.Token); ok && (token.Expiry.IsZero() || r.Now.Add(expiryMargin).Before(token.Expiry)) {
		reply, err := r.Fetch(ctx, authorized(call, token.Type()+" "+token.AccessToken))
		if !provider.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
			return reply, err
		}
		c.tokens.Remove(key) // It may have been revoked, which is not the metric's fault.
	}

	grant := clientcredentials.Config{
		TokenURL: spec.TokenURL, ClientID: strings.TrimSpace(spec.ClientID), ClientSecret: strings.TrimSpace(spec.ClientSecret), Scopes: spec.Scopes,
	}
	transport := &limited{r: r, like: call}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport}))
	if err != nil {
		if transport.err != nil {
			err = transport.err
		}
		return nil, fmt.Errorf("getting an OAuth 2.0 token: %w", err)
	}
	c.tokens.Add(key, token)
	return r.Fetch(ctx, authorized(call, token.Type()+" "+token.AccessToken))
}

// limited gives token requests the limits and the masking of any other call.
type limited struct {
	r    *provider.Request
	like provider.Call
	// err is the last call's.
	err error
}

func (l *limited) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	// The library's second try sends the secret in another way, which helps only if the first was refused.
	if _, refused := errors.AsType[*provider.StatusError](l.err); l.err != nil && !refused {
		return nil, l.err
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	var reply *provider.Reply
	reply, l.err = l.r.Fetch(request.Context(), provider.Call{
		Method: request.Method, URL: request.URL.String(), Header: request.Header, Body: body,
		Timeout: l.like.Timeout, Insecure: l.like.Insecure,
	})
	if l.err != nil {
		return nil, l.err
	}
	return &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body))}, nil
}
