package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// controllers leaves out the node lifecycle controller, which would evict pods from nodes that send no heartbeat.
var controllers = []string{
	"clusterrole-aggregation", "cronjob", "daemonset", "deployment", "disruption", "endpoint", "endpointslice",
	"garbagecollector", "job", "namespace", "podgc", "replicaset", "resourcequota", "serviceaccount",
	"serviceaccount-token", "statefulset",
}

func (c *Cluster) startEtcd(ctx context.Context, creds credentials) (err error) {
	c.etcd, err = rest.HTTPClientFor(&rest.Config{
		TLSClientConfig: rest.TLSClientConfig{CAData: creds.etcd.cert, CertData: creds.etcd.cert, KeyData: creds.etcd.key},
	})
	if err != nil {
		return err
	}

	cert, key, data := c.dir.file(etcdCertFile), c.dir.file(etcdKeyFile), c.dir.file("etcd")
	return withFreePorts(2, func(ports []int) error {
		// An earlier attempt's data would name that attempt's peer port.
		if err := os.RemoveAll(data); err != nil {
			return err
		}
		url, peerURL := loopbackURL(ports[0]), loopbackURL(ports[1])
		c.etcdURL = url
		return c.launch(ctx, programs.Etcd, c.probeEtcd,
			"--name=sandbox", "--data-dir="+data,
			"--listen-client-urls="+url, "--advertise-client-urls="+url,
			"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=sandbox="+peerURL,
			"--client-cert-auth", "--trusted-ca-file="+cert, "--cert-file="+cert, "--key-file="+key,
			"--peer-client-cert-auth", "--peer-trusted-ca-file="+cert, "--peer-cert-file="+cert, "--peer-key-file="+key,
			// A lone member still waits out an election before it serves.
			"--heartbeat-interval=20", "--election-timeout=100",
		)
	})
}

func (c *Cluster) startAPIServer(ctx context.Context, creds credentials, options Options) error {
	file := c.dir.file
	var optional []string
	if options.ReplayPods {
		optional = append(optional, "--watch-cache-sizes=pods#0")
	}
	if oidc := options.OIDC; oidc != nil {
		optional = append(optional, "--oidc-issuer-url="+oidc.IssuerURL, "--oidc-client-id="+oidc.ClientID, "--oidc-ca-file="+oidc.CAFile,
			"--oidc-username-claim=email", "--oidc-groups-claim=groups")
	}
	if options.Audit {
		if err := os.WriteFile(file(auditPolicyFile), []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		optional = append(optional, "--audit-policy-file="+file(auditPolicyFile), "--audit-log-path="+file(auditLogFile))
	}
	return withFreePorts(1, func(ports []int) (err error) {
		c.config = &rest.Config{
			Host:            loopbackURL(ports[0]),
			BearerToken:     creds.adminToken,
			TLSClientConfig: rest.TLSClientConfig{CAData: creds.apiServer.cert},
			QPS:             -1,
		}
		if c.client, err = kubernetes.NewForConfig(c.config); err != nil {
			return err
		}
		if err := WriteKubeconfig(c.Kubeconfig(), c.config); err != nil {
			return err
		}
		return c.launch(ctx, programs.APIServer, c.probeAPIServer, append(optional,
			"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+strconv.Itoa(ports[0]),
			"--tls-cert-file="+file(apiServerCertFile), "--tls-private-key-file="+file(apiServerKeyFile),
			"--etcd-servers="+c.etcdURL,
			"--etcd-cafile="+file(etcdCertFile), "--etcd-certfile="+file(etcdCertFile), "--etcd-keyfile="+file(etcdKeyFile),
			"--authorization-mode=RBAC", "--token-auth-file="+file(tokenFile),
			"--service-account-issuer=https://kubernetes.default.svc",
			"--service-account-key-file="+file(serviceAccountKeyFile), "--service-account-signing-key-file="+file(serviceAccountKeyFile),
			"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
			// Endpoints may not hold a loopback address.
			"--endpoint-reconciler-type=none",
			// Pods run without their ServiceAccount, and nothing here would lift a new node's not-ready taint.
			"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		)...)
	})
}

// startControllers starts the controller manager and the scheduler side by side.
func (c *Cluster) startControllers(ctx context.Context) error {
	common := []string{"--kubeconfig=" + c.Kubeconfig(), "--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000"}
	scheduler, err := c.spawn(programs.Scheduler, common)
	if err != nil {
		return err
	}
	c.watch(scheduler)
	err = c.launch(ctx, programs.ControllerManager, c.probeControllerManager, append(common,
		"--controllers="+strings.Join(controllers, ","),
		// These fill a Secret of the type kubernetes.io/service-account-token.
		"--service-account-private-key-file="+c.dir.file(serviceAccountKeyFile), "--root-ca-file="+c.dir.file(apiServerCertFile),
	)...)
	if err != nil {
		return err
	}
	return c.awaitScheduling(ctx, scheduler)
}

// launch starts a program and waits until probe passes.
func (c *Cluster) launch(ctx context.Context, name string, probe func(context.Context) error, args ...string) error {
	started, err := c.spawn(name, args)
	if err != nil {
		return err
	}
	if err := started.await(ctx, probe); err != nil {
		return err
	}
	c.watch(started)
	return nil
}

func (c *Cluster) spawn(name string, args []string) (*component, error) {
	started, err := startComponent(c.dir, name, c.paths[name], args)
	if err == nil {
		c.components = append(c.components, started)
	}
	return started, err
}

// watch makes the component's exit end the cluster's life.
func (c *Cluster) watch(running *component) {
	go func() {
		select {
		case <-running.Done():
			if !running.dismissed.Load() {
				c.end(running.exitError())
			}
		case <-c.life.Done():
		}
	}()
}

func loopbackURL(port int) string { return fmt.Sprintf("https://%s:%d", loopback, port) }

func getOK(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("get %s: %s", url, response.Status)
	}
	return nil
}
