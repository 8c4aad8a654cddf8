//go:build linux

package analysis

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"regexp"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const controllerNamespace = "default"

// site is the one cluster, with Prometheus, Traefik and a controller.
type site struct {
	cluster    *sandboxtest.Cluster
	client     client.WithWatch
	prometheus string
	gateway    netip.AddrPort
	// kubeconfig has the shipped rules and no others.
	kubeconfig string
	controller *sandboxtest.Process
}

func startSite(t *testing.T) *site {
	s := &site{cluster: sandboxtest.Start(t, sandbox.Options{Nodes: 2, ServeHTTP: true})}
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), gatewayv1.Install(scheme)))
	s.gateway = s.cluster.StartEdge(t, 200*time.Millisecond)
	var err error
	s.client, err = client.NewWithWatch(s.cluster.Config(), client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	must(t, err)
	s.kubeconfig = s.cluster.ControllerKubeconfig(t, controllerNamespace)
	s.prometheus, err = s.cluster.StartPrometheus(t.Context())
	must(t, err)
	s.controller = s.launch(t, "main")
	return s
}

// launch does not wait for the replica. It logs all that it can, so that a leak would show.
func (s *site) launch(t *testing.T, pod string, args ...string) *sandboxtest.Process {
	env := []string{"KUBECONFIG=" + s.kubeconfig, "POD_NAMESPACE=" + controllerNamespace, "POD_NAME=" + pod}
	r := sandboxtest.StartController(t, pod, env, append([]string{"--loglevel=debug"}, args...)...)
	r.ExpectNoRefusal()
	return r
}

var metricsAddress = regexp.MustCompile(`msg=Listening address=(\S+) .*/metrics`)

func metricsOf(ctx context.Context, r *sandboxtest.Process) (string, error) {
	address := metricsAddress.FindStringSubmatch(r.Log())
	if address == nil {
		return "", errors.New("it does not serve metrics yet")
	}
	return get(ctx, "http://"+address[1]+"/metrics", "")
}

// get returns the body of an answer of 200. An empty host means the URL's.
func get(ctx context.Context, url, host string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, sandboxtest.Expect(response.StatusCode == http.StatusOK, "GET %s: %s", url, response.Status))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
