//go:build linux

package sandbox_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// These tests of sandboxtest.Proxy live here to share this package's cluster.

func TestProxyDelaysOnlyTheChosenWatches(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	proxy := a.Proxy(t)
	proxy.SetWatchLag(time.Hour, "configmaps")
	core := kubernetes.NewForConfigOrDie(proxy.Config()).CoreV1()
	fromCache := metav1.ListOptions{ResourceVersion: "0"}
	configMaps, err := core.ConfigMaps(a.namespace).Watch(t.Context(), fromCache)
	if err != nil {
		t.Fatal(err)
	}
	secrets, err := core.Secrets(a.namespace).Watch(t.Context(), fromCache)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(watcher watch.Interface, name string) {
		t.Helper()
		select {
		case event := <-watcher.ResultChan():
			if object, ok := event.Object.(metav1.Object); !ok || object.GetName() != name {
				t.Fatalf("got %+v, want %s", event, name)
			}
		case <-time.After(sandboxtest.Timeout):
			t.Fatalf("no event for %s", name)
		}
	}

	for _, name := range []string{"first", "second"} {
		if _, err := core.ConfigMaps(a.namespace).Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	a.kubectl("--kubeconfig", proxy.Kubeconfig(), "get", "configmap/second")
	a.kubectl("create", "secret", "generic", "later")
	expect(secrets, "later")
	select {
	case event := <-configMaps.ResultChan():
		t.Fatalf("an event came through the lag: %+v", event)
	default:
	}
	proxy.SetWatchLag(0)
	expect(configMaps, "first")
	expect(configMaps, "second")
}

func TestProxyRecordsWritesAndAddsNoRights(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	a.createReplicaSet(0, nil)
	proxy := a.Proxy(t)
	via := "--kubeconfig=" + proxy.Kubeconfig()
	a.kubectl(via, "scale", "replicaset/web", "--replicas=1")
	a.kubectl(via, "create", "configmap", "ignored")
	a.kubectl(via, "get", "replicaset/web")

	want := []sandboxtest.Request{{Method: "PATCH", Namespace: a.namespace, Resource: "replicasets", Name: "web", Subresource: "scale"}}
	if diff := cmp.Diff(want, proxy.Writes("configmaps")); diff != "" {
		t.Errorf("writes (-want +got):\n%s", diff)
	}
	anonymous := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(proxy.Config()))
	if _, err := anonymous.CoreV1().Pods(a.namespace).List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("got %v, want a request without a token forbidden", err)
	}
}

func TestProxyCutsOffAndSlowsDown(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	proxy := a.Proxy(t)
	configMaps := kubernetes.NewForConfigOrDie(proxy.Config()).CoreV1().ConfigMaps(a.namespace)
	create := func(ctx context.Context) error {
		_, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}, metav1.CreateOptions{})
		return err
	}
	const delay = 300 * time.Millisecond
	for _, fault := range []struct {
		name   string
		begin  func()
		limit  time.Duration
		silent bool
	}{
		{"a refusal", proxy.Refuse, sandboxtest.Timeout, false},
		{"a black hole", proxy.BlackHole, delay, true},
		{"latency", func() { proxy.SetLatency(time.Hour) }, delay, true},
	} {
		sandboxtest.Eventually(t, "a request to pass before "+fault.name, create)
		passed := len(proxy.Writes())
		fault.begin()
		ctx, cancel := context.WithTimeout(t.Context(), fault.limit)
		err := create(ctx)
		cancel()
		if err == nil || errors.Is(err, context.DeadlineExceeded) != fault.silent || len(proxy.Writes()) != passed {
			t.Errorf("under %s: got %v, and %d writes passed", fault.name, err, len(proxy.Writes())-passed)
		}
		proxy.Reconnect()
	}

	proxy.SetLatency(delay)
	sandboxtest.Eventually(t, "a slow request to pass", create)
	began := time.Now()
	if err := create(t.Context()); err != nil || time.Since(began) < delay {
		t.Errorf("got %v after %s, want success after at least %s", err, time.Since(began), delay)
	}
}

func TestCensusSeesAPeakAcrossABrokenConnection(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	proxy := a.Proxy(t)
	remote, err := census.Watch(t.Context(), kubernetes.NewForConfigOrDie(proxy.Config()), a.namespace, "app=web")
	if err != nil {
		t.Fatal(err)
	}
	proxy.SetWatchLag(time.Hour)
	a.createReplicaSet(4, nil)
	a.await(census.Counts{Live: 4, Ready: 4})
	a.kubectl("scale", "replicaset/web", "--replicas=1")
	a.await(census.Counts{Live: 1, Ready: 1})

	proxy.DropConnections()
	proxy.SetWatchLag(0)
	sandboxtest.Eventually(t, "the census to catch up", remote.Sync)
	if got := remote.Snapshot(); got.PeakLive != 4 || got.Live != 1 || got.Missed {
		t.Errorf("got %+v, want a peak of 4, 1 live pod and nothing missed", got)
	}
}
