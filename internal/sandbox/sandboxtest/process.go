package sandboxtest

import (
	"context"
	"errors"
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

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// Process is a program that runs until its test ends, such as a controller.
type Process struct {
	*tether.Process
	// LogFile has both standard output and standard error.
	LogFile string

	t    testing.TB
	name string
	cmd  *exec.Cmd
}

// StartProcess runs cmd in an empty home folder, with only the variables of cmd.Env. If the test fails, it
// prints the end of the log under the given name.
func StartProcess(t testing.TB, name string, cmd *exec.Cmd) *Process {
	t.Helper()
	home := t.TempDir()
	p := &Process{t: t, name: name, cmd: cmd, LogFile: filepath.Join(home, "log")}
	log, err := os.Create(p.LogFile)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Env = append([]string{"HOME=" + home, "AWS_EC2_METADATA_DISABLED=true"}, cmd.Env...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, log, log
	if p.Process, err = tether.Start(cmd); err != nil {
		t.Fatalf("start %s: %v", name, err)
	}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("the end of the log of %s:\n%s", name, p.Logged(""))
		}
	})
	return p
}

// Log returns all that the process has printed so far.
func (p *Process) Log() string {
	p.t.Helper()
	log, err := os.ReadFile(p.LogFile)
	if err != nil {
		p.t.Error(err) // Not Fatal: a subtest may be asking.
	}
	return string(log)
}

// Logged returns the last lines of the log that have the text.
func (p *Process) Logged(text string) string {
	p.t.Helper()
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(p.Log())), func(line string) bool { return !strings.Contains(line, text) })
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "")
}

// AwaitLog waits for the log to match a regular expression, and returns the match and its groups.
func (p *Process) AwaitLog(pattern string) (match []string) {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	Eventually(p.t, p.name+" to log "+pattern, func(context.Context) error {
		exited := p.Exited()
		if match = compiled.FindStringSubmatch(p.Log()); match != nil {
			return nil
		}
		if exited {
			p.t.Fatalf("%s exited without logging %s: %v", p.name, pattern, p.Wait())
		}
		return errors.New("it has not")
	})
	return match
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

// AwaitExit returns the exit code.
func (p *Process) AwaitExit() int {
	p.t.Helper()
	select {
	case <-p.Done():
	case <-time.After(Timeout):
		p.t.Fatalf("%s did not exit", p.name)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Terminate sends SIGTERM, and does not wait.
func (p *Process) Terminate() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatalf("terminate %s: %v", p.name, err)
	}
}

// Stop ends the process as a kubelet would, and expects a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Terminate()
	if code := p.AwaitExit(); code != 0 {
		p.t.Fatalf("%s exited with %d after SIGTERM", p.name, code)
	}
}

// Get returns the body of one of Outrigger's own endpoints, such as /metrics, which must answer 200.
func (p *Process) Get(path string) string {
	p.t.Helper()
	client := http.Client{Timeout: Timeout}
	response, err := client.Get("http://" + p.AwaitLog(`msg=Listening address=(\S+) .*` + path)[1] + path)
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
