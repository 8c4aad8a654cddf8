package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"
)

// Connect returns the settings for the cluster's clients. They are built from the Secret alone, so that
// none of the controller's own credentials can reach its server. A credential command is run once here.
func (c Cluster) Connect(ctx context.Context, policy ExecPolicy) (*rest.Config, error) {
	switch {
	case c.Local:
		return nil, errors.New("this is the controller's own cluster")
	case c.Err != nil:
		return nil, c.Err
	}
	from := c.config
	connection := &rest.Config{
		Host: c.Server, BearerToken: from.BearerToken, Username: from.Username, Password: from.Password, DisableCompression: from.DisableCompression,
		TLSClientConfig: rest.TLSClientConfig{
			Insecure: from.TLS.Insecure, ServerName: from.TLS.ServerName, CAData: from.TLS.CA, CertData: from.TLS.Cert, KeyData: from.TLS.Key,
		},
	}
	if from.proxy != nil {
		connection.Proxy = http.ProxyURL(from.proxy)
	}
	connection.Wrap(func(next http.RoundTripper) http.RoundTripper { return discreet{next} })
	if from.Exec == nil {
		return connection, nil
	}

	if err := policy.check(from.Exec); err != nil {
		return nil, err
	}
	source := newCommandSource(c)
	first, err := source.get(ctx)
	if err != nil {
		return nil, err
	}
	if first.ClientCertificateData != "" {
		connection.CertData, connection.KeyData = []byte(first.ClientCertificateData), []byte(first.ClientKeyData)
	}
	if first.Token != "" {
		connection.Wrap(func(next http.RoundTripper) http.RoundTripper { return commandAuth{source, next} })
	}
	return connection, nil
}

// maxRefusal is more than any Status takes.
const maxRefusal = 1 << 20

// discreet blanks the credentials out of a refusal. Some gateways quote the token that they reject, and
// client-go puts the body in its error, which goes on to logs, Events and Leases.
type discreet struct{ next http.RoundTripper }

func (d discreet) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	if err != nil {
		return nil, err
	}
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()
	for _, secret := range []string{token, password} {
		// The same length keeps a protobuf body readable.
		body = bytes.ReplaceAll(body, []byte(secret), bytes.Repeat([]byte("*"), len(secret)))
	}
	blanked := *response
	blanked.Body = io.NopCloser(bytes.NewReader(body))
	return &blanked, nil
}

func (d discreet) WrappedRoundTripper() http.RoundTripper { return d.next }
