//go:build unix

package cluster

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/discovery"
)

// serve returns a cluster whose server is the handler, and whose config has these members.
func serve(t *testing.T, members string, handler http.HandlerFunc) Cluster {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	ca, _ := json.Marshal(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return read(secret("east", "server", server.URL, "config", fmt.Sprintf(`{%s, "tlsClientConfig": {"caData": %s}}`, members, ca)))
}

// connect returns a function that makes a request, and gives its answer or its error.
func connect(t *testing.T, c Cluster, policy ExecPolicy) func() string {
	t.Helper()
	connection, err := c.Connect(t.Context(), policy)
	if err != nil {
		t.Fatal(err)
	}
	client := discovery.NewDiscoveryClientForConfigOrDie(connection).RESTClient()
	return func() string {
		body, err := client.Get().DoRaw(t.Context())
		if err != nil {
			return err.Error()
		}
		return string(body)
	}
}

func echo(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) }

// script returns the members that run a shell script, and a policy that allows it.
func script(t *testing.T, text string) (string, ExecPolicy) {
	path := filepath.Join(t.TempDir(), "login")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`"execProviderConfig": {"apiVersion": %q, "command": "/bin/sh", "args": [%q], "provideClusterInfo": true, "config": {"audience": "east"}}`, execV1, path),
		ExecPolicy{Commands: []string{"/bin/sh " + path}}
}

// counting prints the tokens t1, t2 and so on.
func counting(status string) string {
	return `n=$(($(cat "$0.n" 2>/dev/null || echo 0) + 1)); echo $n > "$0.n"
echo '{"apiVersion": "` + execV1 + `", "status": {` + status + `"token": "t'$n'"}}'`
}

func TestOneSourceOfCredentialsIsSent(t *testing.T) {
	command, policy := script(t, `case "$KUBERNETES_EXEC_INFO" in *'"server":"https://127.'*'"audience":"east"'*) ;; *) exit 1;; esac;`+counting(""))
	for members, want := range map[string]string{
		`"bearerTokenFile": "/dev/null"`:       "",
		`"username": "u", "password": "p"`:     "Basic dTpw",
		`"username": "u", "bearerToken": "b "`: "Bearer b",
		`"bearerToken": "b", ` + command:       "Bearer t1",
	} {
		if got := connect(t, serve(t, members, echo), policy)(); got != want {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
}

func TestProxyIsUsed(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "http://"+r.Host) }))
	defer proxy.Close()
	if got := connect(t, read(secret("east", "server", server.URL, "config", `{"proxyUrl": "`+proxy.URL+`"}`)), ExecPolicy{})(); got != server.URL {
		t.Errorf("got %q", got)
	}
}

func TestRefusalThatQuotesACredentialIsBlanked(t *testing.T) {
	command, policy := script(t, `echo '{"apiVersion": "`+execV1+`", "status": {"token": "`+marker+`"}}'`)
	for _, members := range []string{`"bearerToken": "` + marker + `"`, `"username": "u", "password": "` + marker + `"`, command} {
		c := serve(t, members, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad: "+marker, http.StatusForbidden) })
		if got := connect(t, c, policy)(); !strings.Contains(got, "bad: *******") {
			t.Errorf("%s: got %q", members, got)
		}
	}
}

func TestTokenIsKeptUntilItExpiresOrIsRefused(t *testing.T) {
	members, policy := script(t, counting(""))
	ask := connect(t, serve(t, members, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer t1" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		echo(w, r)
	}), policy)
	if got := []string{ask(), ask(), ask()}; !strings.Contains(got[0], "credentials") || got[1] != "Bearer t2" || got[2] != "Bearer t2" {
		t.Errorf("got %q", got)
	}

	members, policy = script(t, counting(`"expirationTimestamp": "2001-01-01T00:00:00Z", `))
	if got := connect(t, serve(t, members, echo), policy)(); got != "Bearer t2" {
		t.Errorf("after an expired token, got %q", got)
	}
}

func TestFailingCommandIsNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"echo " + marker + " >&2; exit 3":                       "exit status 3",
		`echo '{"token": "` + marker + `"}'`:                    "did not print an ExecCredential",
		`echo '{"apiVersion": "` + execV1 + `", "status": {}}'`: "neither a token nor a certificate",
	} {
		members, policy := script(t, text)
		if _, err := serve(t, members, echo).Connect(t.Context(), policy); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), marker) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestSlowCommandIsNotWaitedFor(t *testing.T) {
	members, policy := script(t, "exec sleep 2")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := serve(t, members, echo).Connect(ctx, policy); err == nil || !strings.Contains(err.Error(), "deadline exceeded") {
		t.Errorf("got %v", err)
	}
}
