//go:build linux

package e2e

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// process is a running "outrigger controller".
type process struct {
	t       *testing.T
	cmd     *exec.Cmd
	running *tether.Process
	logFile string
	// mayLogErrors turns off the check, at the end of the test, that the log has none.
	mayLogErrors bool
}

// startProcess runs the controller with only this environment, on free loopback ports.
func startProcess(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	home := t.TempDir()
	p := &process{t: t, logFile: filepath.Join(home, "log")}
	log, err := os.Create(p.logFile)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	p.cmd = exec.Command(sandboxtest.Binary(t), append([]string{"controller", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0"}, args...)...)
	p.cmd.Dir, p.cmd.Env = home, append(slices.Clip(env), "HOME="+home)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if p.running, err = tether.Start(p.cmd); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.running.Kill()
		if !p.mayLogErrors && strings.Contains(p.log(), "level=ERROR") {
			t.Error("the controller logged an error")
		}
		if t.Failed() {
			lines := strings.SplitAfter(p.log(), "\n")
			t.Logf("the end of the controller's log:\n%s", strings.Join(lines[max(0, len(lines)-80):], ""))
		}
	})
	return p
}

// startReplica starts a controller for this namespace alone, with the shipped rules, and does not wait for it.
func (s *space) startReplica(args ...string) *process {
	s.t.Helper()
	env := []string{"KUBECONFIG=" + s.cluster.Kubeconfig(), "POD_NAMESPACE=" + s.namespace}
	return startProcess(s.t, env, append([]string{"--namespaced", "--as=" + controllerUser, "--loglevel=debug"}, args...)...)
}

// startController is startReplica, and returns once the controller is acting.
func (s *space) startController(args ...string) *process {
	s.t.Helper()
	p := s.startReplica(args...)
	p.awaitLog("Managing Rollouts")
	return p
}

// startProxiedController is startController with a proxy between it and the API server.
func (s *space) startProxiedController(args ...string) (*process, *sandboxtest.Proxy) {
	s.t.Helper()
	proxy := s.cluster.Proxy(s.t)
	return s.startController(append(args, "--kubeconfig="+proxy.Kubeconfig())...), proxy
}

func (p *process) log() string {
	p.t.Helper()
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(log)
}

// awaitLog waits for the log to match a regular expression, and returns the match and its groups.
func (p *process) awaitLog(pattern string) (match []string) {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	sandboxtest.Eventually(p.t, "the controller to log "+pattern, func(context.Context) error {
		exited := p.exited()
		if match = compiled.FindStringSubmatch(p.log()); match == nil && exited {
			p.t.Fatalf("the controller exited without logging %s: %v", pattern, p.running.Wait())
		}
		return expect(match != nil, "it has not")
	})
	return match
}

func (p *process) exited() bool {
	select {
	case <-p.running.Done():
		return true
	default:
		return false
	}
}

func (p *process) awaitExit() int {
	p.t.Helper()
	select {
	case <-p.running.Done():
	case <-time.After(sandboxtest.Timeout):
		p.t.Fatal("the controller did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// stop ends the controller as a kubelet would, and expects a clean exit.
func (p *process) stop() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	if code := p.awaitExit(); code != 0 {
		p.t.Fatalf("the controller exited with %d after SIGTERM", code)
	}
}

// get returns the body of one of the controller's endpoints, which must answer 200.
func (p *process) get(path string) string {
	p.t.Helper()
	address := p.awaitLog(`msg=Listening address=(\S+) .*` + path)[1]
	client := http.Client{Timeout: sandboxtest.Timeout}
	response, err := client.Get("http://" + address + path)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		p.t.Fatalf("GET %s: %s, %v\n%s", path, response.Status, err, body)
	}
	return string(body)
}
