package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

const prometheusConfig = `
global: {scrape_interval: 500ms}
scrape_configs:
  - job_name: pods
    kubernetes_sd_configs: [{role: pod, kubeconfig_file: %q}]
    relabel_configs:
      - {action: keep, source_labels: [__meta_kubernetes_pod_container_port_protocol], regex: TCP}
      - {action: labelmap, regex: __meta_kubernetes_pod_label_(.+)}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
`

// StartPrometheus runs Prometheus until the cluster stops, and returns its URL on loopback. It discovers the pods
// and scrapes their TCP ports twice a second, adding the labels namespace and pod and the pod's own.
//
// The cluster must have Options.ServeHTTP, or Prometheus would send requests for pod addresses out to the
// machine's network.
func (c *Cluster) StartPrometheus(ctx context.Context) (url string, err error) {
	if !c.servesHTTP {
		return "", errors.New("prometheus needs a sandbox whose pods serve HTTP")
	}
	if c.paths[programs.Prometheus], err = programs.EnsurePrometheus(ctx, io.Discard); err != nil {
		return "", err
	}
	config := c.dir.file("prometheus.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, c.Kubeconfig()), 0o600); err != nil {
		return "", err
	}
	address, err := c.launchServer(ctx, programs.Prometheus, "/-/ready", func(address string) []string {
		return []string{"--config.file=" + config, "--storage.tsdb.path=" + c.dir.file("prometheus-data"), "--web.listen-address=" + address}
	})
	return "http://" + address.String(), err
}
