//go:build linux

package clusters

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestBrokenClustersAreReportedAndAffectNoOther(t *testing.T) {
	w := newWorld(t)
	eastToken, westToken := w.east.admit(), w.west.admit()
	const marker = "not-for-any-log"
	w.putSecret("east", w.east.secret(eastToken).with("shard", "7"))
	w.putSecret("east-again", w.east.secret(eastToken).with("server", w.east.Config().Host+"/"))
	w.putSecret("malformed", data{"server": "https://" + closedPort(t), "config": `{"bearerToken": "` + marker})
	w.putSecret("password", data{"server": "https://admin:" + marker + "@" + closedPort(t)})
	w.putSecret("unreachable", data{"server": "https://" + closedPort(t), "config": `{"bearerToken": "` + marker + `"}`})
	w.putSecret("west", w.west.secret(marker))
	w.putSecret("local", w.home.secret(w.home.Config().BearerToken))
	alias := w.home.Proxy(t)
	w.putSecret("alias", data{"server": alias.Config().Host, "config": config(alias.Config().CAData, fmt.Sprintf(`"bearerToken": %q`, alias.Config().BearerToken))})
	p := w.start("ctl-0")

	for _, broken := range []struct{ name, problem, reason string }{
		{"east-again", "the Secret east already names this server", "InvalidClusterSecret"},
		{"malformed", "is not JSON", "InvalidClusterSecret"},
		{"password", "credentials belong in", "InvalidClusterSecret"},
		{"unreachable", "connection refused", "ClusterNotManaged"},
		{"west", "Unauthorized", "ClusterNotManaged"},
		{"alias", "waiting for Outrigger inside the cluster", "ClusterNotManaged"},
	} {
		w.awaitCluster(broken.name, broken.problem)
		w.awaitEvent(broken.name, broken.reason)
		p.AwaitLog(`level=WARN .*cluster=` + broken.name + ` .*` + broken.problem)
		p.awaitSeries(`outrigger_cluster_managed{cluster="`+broken.name+`",shard="0"} 0`, true)
	}
	shards, err := exec.Command(sandboxtest.Binary(t), "shards", "--kubeconfig", w.home.Kubeconfig(), "--namespace", w.id, "--instance-id", w.id).CombinedOutput()
	if err != nil || !strings.Contains(string(shards), "cluster malformed is not being managed") {
		t.Errorf("outrigger shards: %v\n%s", err, shards)
	}
	p.AwaitLog("Passing over .*secret=local")
	w.awaitEvent("east", "ShardPinIgnored")
	w.east.deploy()
	w.home.deploy()
	p.Get("/readyz")
	if writes := alias.Writes(); len(writes) > 0 {
		t.Errorf("the controller wrote to its own cluster through a Secret: %+v", writes)
	}

	w.putSecret("west", w.west.secret(westToken))
	w.west.deploy()
	w.awaitEvent("west", "ClusterManaged")
	w.requireUnspoken(p, marker, eastToken, westToken)
}

func TestClusterComesAndGoesWhileRunning(t *testing.T) {
	w := newWorld(t)
	p := w.start("ctl-0")
	p.AwaitLog("Managing Rollouts")
	proxy := w.east.Proxy(t)
	proxy.Refuse()
	w.putSecret("east", data{"name": "eu-1", "server": proxy.Config().Host, "config": config(proxy.Config().CAData, fmt.Sprintf(`"bearerToken": %q`, w.east.admit()))})
	w.awaitCluster("eu-1", proxy.Config().Host)
	proxy.Reconnect()
	w.east.deploy()
	w.awaitCluster("eu-1", "")

	proxy.Refuse()
	w.awaitCluster("eu-1", proxy.Config().Host)
	w.east.release("v2")
	proxy.Reconnect()
	w.east.await("Paused", pods{"v1": 1, "v2": 1})
	p.awaitSeries(`outrigger_cluster_managed{cluster="eu-1",shard="0"} 1`, true)

	w.deleteSecret("east")
	w.east.awaitHolder("")
	p.awaitSeries(`cluster="eu-1"`, false)
	w.east.promote()
	w.east.requireStill("Paused", pods{"v1": 1, "v2": 1})
}

func TestNamespacesNeedOnlyTheirRoles(t *testing.T) {
	w := newWorld(t)
	token := w.east.admitToLease()
	a, b, unlisted := w.east.beside("a"), w.east.beside("b"), w.east.beside("c")
	for _, s := range []*site{a, b, unlisted} {
		s.grant("outrigger")
		s.release("v1")
	}
	w.putSecret("east", w.east.secret(token))
	p := w.start("ctl-0")
	w.awaitCluster("east", `list namespaces under "namespaces"`)

	w.putSecret("east", w.east.secret(token).with("namespaces", a.namespace+" ,, "+b.namespace))
	a.await("Healthy", pods{"v1": 2})
	b.await("Healthy", pods{"v1": 2})
	p.awaitSeries(`outrigger_cluster_rollouts{cluster="east"} 2`, true)
	unlisted.requireStill("", pods{})
}

func TestCredentialCommandRunsOnlyIfAllowed(t *testing.T) {
	w := newWorld(t)
	token, dir := w.east.admit(), t.TempDir()
	script := filepath.Join(dir, "login")
	w.must(os.WriteFile(script, fmt.Appendf(nil, `echo "$1 $REGION" >> %[1]s/runs
echo %[2]s >&2
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%[2]s"}}'
`, dir, token), 0o600))
	use := func(arg, env string) {
		command := fmt.Sprintf(`"execProviderConfig": {"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": [%q, %q], "env": {%s}}`, script, arg, env)
		w.putSecret("east", w.east.secret("").with("config", config(w.east.Config().CAData, command)))
	}
	p := w.start("ctl-0", "--cluster-exec-command=/bin/sh "+script+" east", "--cluster-exec-env=REGION")

	use("other", "")
	w.awaitCluster("east", "no --cluster-exec-command allows")
	use("east", `"OTHER": "1"`)
	w.awaitCluster("east", "no --cluster-exec-env allows")
	use("east", `"REGION": "eu"`)
	w.east.deploy()

	runs, err := os.ReadFile(filepath.Join(dir, "runs"))
	w.must(err)
	if len(runs) == 0 || strings.ReplaceAll(string(runs), "east eu\n", "") != "" {
		t.Errorf("the command ran with:\n%s", runs)
	}
	w.requireUnspoken(p, token)
}
