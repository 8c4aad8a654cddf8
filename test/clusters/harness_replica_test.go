//go:build linux

package clusters

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// replica is a running "outrigger controller".
type replica struct {
	*world
	name    string
	cmd     *exec.Cmd
	running *tether.Process
	logFile string
}

// start runs a replica at home, with the shipped rules.
func (w *world) start(name string, args ...string) *replica {
	w.t.Helper()
	return w.home.startInside(name, append([]string{"--cluster-secrets", "--as=" + w.account()}, args...)...)
}

// startInside runs a replica for this namespace. Its Leases are longer than the default, so that a busy
// machine does not cause hand-overs of its own.
func (s *site) startInside(name string, args ...string) *replica {
	s.t.Helper()
	dir := s.t.TempDir()
	p := &replica{world: s.world, name: name, logFile: filepath.Join(dir, "log")}
	log, err := os.Create(p.logFile)
	s.must(err)
	defer log.Close()

	p.cmd = exec.Command(sandboxtest.Binary(s.t), append([]string{
		"controller", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0", "--namespaced", "--instance-id=" + s.id,
		"--leader-election-lease-duration=7s", "--leader-election-renew-deadline=6s", "--leader-election-retry-period=1s",
	}, args...)...)
	p.cmd.Dir, p.cmd.Env = dir, []string{"HOME=" + dir, "KUBECONFIG=" + s.Kubeconfig(), "POD_NAMESPACE=" + s.namespace, "POD_NAME=" + name}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.running, err = tether.Start(p.cmd)
	s.must(err)
	s.t.Cleanup(func() {
		p.running.Kill()
		if s.t.Failed() {
			lines := strings.SplitAfter(p.log(), "\n")
			s.t.Logf("the end of the log of %s:\n%s", name, strings.Join(lines[max(0, len(lines)-40):], ""))
		}
	})
	return p
}

// identity and visitor start the holders of the replica's Leases, at home and in a managed cluster.
func (p *replica) identity() string { return "outrigger/" + p.name + "_" }
func (p *replica) visitor() string  { return "outrigger/remote/" + p.name + "_" }

func (p *replica) log() string {
	p.t.Helper()
	log, err := os.ReadFile(p.logFile)
	p.must(err)
	return string(log)
}

func (p *replica) awaitLog(pattern string) (match []string) {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	p.eventually(p.name+" to log "+pattern, func(context.Context) error {
		match = compiled.FindStringSubmatch(p.log())
		return expect(match != nil, "it has not")
	})
	return match
}

// get returns the body of an endpoint, which must answer 200.
func (p *replica) get(path string) string {
	p.t.Helper()
	client := http.Client{Timeout: sandboxtest.Timeout}
	response, err := client.Get("http://" + p.awaitLog(`msg=Listening address=(\S+) .*` + path)[1] + path)
	p.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		p.t.Fatalf("GET %s: %s, %v\n%s", path, response.Status, err, body)
	}
	return string(body)
}

func (p *replica) awaitSeries(series string, present bool) {
	p.t.Helper()
	p.eventually("the metrics of "+p.name, func(context.Context) error {
		return expect(strings.Contains(p.get("/metrics"), series) == present, "the presence of %s is not %t", series, present)
	})
}

// hasCalled goes by client-go's count of requests for each host.
func (p *replica) hasCalled(s *site) bool {
	p.t.Helper()
	return strings.Contains(p.get("/metrics"), `host="`+strings.TrimPrefix(s.Config().Host, "https://")+`"`)
}

func (p *replica) terminate() {
	p.t.Helper()
	p.must(p.cmd.Process.Signal(syscall.SIGTERM))
}

func (p *replica) awaitCleanExit(limit time.Duration) {
	p.t.Helper()
	select {
	case <-p.running.Done():
		p.must(p.running.Wait())
	case <-time.After(limit):
		p.t.Fatalf("%s is still running after %s", p.name, limit)
	}
}
