package job

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const (
	namespaceVariable  = "ARGO_ROLLOUTS_ANALYSIS_JOB_NAMESPACE"
	kubeconfigVariable = "ARGO_ROLLOUTS_ANALYSIS_JOB_KUBECONFIG"
	inCluster          = "in-cluster"
)

// site is where a run's Jobs are.
type site struct {
	client    client.Client
	namespace string
	besideRun bool
}

func (p *Provider) site(r *provider.Request) (site, error) {
	at := site{client: p.local, namespace: cmp.Or(r.Getenv(namespaceVariable), r.Run.Namespace)}
	kubeconfig := r.Getenv(kubeconfigVariable)
	if kubeconfig == "" {
		if p.local == nil {
			return at, errors.New("there is no cluster to run a Job in")
		}
		at.besideRun = at.namespace == r.Run.Namespace
		return at, nil
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.remote == nil {
		remote, err := connect(kubeconfig)
		if err != nil {
			// The controller's own setting is at fault, which is no reason to roll a release back.
			return at, provider.Retry(fmt.Errorf("%s: %w", kubeconfigVariable, err))
		}
		p.remote = remote
	}
	at.client = p.remote
	return at, nil
}

func connect(kubeconfig string) (client.Client, error) {
	load := rest.InClusterConfig
	if kubeconfig != inCluster {
		load = func() (*rest.Config, error) { return clientcmd.BuildConfigFromFlags("", kubeconfig) }
	}
	config, err := load()
	if err != nil {
		return nil, err
	}
	config.Timeout = apiTimeout
	return client.New(config, client.Options{})
}
