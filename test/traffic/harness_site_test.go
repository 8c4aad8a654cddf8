//go:build linux

package traffic

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

const (
	// throttle is Traefik's default. It reports a route as accepted up to this long before it applies it.
	throttle = 2 * time.Second
	// podStop is what a preStop sleep gives: a deleted pod answers until the proxy has dropped it.
	// That takes the throttle on an idle machine, and was seen to take over 10 s on an overloaded one.
	podStop = 15 * time.Second
	// nodesPerApp are an app's own, so that a drain disturbs no other scenario.
	nodesPerApp = 4
)

// site is a cluster with Traefik in front of it and the controller running.
type site struct {
	cluster *sandboxtest.Cluster
	gateway netip.AddrPort
	log     string
}

func startSite(t *testing.T, apps int) *site {
	cluster := sandboxtest.Start(t, sandbox.Options{Nodes: apps * nodesPerApp, ServeHTTP: true, Pods: sandbox.Behavior{Stop: podStop}})
	cluster.InstallGatewayAPI(t)
	gateway, err := cluster.StartTraefik(t.Context(), throttle)
	if err != nil {
		t.Fatal(err)
	}
	cluster.Apply(t, "default", fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: %s}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: traefik
  listeners:
    - {name: web, protocol: HTTP, port: %d, allowedRoutes: {namespaces: {from: All}}}
`, sandbox.TraefikController, gateway.Port()))

	s := &site{cluster: cluster, gateway: gateway, log: filepath.Join(cluster.Dir(), "outrigger.log")}
	s.startController(t)
	return s
}

func (s *site) startController(t *testing.T) {
	log, err := os.Create(s.log)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(sandboxtest.Binary(t), "controller", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0")
	cmd.Env = []string{"KUBECONFIG=" + s.cluster.Kubeconfig(), "POD_NAMESPACE=default", "HOME=" + t.TempDir()}
	cmd.Stdout, cmd.Stderr = log, log
	controller, err := tether.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		select {
		case <-controller.Done():
			t.Errorf("the controller exited (%v):\n%s", controller.Wait(), s.logged(t, ""))
		default:
			controller.Kill()
		}
	})
}

// logged returns the controller's last log lines that have the text.
func (s *site) logged(t *testing.T, text string) string {
	log, err := os.ReadFile(s.log)
	if err != nil {
		t.Error(err)
	}
	var lines []string
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-150):], "")
}
