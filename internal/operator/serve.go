package operator

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type gauges struct{ leading, waiting prometheus.Gauge }

// serve opens the ports. A replica that stands by is as live and as ready as the leader.
func (o *operator) serve() (stop func(), err error) {
	o.gauges = gauges{
		leading: prometheus.NewGauge(prometheus.GaugeOpts{Name: "outrigger_operator_leading", Help: "1 while this replica holds the operator's Lease."}),
		waiting: prometheus.NewGauge(prometheus.GaugeOpts{Name: "outrigger_operator_waiting", Help: "1 while the leader waits for another operator to stop."}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(o.gauges.leading, o.gauges.waiting, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	for _, path := range []string{"/healthz", "/readyz"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	stop = func() { server.Close() }
	for address := range map[string]bool{o.HealthAddress: true, o.MetricsAddress: true} {
		if address == "" {
			continue
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			stop()
			return nil, fmt.Errorf("serve probes and metrics: %w", err)
		}
		o.Logger.Info("Listening", "address", listener.Addr().String())
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				o.Logger.Error("Stopped listening", "address", address, "err", err)
			}
		}()
	}
	return stop, nil
}
