package container

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// quickPeriod replaces the period and the initial delay of startup and readiness probes, so that tests are quick.
// Whatever kills a process keeps its declared timing, or a busy machine would cause restarts that no node would.
const quickPeriod = 100 * time.Millisecond

var probeClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// probe runs the container's probes until ctx ends. It calls restart at most once.
func (c *Container) probe(ctx context.Context, restart func(why error)) {
	if err := c.awaitStartup(ctx); ctx.Err() != nil {
		return
	} else if err != nil {
		restart(fmt.Errorf("the startup probe failed: %w", err))
		return
	}
	c.update(func(s *corev1.ContainerStatus) { s.Started, s.Ready = new(true), c.spec.ReadinessProbe == nil })

	var readiness sync.WaitGroup
	defer readiness.Wait()
	if c.spec.ReadinessProbe != nil {
		readiness.Go(func() { c.followReadiness(ctx, c.spec.ReadinessProbe) })
	}
	if c.spec.LivenessProbe != nil {
		if err := c.awaitDeath(ctx, c.spec.LivenessProbe); ctx.Err() == nil {
			restart(fmt.Errorf("the liveness probe failed: %w", err))
		}
	}
}

func (c *Container) awaitStartup(ctx context.Context) error {
	probe := c.spec.StartupProbe
	if probe == nil {
		return nil
	}
	deadline := time.Now().Add(seconds(probe.InitialDelaySeconds + probe.PeriodSeconds*probe.FailureThreshold))
	for {
		if err := c.check(ctx, probe); err == nil || time.Now().After(deadline) || !delay.Passed(ctx, quickPeriod) {
			return err
		}
	}
}

func (c *Container) followReadiness(ctx context.Context, probe *corev1.Probe) {
	threshold := map[bool]int32{true: probe.SuccessThreshold, false: probe.FailureThreshold}
	// against counts the latest results that contradict ready.
	for ready, against := false, int32(0); delay.Passed(ctx, quickPeriod); {
		if passed := c.check(ctx, probe) == nil; passed == ready {
			against = 0
		} else if against++; against >= threshold[passed] {
			ready, against = passed, 0
			c.update(func(s *corev1.ContainerStatus) { s.Ready = ready })
		}
	}
}

func (c *Container) awaitDeath(ctx context.Context, probe *corev1.Probe) error {
	failures := int32(0)
	// A real node's first probe comes at some point of the first period. This one comes at its end.
	for wait := max(probe.InitialDelaySeconds, probe.PeriodSeconds); delay.Passed(ctx, seconds(wait)); wait = probe.PeriodSeconds {
		if err := c.check(ctx, probe); err == nil {
			failures = 0
		} else if failures++; failures >= probe.FailureThreshold {
			return err
		}
	}
	return ctx.Err()
}

// check always goes to the pod's own address, whichever host the probe names.
func (c *Container) check(ctx context.Context, probe *corev1.Probe) error {
	ctx, cancel := context.WithTimeout(ctx, seconds(probe.TimeoutSeconds))
	defer cancel()
	if tcp := probe.TCPSocket; tcp != nil {
		address, err := c.portAddress(tcp.Port)
		if err != nil {
			return err
		}
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}

	address, err := c.portAddress(probe.HTTPGet.Port)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/"+strings.TrimPrefix(probe.HTTPGet.Path, "/"), nil)
	if err != nil {
		return err
	}
	for _, header := range probe.HTTPGet.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	response, err := probeClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("get %s: %s", request.URL, response.Status)
	}
	return nil
}

func (c *Container) portAddress(port intstr.IntOrString) (string, error) {
	number := port.IntVal
	for _, declared := range c.spec.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			number = declared.ContainerPort
		}
	}
	if number == 0 {
		return "", fmt.Errorf("the container has no port named %q", port.StrVal)
	}
	return netip.AddrPortFrom(c.address, uint16(number)).String(), nil
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }
