package sandbox

import (
	"fmt"
	"path/filepath"

	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

// newRuntime returns nil if every pod is simulated.
func (c *Cluster) newRuntime(options Options) *container.Runtime {
	if options.Image == "" {
		return nil
	}
	return &container.Runtime{
		Repository: container.RepositoryOf(options.Image),
		Binary:     options.Binary,
		Client:     c.client,
		Dir:        c.dir.file(podsFolder),
		Lifeline:   c.dir.lifeline,
		WriteKubeconfig: func(path, namespace, token string) error {
			config := rest.AnonymousClientConfig(c.config)
			config.BearerToken = token
			return writeKubeconfig(path, config, namespace)
		},
	}
}

const podsFolder = "pods"

// PodLogs returns the folder that has a NAME.log file for each pod of the namespace that has run as a process.
func (c *Cluster) PodLogs(namespace string) string {
	return filepath.Join(c.dir.file(podsFolder), namespace)
}

// PodProcess returns the container of a pod that has Options.Image.
func (c *Cluster) PodProcess(namespace, name string) (*container.Container, error) {
	if process := c.kubelet.Process(namespace, name); process != nil {
		return process, nil
	}
	return nil, fmt.Errorf("no node runs a process for the pod %s/%s", namespace, name)
}
