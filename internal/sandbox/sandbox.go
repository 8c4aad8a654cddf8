// Package sandbox runs a real Kubernetes control plane on loopback, with simulated nodes.
// It needs no root, reads no kubeconfig, and leaves no process or file behind, even when killed.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"github.com/outrigger-cd/outrigger/internal/sandbox/kubelet"
	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

const startTimeout = 3 * time.Minute

// ErrUnavailable means that no control plane can be had here: this is not Linux, or the programs cannot be installed.
var ErrUnavailable = programs.ErrUnavailable

// ErrStopped is what Cluster.Err returns after Stop.
var ErrStopped = errors.New("the sandbox was stopped")

// Cluster is a running sandbox.
type Cluster struct {
	paths      programs.Paths
	dir        *workDir
	config     *rest.Config
	client     kubernetes.Interface
	etcd       *http.Client
	etcdURL    string
	components []*component
	kubelet    *kubelet.Kubelet
	kubeletRun sync.WaitGroup
	servesHTTP bool
	audit      auditLog

	// life ends when Stop is called or a program exits.
	life context.Context
	end  context.CancelCauseFunc

	stopOnce sync.Once
	stopErr  error
}

// Start returns a cluster that has Outrigger's CRDs and is ready to run pods. It installs missing programs first.
// ctx bounds only the start: the cluster runs until Stop is called or this process ends.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	paths, err := programs.Ensure(ctx, options.Progress)
	if err != nil {
		return nil, err
	}
	dir, err := newWorkDir()
	if err != nil {
		return nil, fmt.Errorf("make the sandbox's folder: %w", err)
	}
	c := &Cluster{paths: paths, dir: dir, servesHTTP: options.ServeHTTP}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))

	bootCtx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("gave up after %s", startTimeout))
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	if err := c.boot(bootCtx, options); err != nil {
		switch {
		case ctx.Err() != nil:
			err = fmt.Errorf("start the sandbox: %w", context.Cause(ctx))
		case c.Err() != nil:
			err = c.Err() // A program's exit is the cause; err is only its effect.
		}
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) boot(ctx context.Context, options Options) error {
	creds, err := writeCredentials(c.dir)
	if err != nil {
		return fmt.Errorf("make the sandbox's credentials: %w", err)
	}
	fmt.Fprintln(options.Progress, "Starting etcd and kube-apiserver")
	if err := c.startEtcd(ctx, creds); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, creds, options); err != nil {
		return err
	}

	// The CRDs go in before the garbage collector starts: it looks for new kinds only every 30 seconds.
	fmt.Fprintln(options.Progress, "Adding the CRDs and the simulated nodes")
	if err := c.installOwnCRDs(ctx); err != nil {
		return err
	}
	if err := kubelet.RegisterNodes(ctx, c.client, options.Nodes); err != nil {
		return err
	}
	if err := c.startKubelet(options); err != nil {
		return err
	}

	fmt.Fprintln(options.Progress, "Starting kube-controller-manager and kube-scheduler")
	return c.startControllers(ctx)
}

func (c *Cluster) startKubelet(options Options) error {
	log, err := os.Create(c.dir.file("kubelet.log"))
	if err != nil {
		return err
	}
	ctx := klog.NewContext(c.life, textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(log))))
	c.kubelet = kubelet.New(c.client, kubelet.Options{Defaults: options.Pods, ServeHTTP: options.ServeHTTP, Runtime: c.newRuntime(options)})
	c.kubeletRun.Go(func() {
		defer log.Close()
		c.kubelet.Run(ctx)
	})
	return nil
}

// Config returns a new client configuration with full rights and no client-side rate limit.
func (c *Cluster) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Kubeconfig returns the path of a kubeconfig with full rights.
func (c *Cluster) Kubeconfig() string { return c.dir.file(kubeconfigFile) }

// Kubectl returns the path of a kubectl.
func (c *Cluster) Kubectl() string { return c.paths[programs.Kubectl] }

// Dir returns the folder that holds the cluster's data and a .log file for each program. Stop removes it.
func (c *Cluster) Dir() string { return c.dir.path }

// Done is closed when the cluster is stopped or one of its programs exits. Stop must be called either way.
func (c *Cluster) Done() <-chan struct{} { return c.life.Done() }

// Err says why Done was closed: ErrStopped, or which program exited, with the end of its log. It is nil until then.
func (c *Cluster) Err() error { return context.Cause(c.life) }

// Stop ends the programs and removes the cluster's data. It may be called more than once.
func (c *Cluster) Stop() error {
	c.stopOnce.Do(func() {
		c.end(ErrStopped)
		c.kubeletRun.Wait()
		// The data is thrown away, so a graceful stop would only wait for open watches.
		for _, running := range slices.Backward(c.components) {
			running.Kill()
		}
		c.stopErr = c.dir.remove()
	})
	return c.stopErr
}
