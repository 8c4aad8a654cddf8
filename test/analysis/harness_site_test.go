//go:build linux

package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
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
	controller *replica
}

func startSite(t *testing.T) *site {
	s := &site{cluster: sandboxtest.Start(t, sandbox.Options{Nodes: 2, ServeHTTP: true})}
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), gatewayv1.Install(scheme)))
	s.cluster.InstallGatewayAPI(t)
	var err error
	s.client, err = client.NewWithWatch(s.cluster.Config(), client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	must(t, err)
	s.grantShippedRules(t)
	s.prometheus, err = s.cluster.StartPrometheus(t.Context())
	must(t, err)
	s.controller = s.launch(t, "main")
	s.gateway, err = s.cluster.StartTraefik(t.Context(), 200*time.Millisecond)
	must(t, err)
	return s
}

func (s *site) grantShippedRules(t *testing.T) {
	const name = "outrigger"
	config := s.cluster.Config()
	_, config.BearerToken = s.cluster.ServiceAccount(t, controllerNamespace, name)
	everywhere, own := install.ControllerRules(false)
	global, local := metav1.ObjectMeta{Name: name}, metav1.ObjectMeta{Name: name, Namespace: controllerNamespace}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: controllerNamespace}}
	for _, object := range []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: global, Rules: everywhere},
		&rbacv1.ClusterRoleBinding{ObjectMeta: global, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}, Subjects: subjects},
		&rbacv1.Role{ObjectMeta: local, Rules: own},
		&rbacv1.RoleBinding{ObjectMeta: local, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: subjects},
	} {
		must(t, s.client.Create(t.Context(), object))
	}
	s.kubeconfig = filepath.Join(s.cluster.Dir(), "controller-kubeconfig")
	must(t, sandbox.WriteKubeconfig(s.kubeconfig, config))
}

// replica is a running "outrigger controller".
type replica struct {
	*tether.Process
	t       *testing.T
	logFile string
}

// launch does not wait for the replica. It logs all that it can, so that a leak would show.
func (s *site) launch(t *testing.T, pod string, args ...string) *replica {
	home := t.TempDir()
	r := &replica{t: t, logFile: filepath.Join(home, "log")}
	log, err := os.Create(r.logFile)
	must(t, err)
	defer log.Close()
	args = append([]string{"controller", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0", "--loglevel=debug"}, args...)
	cmd := exec.Command(sandboxtest.Binary(t), args...)
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + s.kubeconfig, "POD_NAMESPACE=" + controllerNamespace, "POD_NAME=" + pod, "AWS_EC2_METADATA_DISABLED=true"}
	cmd.Stdout, cmd.Stderr = log, log
	r.Process, err = tether.Start(cmd)
	must(t, err)
	t.Cleanup(func() {
		r.Kill()
		if refused := r.logged("is forbidden: User"); refused != "" {
			t.Errorf("the shipped rules are not enough for %s:\n%s", pod, refused)
		}
		if t.Failed() {
			t.Logf("the end of the log of %s:\n%s", pod, r.logged(""))
		}
	})
	return r
}

func (r *replica) log() string {
	log, err := os.ReadFile(r.logFile)
	if err != nil {
		r.t.Error(err)
	}
	return string(log)
}

// logged returns the last lines that have the text.
func (r *replica) logged(text string) string {
	var lines []string
	for line := range strings.Lines(r.log()) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-25):], "")
}

var metricsAddress = regexp.MustCompile(`msg=Listening address=(\S+) .*/metrics`)

func (r *replica) metrics(ctx context.Context) (string, error) {
	address := metricsAddress.FindStringSubmatch(r.log())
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
	return string(body), errors.Join(err, expect(response.StatusCode == http.StatusOK, "GET %s: %s", url, response.Status))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect turns a condition into the error that a polling check returns.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}
