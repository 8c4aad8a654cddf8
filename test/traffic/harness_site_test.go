//go:build linux

package traffic

import (
	"net/netip"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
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
	cluster    *sandboxtest.Cluster
	gateway    netip.AddrPort
	controller *sandboxtest.Process
}

func startSite(t *testing.T, apps int) *site {
	cluster := sandboxtest.Start(t, sandbox.Options{Nodes: apps * nodesPerApp, ServeHTTP: true, Pods: sandbox.Behavior{Stop: podStop}})
	s := &site{cluster: cluster, gateway: cluster.StartEdge(t, throttle)}
	s.controller = sandboxtest.StartController(t, "the controller", []string{"KUBECONFIG=" + cluster.Kubeconfig(), "POD_NAMESPACE=default"})
	t.Cleanup(func() {
		if s.controller.Exited() {
			t.Errorf("the controller exited: %v", s.controller.Wait())
		}
	})
	return s
}
