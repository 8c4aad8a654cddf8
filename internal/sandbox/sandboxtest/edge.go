package sandboxtest

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// StartEdge runs Traefik as the Gateway default/edge, which takes routes from every namespace, and returns
// its address. Traefik applies changes at most once in each throttle.
func (c *Cluster) StartEdge(t testing.TB, throttle time.Duration) netip.AddrPort {
	t.Helper()
	c.InstallGatewayAPI(t)
	address, err := c.StartTraefik(t.Context(), throttle)
	if err != nil {
		t.Fatal(err)
	}
	c.Apply(t, "default", fmt.Sprintf(`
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
`, sandbox.TraefikController, address.Port()))
	return address
}
