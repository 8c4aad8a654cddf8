//go:build linux

package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// borrowTLS returns the flags that serve the issuer's certificate, and an HTTP/2 client that trusts it.
func (s *site) borrowTLS() (flags []string, client *http.Client) {
	s.t.Helper()
	key, err := x509.MarshalPKCS8PrivateKey(provider.TLS.Certificates[0].PrivateKey)
	s.must(err)
	keyFile := filepath.Join(s.t.TempDir(), "tls.key")
	s.must(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	transport := provider.Client().Transport.(*http.Transport).Clone()
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP2(true)
	return []string{"--tls-cert-file=" + provider.caFile, "--tls-key-file=" + keyFile},
		&http.Client{Transport: transport, Timeout: notFollowing.Timeout, CheckRedirect: notFollowing.CheckRedirect}
}

func TestServingOneNamespaceOverTLSUnderAPath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := s.cluster.Namespace(t)
	s.addRollout(s.namespace, "shop")
	s.addRollout(other, "elsewhere")
	user, token := s.person("user")
	s.grant(user, metav1.NamespaceAll, releaser)
	keyFile := filepath.Join(t.TempDir(), "session.key")
	s.must(os.WriteFile(keyFile, []byte(rand.Text()+rand.Text()), 0o600))
	flags, client := s.borrowTLS()
	replicas := s.startServers(2, append(flags, "--session-secret=", "--session-key-file="+keyFile, "--namespaced", "--root-path=cd/", "--shutdown-delay=1h")...)
	origin := strings.Replace(replicas[1].url, "http:", "https:", 1)
	for _, replica := range replicas {
		replica.url = strings.Replace(replica.url, "http:", "https:", 1) + "/cd"
	}
	v, api := s.visitor(), replicas[1].url+"/api/v1"
	v.client = client

	v.expect(http.StatusOK, "POST "+replicas[0].url+"/api/v1/login", `{"token":"`+token+`"}`)
	if c := v.cookies["__Secure-outrigger-session"]; c == nil || !c.Secure || c.Path != "/cd/" {
		t.Fatalf("the cookies are %v", v.cookies)
	}
	if got := v.session(replicas[1]); got != user {
		t.Fatalf("the other replica takes the user for %q", got)
	}

	if got := v.expect(http.StatusFound, "GET "+origin+"/", "").header.Get("Location"); got != "/cd/" {
		t.Errorf("/ leads to %s", got)
	}
	v.await(origin+"/cd/shards", `<base href="/cd/">`)
	v.expect(http.StatusNotFound, "GET "+origin+"/cd/api", "")
	v.expect(http.StatusNotFound, "GET "+origin+"/api/v1/rollouts", "")

	s.lacks(v.await(api+"/rollouts", `"shop"`), other)
	v.expect(http.StatusNotFound, "GET "+api+"/rollouts/"+other+"/elsewhere", "")
	v.expect(http.StatusNotFound, "POST "+api+"/rollouts/"+other+"/elsewhere/pause", "")
	list := v.stream(api + "/stream/rollouts")
	list.await("snapshot", `"shop"`)

	s.must(os.WriteFile(keyFile, []byte(rand.Text()+rand.Text()), 0o600))
	v.expect(http.StatusOK, "GET "+origin+"/readyz", "")
	replicas[1].Terminate()
	v.await(origin+"/readyz", "shutting down")
	s.addRollout(s.namespace, "late")
	list.await("changes", `"late"`)
	v.await(replicas[0].url+"/api/v1/session", `"user":null`)
}

func TestPromoteFullUndoAndRestart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.startController(s.namespace)
	s.addRollout(s.namespace, "shop")
	user, token := s.person("user")
	s.grant(user, s.namespace, releaser)
	server := s.startServers(1)[0]
	v, shop := s.signIn(server, token), server.url+"/api/v1/rollouts/"+s.namespace+"/shop"
	awaitFields := func(path, want string) {
		t.Helper()
		sandboxtest.Eventually(t, path+" to have "+want, func(context.Context) error {
			if got := s.cluster.RunKubectl(t, "get", "rollout/shop", "-n", s.namespace, "-o=jsonpath="+path); !strings.Contains(got, want) {
				return fmt.Errorf("it is %q", got)
			}
			return nil
		})
	}
	v.await(shop, `"phase":"Healthy"`)
	v.expect(http.StatusUnprocessableEntity, "POST "+shop+"/undo", "")

	v.expect(http.StatusOK, "POST "+shop+"/set-image", `{"container":"app","image":"registry.example.com/app:2"}`)
	v.await(shop, `"phase":"Paused"`)
	v.expect(http.StatusOK, "POST "+shop+"/promote-full", "")
	awaitFields("{.status.phase} at {.status.currentStepIndex}", "Healthy at 2")

	v.expect(http.StatusUnprocessableEntity, "POST "+shop+"/undo", `{"revision":9}`)
	v.expect(http.StatusOK, "POST "+shop+"/undo", `{"revision":1}`)
	awaitFields("{.spec.template.spec.containers[0].image}", "app:1")

	v.expect(http.StatusOK, "POST "+shop+"/restart", "")
	awaitFields("{.spec}", `"restartAt"`)
}
