package sandbox

import (
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// PID returns the process id of a program of the control plane, such as programs.APIServer.
func (c *Cluster) PID(program string) int { return c.latest(program).PID() }

// StopControllers kills the controller manager and the scheduler, so that objects stay as they are stored.
func (c *Cluster) StopControllers() {
	c.dismiss(programs.ControllerManager)
	c.dismiss(programs.Scheduler)
}

// EtcdConfig returns the address and credentials of etcd, which also speaks JSON under /v3.
func (c *Cluster) EtcdConfig() *rest.Config {
	cert := c.dir.file(etcdCertFile)
	return &rest.Config{Host: c.etcdURL, TLSClientConfig: rest.TLSClientConfig{CAFile: cert, CertFile: cert, KeyFile: c.dir.file(etcdKeyFile)}}
}
