package provider

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// MaxReply is the most bytes that a reply may have, after decompression.
	MaxReply = 4 << 20

	defaultTimeout = 30 * time.Second
	maxExcerpt     = 300
)

// Call is an HTTP request.
type Call struct {
	// Method defaults to GET.
	Method string
	URL    string
	Header http.Header
	Body   []byte
	// Timeout covers the whole exchange. Default 30 seconds.
	Timeout time.Duration
	// Insecure accepts any TLS certificate.
	Insecure bool
	// Authorize adds credentials to the finished request.
	Authorize func(request *http.Request, body []byte) error
}

// Reply is the whole of an answer with a 2xx status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// StatusError is an answer with a status outside 2xx.
type StatusError struct {
	Status int
	// Excerpt is the start of the body, masked.
	Excerpt    string
	RetryAfter string
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
	if e.RetryAfter != "" {
		text += " (Retry-After: " + e.RetryAfter + ")"
	}
	if e.Excerpt != "" {
		text += ": " + e.Excerpt
	}
	return text
}

// HasStatus reports whether err is a [StatusError] with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

var (
	verifying = sync.OnceValue(func() *http.Transport { return http.DefaultTransport.(*http.Transport).Clone() })
	trusting  = sync.OnceValue(func() *http.Transport {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true} //nolint:gosec // The metric asks for it.
		return transport
	})
)

// Fetch makes a call within limits of time and size. A status outside 2xx is a [StatusError].
func (r *Request) Fetch(ctx context.Context, call Call) (*Reply, error) {
	address, err := ParseURL(call.URL)
	if err != nil {
		return nil, err
	}
	call.Method = cmp.Or(call.Method, http.MethodGet)
	timeout := cmp.Or(call.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no complete answer within %s", timeout))
	defer cancel()

	reply, err := r.exchange(ctx, call)
	if err == nil {
		return reply, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	// The query is left out: it is long, and may hold a key.
	return nil, fmt.Errorf("%s %s://%s%s: %w", call.Method, address.Scheme, address.Host, address.EscapedPath(), err)
}

func (r *Request) exchange(ctx context.Context, call Call) (*Reply, error) {
	request, err := http.NewRequestWithContext(ctx, call.Method, call.URL, bytes.NewReader(call.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "outrigger")
	for name, values := range call.Header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	if call.Authorize != nil {
		if err := call.Authorize(request, call.Body); err != nil {
			return nil, err
		}
	}
	r.Mask.addCredentials(request)

	client := http.Client{Transport: verifying(), CheckRedirect: checkRedirect}
	if r.Transport != nil {
		client.Transport = r.Transport
	} else if call.Insecure {
		client.Transport = trusting()
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReply+1))
	if err != nil {
		err = fmt.Errorf("reading the reply: %w", err)
	} else if len(body) > MaxReply {
		err = fmt.Errorf("the reply is larger than %d MiB", MaxReply>>20)
	}
	if response.StatusCode/100 != 2 {
		refusal := &StatusError{Status: response.StatusCode, RetryAfter: r.Mask.Excerpt(response.Header.Get("Retry-After"), 40)}
		if err == nil { // A part of a body may end in a part of a secret.
			refusal.Excerpt = r.Quote(body)
		}
		return nil, refusal
	}
	if err != nil {
		return nil, err
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

// FetchJSON is Fetch, and decodes the reply into the value that into points at.
func (r *Request) FetchJSON(ctx context.Context, call Call, into any) error {
	reply, err := r.Fetch(ctx, call)
	if err != nil {
		return err
	}
	return r.Decode(reply, into)
}

// Decode reads a reply as JSON into the value that into points at.
func (r *Request) Decode(reply *Reply, into any) error {
	if len(bytes.TrimSpace(reply.Body)) == 0 {
		return errors.New("the reply has no body")
	}
	if err := json.Unmarshal(reply.Body, into); err != nil {
		return fmt.Errorf("the reply is not the JSON that was expected (%w): %s", err, r.Quote(reply.Body))
	}
	return nil
}

// Quote returns the start of a body, masked and on one line, for a message.
func (r *Request) Quote(body []byte) string {
	return r.Mask.Excerpt(strings.Join(strings.Fields(r.Mask.Hide(string(body))), " "), maxExcerpt)
}

// ParseURL parses an http or https URL. Its error repeats no part of the text, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the address is not a valid URL that starts with http:// or https://")
	}
	return address, nil
}
