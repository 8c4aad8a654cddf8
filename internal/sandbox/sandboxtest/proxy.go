package sandboxtest

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// Proxy stands between a client and the API server, on loopback. It can make the client's caches stale,
// slow it down or cut it off, and it records its writes.
// It adds no credentials: a request has the rights of the token that it carries.
type Proxy struct {
	server     *httptest.Server
	config     *rest.Config
	kubeconfig string
	lag        *lag
	link       *link
	latency    *lag

	mu     sync.Mutex
	writes []Request
}

// Proxy starts a proxy, with no lag yet, that lasts until the test ends. The wrappers get each request on its
// way to the API server, and may answer in its place.
func (c *Cluster) Proxy(t testing.TB, wrappers ...transport.WrapperFunc) *Proxy {
	t.Helper()
	p := &Proxy{config: c.Config(), kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), lag: newLag(), latency: newLag()}
	target, err := url.Parse(p.config.Host)
	if err != nil {
		t.Fatal(err)
	}
	upstream, err := rest.TransportFor(rest.AnonymousClientConfig(p.config))
	if err != nil {
		t.Fatal(err)
	}
	for _, wrap := range wrappers {
		upstream = wrap(upstream)
	}
	quiet := log.New(io.Discard, "", 0) // Clients that hang up are routine.

	life, end := context.WithCancel(context.Background())
	p.server = httptest.NewUnstartedServer(p.delayRequests(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			p.record(r.In)
			r.SetURL(target)
		},
		ModifyResponse: p.delayWatch,
		Transport:      upstream,
		FlushInterval:  -1,
		ErrorLog:       quiet,
	}))
	p.link = &link{Listener: p.server.Listener}
	p.server.Listener = p.link
	p.server.Config.BaseContext = func(net.Listener) context.Context { return life }
	p.server.Config.ErrorLog = quiet
	p.server.EnableHTTP2 = true
	p.server.StartTLS() // A kubeconfig's token is sent only over TLS.
	t.Cleanup(func() {
		end()
		p.server.CloseClientConnections()
		p.server.Close()
	})

	p.config.Host = p.server.URL
	p.config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	if err := sandbox.WriteKubeconfig(p.kubeconfig, p.config); err != nil {
		t.Fatal(err)
	}
	return p
}

// Config returns a new client configuration that goes through the proxy, with full rights.
func (p *Proxy) Config() *rest.Config { return rest.CopyConfig(p.config) }

// Kubeconfig returns the path of a kubeconfig that goes through the proxy, with full rights.
func (p *Proxy) Kubeconfig() string { return p.kubeconfig }

// SetWatchLag delays each watch event of the given resources ("pods", "replicasets"), or of all if none is given.
// It replaces the earlier setting, also for open watches and held events. Order is kept, and other requests pass at once.
func (p *Proxy) SetWatchLag(delay time.Duration, resources ...string) { p.lag.set(delay, resources) }

// DropConnections breaks every open connection, and loses the events being held. Clients may reconnect at once.
func (p *Proxy) DropConnections() { p.server.CloseClientConnections() }

// SetLatency holds each request for the given resources, or for all if none is given, before it is passed on.
// One whose client gives up meanwhile is dropped, as it is from a busy API server's queue.
func (p *Proxy) SetLatency(delay time.Duration, resources ...string) { p.latency.set(delay, resources) }

// Refuse breaks every open connection, and resets each new one until Reconnect.
func (p *Proxy) Refuse() {
	p.link.refusing.Store(true)
	p.DropConnections()
}

// BlackHole loses every byte in both directions until Reconnect. Connections stay open, so the client gets no error.
func (p *Proxy) BlackHole() { p.link.swallowing.Store(true) }

// Reconnect ends Refuse and BlackHole. The connections from before it are broken.
func (p *Proxy) Reconnect() {
	p.link.refusing.Store(false)
	p.link.swallowing.Store(false)
	p.DropConnections()
}

// Writes returns the write requests so far, oldest first, including refused ones and dry runs.
// It leaves out those to the ignored resources, such as "leases".
func (p *Proxy) Writes(ignored ...string) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.writes), func(write Request) bool { return slices.Contains(ignored, write.Resource) })
}

func (p *Proxy) record(r *http.Request) {
	if isWrite(r) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.writes = append(p.writes, ParseRequest(r))
	}
}

func (p *Proxy) delayRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.latency.hold(r.Context(), ParseRequest(r).Resource, time.Now()) == nil {
			next.ServeHTTP(w, r)
		}
	})
}

func (p *Proxy) delayWatch(response *http.Response) error {
	if r := response.Request; isWatch(r) && response.StatusCode == http.StatusOK {
		response.Body = p.lag.apply(r.Context(), ParseRequest(r).Resource, response.Body)
	}
	return nil
}
