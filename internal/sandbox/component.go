package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

const (
	logTailLines = 15
	pollInterval = 50 * time.Millisecond
	probeTimeout = 5 * time.Second
)

// component is one running program of the sandbox.
type component struct {
	*tether.Process
	name    string
	args    []string
	logFile string
	// dismissed means that its exit is intended.
	dismissed atomic.Bool
}

// exitError tells of a program that ended by itself.
type exitError struct {
	name    string
	cause   error
	logTail string
}

func (e *exitError) Error() string {
	how := "exit status 0"
	if e.cause != nil {
		how = e.cause.Error()
	}
	return fmt.Sprintf("%s stopped unexpectedly (%s). Its log ends:\n%s", e.name, how, e.logTail)
}

func startComponent(dir *workDir, name, path string, args []string) (*component, error) {
	log, err := os.Create(dir.file(name + ".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(path, args...)
	cmd.Dir = dir.path
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{dir.lifeline}
	// The user's KUBECONFIG, ETCD_* and proxy settings must not reach the programs.
	cmd.Env = []string{"HOME=" + dir.path, "TMPDIR=" + dir.path, "PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + dir.file(kubeconfigFile)}
	// The programs have small heaps and allocate fast, so at Go's default they spend much of their time collecting.
	cmd.Env = append(cmd.Env, "GOGC=200")
	// As variables, these are ignored by an etcd that lacks them; as flags they would stop it.
	cmd.Env = append(cmd.Env, "ETCD_UNSAFE_NO_FSYNC=true")
	if runtime.GOARCH != "amd64" {
		cmd.Env = append(cmd.Env, "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH)
	}
	process, err := tether.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return &component{Process: process, name: name, args: args, logFile: log.Name()}, nil
}

// await polls until probe passes. It gives up when the program exits or ctx ends.
func (c *component) await(ctx context.Context, probe func(context.Context) error) error {
	for {
		probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-c.Done():
			return c.exitError()
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready: %w (last check: %w). Its log ends:\n%s", c.name, context.Cause(ctx), err, c.logTail())
		case <-time.After(pollInterval):
		}
	}
}

func (c *component) exitError() error {
	return &exitError{name: c.name, cause: c.Wait(), logTail: c.logTail()}
}

func (c *component) logTail() string {
	log, err := os.ReadFile(c.logFile)
	if err != nil {
		return "  " + err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-logTailLines):], "\n  ")
}
