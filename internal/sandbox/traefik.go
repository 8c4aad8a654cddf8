package sandbox

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// TraefikController is the controllerName of a GatewayClass that Traefik serves.
const TraefikController = "traefik.io/gateway-controller"

// StartTraefik runs Traefik as the cluster's Gateway API implementation, until the cluster stops. It returns
// the loopback address of its one entry point, whose port a Gateway's listener must name.
// Traefik applies at most one change of configuration in each throttle period; its own default is 2 s.
//
// The Gateway API's CRDs must be installed. The cluster must have Options.ServeHTTP, or Traefik would send
// requests for pod addresses out to the machine's network.
func (c *Cluster) StartTraefik(ctx context.Context, throttle time.Duration) (address netip.AddrPort, err error) {
	if !c.servesHTTP {
		return address, errors.New("traefik needs a sandbox whose pods serve HTTP")
	}
	if c.paths[programs.Traefik], err = programs.EnsureTraefik(ctx, io.Discard); err != nil {
		return address, err
	}
	return c.launchServer(ctx, programs.Traefik, "/ping", func(address string) []string {
		return []string{
			"--entrypoints.web.address=" + address, "--ping.entrypoint=web",
			"--providers.kubernetesgateway=true", "--providers.providersthrottleduration=" + throttle.String(),
			"--global.checknewversion=false", "--global.sendanonymoususage=false",
			"--log.level=INFO", "--log.nocolor",
		}
	})
}
