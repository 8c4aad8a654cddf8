package controller

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

const readHeaderTimeout = 10 * time.Second

// serve opens the ports that options name. Endpoints with the same address share one.
func serve(options Options, metrics http.Handler, alive, ready func() error) (stop func(), err error) {
	muxes := map[string]*http.ServeMux{}
	paths := map[string][]string{}
	handle := func(address, path string, handler http.HandlerFunc) {
		if address == "" {
			return
		}
		if muxes[address] == nil {
			muxes[address] = http.NewServeMux()
		}
		muxes[address].Handle(path, handler)
		paths[address] = append(paths[address], path)
	}
	handle(options.MetricsAddress, "/metrics", metrics.ServeHTTP)
	handle(options.HealthAddress, "/healthz", probe(alive))
	handle(options.HealthAddress, "/readyz", probe(ready))
	handle(options.ProfileAddress, "/debug/pprof/", pprof.Index)
	handle(options.ProfileAddress, "/debug/pprof/profile", pprof.Profile)
	handle(options.ProfileAddress, "/debug/pprof/trace", pprof.Trace)

	var servers []*http.Server
	stop = func() {
		for _, server := range servers {
			server.Close()
		}
	}
	for address, mux := range muxes {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			stop()
			return nil, fmt.Errorf("serve %s: %w", paths[address][0], err)
		}
		server := &http.Server{Handler: mux, ReadHeaderTimeout: readHeaderTimeout}
		servers = append(servers, server)
		options.Logger.Info("Listening", "address", listener.Addr().String(), "paths", paths[address])
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				options.Logger.Error("Stopped listening", "address", address, "err", err)
			}
		}()
	}
	return stop, nil
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
