package sandbox

import (
	"context"
	"slices"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// StopAPIServer kills the API server. The controller manager and the scheduler go with it, as real ones
// do when they lose their Leases. It must not be called at the same time as StartAPIServer or Stop.
func (c *Cluster) StopAPIServer() {
	for _, name := range []string{programs.APIServer, programs.ControllerManager, programs.Scheduler} {
		c.dismiss(name)
	}
}

// StartAPIServer undoes StopAPIServer, with the same address and data. It returns once the API server is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) error {
	c.StopAPIServer() // A second controller manager must never run beside the first.
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := c.launch(ctx, programs.APIServer, c.probeAPIServer, c.latest(programs.APIServer).args...); err != nil {
		return err
	}
	for _, name := range []string{programs.ControllerManager, programs.Scheduler} {
		started, err := c.spawn(name, c.latest(name).args)
		if err != nil {
			return err
		}
		c.watch(started)
	}
	return nil
}

// StopEtcd kills etcd, and leaves the API server running. Like StopAPIServer, it must not be called at the
// same time as anything else that starts or stops a program.
func (c *Cluster) StopEtcd() { c.dismiss(programs.Etcd) }

// StartEtcd undoes StopEtcd, with the same address and data. It returns once etcd is healthy.
func (c *Cluster) StartEtcd(ctx context.Context) error {
	c.StopEtcd()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return c.launch(ctx, programs.Etcd, c.probeEtcd, c.latest(programs.Etcd).args...)
}

func (c *Cluster) dismiss(name string) {
	running := c.latest(name)
	running.dismissed.Store(true)
	running.Kill()
}

// latest returns the last start of a program.
func (c *Cluster) latest(name string) *component {
	for _, started := range slices.Backward(c.components) {
		if started.name == name {
			return started
		}
	}
	return nil
}
