//go:build linux

package ha

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// replica is a running "outrigger controller". Each process is a user of its own in the audit log.
type replica struct {
	site    *site
	user    string
	proxy   *sandboxtest.Proxy
	cmd     *exec.Cmd
	running *tether.Process
	logFile string
}

func (r *replica) String() string { return shortName(r.user) }

func shortName(user string) string { return user[strings.LastIndex(user, ":")+1:] }

// launch starts a replica as the pod of this name, and does not wait for it.
func (s *site) launch(pod string, args ...string) *replica {
	s.t.Helper()
	home, config := s.t.TempDir(), s.cluster.Config()
	r := &replica{site: s, logFile: filepath.Join(home, "log")}
	if !s.direct {
		r.proxy = s.cluster.Proxy(s.t, s.wrappers...)
		config = r.proxy.Config()
	}
	r.user, config.BearerToken = s.cluster.ServiceAccount(s.t, s.namespace, fmt.Sprintf("%s.process-%d", pod, len(s.replicas)))
	kubeconfig := filepath.Join(home, "kubeconfig")
	s.must(sandbox.WriteKubeconfig(kubeconfig, config))
	log, err := os.Create(r.logFile)
	s.must(err)
	defer log.Close()

	r.cmd = exec.Command(sandboxtest.Binary(s.t), append([]string{"controller", "--namespaced", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0"}, args...)...)
	r.cmd.Dir, r.cmd.Env = home, []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + s.namespace, "POD_NAME=" + pod}
	r.cmd.Stdout, r.cmd.Stderr = log, log
	r.running, err = tether.Start(r.cmd)
	s.must(err)
	s.replicas = append(s.replicas, r)
	s.t.Cleanup(func() {
		r.kill()
		if s.t.Failed() {
			lines := strings.SplitAfter(r.log(), "\n")
			s.t.Logf("the end of the log of %s:\n%s", r, strings.Join(lines[max(0, len(lines)-60):], ""))
		}
	})
	return r
}

// start is launch, and returns when the replica is ready, which is what a rolling update waits for.
func (s *site) start(pod string, args ...string) *replica {
	s.t.Helper()
	r := s.launch(pod, args...)
	s.eventually(r.String()+" to be ready", func(context.Context) error {
		_, err := r.get("/readyz")
		return err
	})
	return r
}

func (r *replica) log() string {
	log, err := os.ReadFile(r.logFile)
	r.site.must(err)
	return string(log)
}

func (r *replica) awaitLog(pattern string) {
	r.site.t.Helper()
	compiled := regexp.MustCompile(pattern)
	r.site.eventually(fmt.Sprint(r, " to log ", pattern), func(context.Context) error {
		return sandboxtest.Expect(compiled.MatchString(r.log()), "it has not")
	})
}

func (r *replica) signal(signal syscall.Signal) {
	r.site.t.Helper()
	r.site.must(r.cmd.Process.Signal(signal))
}

func (r *replica) kill() { r.running.Kill() }

// stop ends the replica as a kubelet would, and expects a clean exit.
func (r *replica) stop() {
	r.site.t.Helper()
	r.signal(syscall.SIGTERM)
	if code := r.awaitExit(); code != 0 {
		r.site.t.Fatalf("%s exited with %d after SIGTERM", r, code)
	}
}

func (r *replica) awaitExit() int {
	r.site.t.Helper()
	select {
	case <-r.running.Done():
	case <-time.After(sandboxtest.Timeout):
		r.site.t.Fatalf("%s did not exit", r)
	}
	return r.cmd.ProcessState.ExitCode()
}

// freeze stops the process wherever it is, so that G7's exception applies to it.
func (r *replica) freeze() {
	r.site.t.Helper()
	r.signal(syscall.SIGSTOP)
	r.site.freezes = append(r.site.freezes, freeze{user: r.user, at: time.Now()})
}

func (r *replica) thaw() { r.site.t.Helper(); r.signal(syscall.SIGCONT) }

// get returns the body of an endpoint that answers 200. A replica that has exited fails the test.
func (r *replica) get(path string) (string, error) {
	r.site.t.Helper()
	select {
	case <-r.running.Done():
		r.site.t.Fatalf("%s has exited: %v", r, r.running.Wait())
	default:
	}
	address := regexp.MustCompile(`msg=Listening address=(\S+) .*` + path).FindStringSubmatch(r.log())
	if address == nil {
		return "", fmt.Errorf("%s does not serve %s", r, path)
	}
	client := http.Client{Timeout: sandboxtest.Timeout}
	response, err := client.Get("http://" + address[1] + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s of %s: %s: %s", path, r, response.Status, body)
	}
	return string(body), err
}

// metrics returns the series that have whole values, by their name with its labels.
func (r *replica) metrics() map[string]int {
	r.site.t.Helper()
	page, err := r.get("/metrics")
	r.site.must(err)
	series := map[string]int{}
	for line := range strings.SplitSeq(page, "\n") {
		name, text, _ := strings.Cut(line, " ")
		if value, err := strconv.Atoi(text); err == nil {
			series[name] = value
		}
	}
	return series
}

func (r *replica) awaitMetric(name string, want int) {
	r.site.t.Helper()
	r.site.eventually(fmt.Sprintf("%s of %s to be %d", name, r, want), func(context.Context) error {
		got, found := r.metrics()[name]
		return sandboxtest.Expect(found && got == want, "it is %d (exported: %t)", got, found)
	})
}

const (
	gainedSeries       = `outrigger_shard_handovers_total{direction="gained"}`
	lostSeries         = `outrigger_shard_handovers_total{direction="lost"}`
	disagreementSeries = "outrigger_shards_disagreement"
)

func heldSeries(shard int) string { return fmt.Sprintf(`outrigger_shard_held{shard="%d"}`, shard) }
