package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
)

// launchServer starts a program on a free loopback port, and waits until it answers plain HTTP at readyPath.
func (c *Cluster) launchServer(ctx context.Context, name, readyPath string, args func(address string) []string) (address netip.AddrPort, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("gave up after %s", startTimeout))
	defer cancel()
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	ready := func(ctx context.Context) error { return getOK(ctx, client, "http://"+address.String()+readyPath) }
	err = withFreePorts(1, func(ports []int) error {
		address = netip.AddrPortFrom(netip.MustParseAddr(loopback), uint16(ports[0]))
		return c.launch(ctx, name, ready, args(address.String())...)
	})
	return address, err
}
