//go:build linux

package plugins

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const controllerNamespace = "default"

// site is the one cluster, with a controller for every Rollout that has no instance id.
type site struct {
	cluster *sandboxtest.Cluster
	client  client.WithWatch
	// kubeconfig has the shipped rules and no others.
	kubeconfig string
	controller *sandboxtest.Process

	listing sync.Mutex
	entries map[plugin.Kind]map[string]string
}

func startSite(t *testing.T) *site {
	sandboxtest.Binary(t)
	s := &site{cluster: sandboxtest.Start(t, sandbox.Options{Nodes: 2})}
	s.entries = map[plugin.Kind]map[string]string{plugin.Router: {}, plugin.Metric: {}, plugin.Step: {}}
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	var err error
	s.client, err = client.NewWithWatch(s.cluster.Config(), client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	must(t, err)

	must(t, s.client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: plugin.ConfigMapName, Namespace: controllerNamespace}}))
	s.kubeconfig = s.cluster.ControllerKubeconfig(t, controllerNamespace)
	s.controller = s.launch(t, "main")
	return s
}

// setEntry puts a plugin's entry into the ConfigMap that all scenarios share. An empty one removes it.
func (s *site) setEntry(t *testing.T, kind plugin.Kind, name, entry string) {
	t.Helper()
	s.listing.Lock()
	defer s.listing.Unlock()
	s.entries[kind][name] = entry
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: plugin.ConfigMapName, Namespace: controllerNamespace}, Data: map[string]string{}}
	for kind, entries := range s.entries {
		config.Data[kind.Key()] = strings.Join(slices.Sorted(maps.Values(entries)), "")
	}
	must(t, s.client.Update(t.Context(), config))
}

// launch does not wait for the replica. It logs all that it can, so that a leak would show.
func (s *site) launch(t *testing.T, pod string, args ...string) *sandboxtest.Process {
	// A socket's path must be short, which a test's own folder is not.
	scratch, err := os.MkdirTemp("", "plugins")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(scratch) })
	env := []string{"HOME=" + scratch, "TMPDIR=" + scratch, "KUBECONFIG=" + s.kubeconfig, "POD_NAMESPACE=" + controllerNamespace, "POD_NAME=" + pod}
	r := sandboxtest.StartController(t, pod, env, append([]string{"--loglevel=debug", "--plugin-call-timeout=5s"}, args...)...)
	r.ExpectNoRefusal()
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
