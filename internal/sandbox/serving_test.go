//go:build linux

package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestServingNeedsANetworkNamespace(t *testing.T) {
	_, err := sandbox.Start(t.Context(), sandbox.Options{ServeHTTP: true})
	if err == nil || !strings.Contains(err.Error(), "network namespace") {
		t.Errorf("got %v, want a refusal that names the network namespace", err)
	}
}

func TestTraefikNeedsServingPods(t *testing.T) {
	_, err := shared.Cluster(t).StartTraefik(t.Context(), 0)
	if err == nil || !strings.Contains(err.Error(), "serve HTTP") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestPrometheusNeedsServingPods(t *testing.T) {
	_, err := shared.Cluster(t).StartPrometheus(t.Context())
	if err == nil || !strings.Contains(err.Error(), "serve HTTP") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestPodsServeHTTP(t *testing.T) {
	sandboxtest.InOwnNetwork(t, nil, func(t *testing.T) {
		cluster := sandboxtest.Start(t, sandbox.Options{Nodes: 1, ServeHTTP: true})
		run := func(name string) string {
			cluster.RunKubectl(t, "run", name, "--image=v7", "--port=8080",
				"--annotations="+sandbox.StartAnnotation+"=1h", "--annotations="+sandbox.StopAnnotation+"=1h")
			cluster.RunKubectl(t, "wait", "pod", name, "--for=jsonpath={.status.podIP}")
			return cluster.RunKubectl(t, "get", "pod", name, "--output=jsonpath={.status.podIP}") + ":8080"
		}
		annotate := func(name, annotation string) {
			cluster.RunKubectl(t, "annotate", "--overwrite", "pod", name, annotation)
		}

		address := run("web")
		awaitRefusal(t, "before it has started", address)
		annotate("web", sandbox.StartAnnotation+"=0s")
		awaitAnswer(t, address, "web v7")

		for _, failure := range []sandbox.Failure{sandbox.FailUnready, sandbox.FailCrash} {
			annotate("web", sandbox.FailAnnotation+"="+string(failure))
			awaitRefusal(t, "under "+string(failure), address)
			annotate("web", sandbox.FailAnnotation+"-")
			awaitAnswer(t, address, "web v7")
		}

		held, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer held.Close()
		cluster.RunKubectl(t, "delete", "pod", "web", "--wait=false", "--grace-period=3600")
		// The kubelet has seen the deletion by the time it has started a later pod.
		other := run("other")
		annotate("other", sandbox.StartAnnotation+"=0s")
		awaitAnswer(t, other, "other v7")
		awaitAnswer(t, address, "web v7")

		annotate("web", sandbox.StopAnnotation+"=0s")
		awaitRefusal(t, "after its exit", address)
		if _, err := held.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("reading a connection that was open at the exit gave %v, want its end", err)
		}

		if err := cluster.Client.CoreV1().Pods("default").Delete(t.Context(), "other", *metav1.NewDeleteOptions(0)); err != nil {
			t.Fatal(err)
		}
		awaitRefusal(t, "after a forced deletion", other)
	})
}

func ask(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Header.Get(sandbox.PodHeader) + " " + string(body), err
}

func awaitAnswer(t *testing.T, address, want string) {
	t.Helper()
	sandboxtest.Eventually(t, "the answer "+want, func(ctx context.Context) error {
		got, err := ask(ctx, address)
		if err == nil && got != want {
			return fmt.Errorf("got %q", got)
		}
		return err
	})
}

func awaitRefusal(t *testing.T, when, address string) {
	t.Helper()
	sandboxtest.Eventually(t, "the pod to refuse connections "+when, func(ctx context.Context) error {
		if got, err := ask(ctx, address); !errors.Is(err, syscall.ECONNREFUSED) {
			return errors.Join(fmt.Errorf("got %q", got), err)
		}
		return nil
	})
}
