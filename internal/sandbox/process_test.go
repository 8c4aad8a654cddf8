//go:build linux

package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

type process struct {
	pid  int
	args []string
}

// processesUnder returns, by program name, the processes with dir in their arguments.
func processesUnder(dir string) map[string]process {
	found := map[string]process{}
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), dir) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			args := strings.Split(string(line), "\x00")
			found[filepath.Base(args[0])] = process{pid: pid, args: args}
		}
	}
	return found
}

func leftovers(dir string) error {
	entries, err := os.ReadDir(dir)
	if running := processesUnder(dir); len(entries) > 0 || len(running) > 0 {
		return fmt.Errorf("left behind: files %v, processes %v", entries, running)
	}
	return err
}

func privateTempDir(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	return dir
}

func TestNothingIsLeftAfterSIGKILL(t *testing.T) {
	neighbour := shared.Cluster(t)
	temp, home := t.TempDir(), t.TempDir()
	cache, _ := os.UserCacheDir()
	owner := exec.Command(os.Args[0])
	// The user's settings would break the programs if they reached them.
	owner.Env = append(os.Environ(), ownerEnv+"=1", "TMPDIR="+temp, "HOME="+home, "XDG_CACHE_HOME="+cache,
		"KUBECONFIG="+filepath.Join(home, "kubeconfig"), "ETCD_NAME=theirs")
	owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	owner.Stderr = os.Stderr
	input, _ := owner.StdinPipe()
	defer input.Close()
	output, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatalf("the sandbox did not start: %v", owner.Wait())
	}
	if running := processesUnder(temp); len(running) != 5 {
		t.Errorf("want four programs and the janitor, got %v", running)
	}

	// The whole group, as a CI runner or `timeout -s KILL` would.
	if err := syscall.Kill(-owner.Process.Pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_ = owner.Wait()
	sandboxtest.Eventually(t, "the sandbox to vanish", func(context.Context) error { return leftovers(temp) })
	if err := leftovers(home); err != nil {
		t.Errorf("in the user's home: %v", err)
	}
	if answer := neighbour.RunKubectl(t, "get", "--raw", "/readyz"); answer != "ok" {
		t.Errorf("the sandbox next door answers %q", answer)
	}
}

func TestLosingAProgramIsReported(t *testing.T) {
	temp := privateTempDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	cluster, err := sandbox.Start(ctx, sandbox.Options{Nodes: 1})
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Stop() })

	scheduler, ok := processesUnder(temp)[programs.Scheduler]
	if !ok || cluster.Err() != nil {
		t.Fatalf("the cluster did not outlive Start's context: %v", cluster.Err())
	}
	if err := syscall.Kill(scheduler.pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	select {
	case <-cluster.Done():
	case <-time.After(sandboxtest.Timeout):
	}
	if err := cluster.Err(); err == nil || !strings.Contains(err.Error(), "kube-scheduler stopped unexpectedly (signal: killed)") {
		t.Errorf("got %v, want the scheduler's death", err)
	}
	if err := errors.Join(cluster.Stop(), cluster.Stop(), leftovers(temp)); err != nil {
		t.Error(err)
	}
}

// replaceProgram puts a shell script in place of one program. $REAL is the program that it replaces.
func replaceProgram(t *testing.T, name, script string) {
	t.Helper()
	paths, err := programs.Ensure(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	for other, path := range paths {
		if other == name {
			err = os.WriteFile(filepath.Join(bin, name), fmt.Appendf(nil, "#!/bin/sh\nREAL='%s'\n%s\n", path, script), 0o755)
		} else {
			err = os.Symlink(path, filepath.Join(bin, other))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv(programs.BinEnv, bin)
}

func TestDeathDuringStartShowsTheLog(t *testing.T) {
	replaceProgram(t, programs.APIServer, `exec "$REAL" --no-such-flag`)
	temp := privateTempDir(t)
	_, err := sandbox.Start(t.Context(), sandbox.Options{})
	if err == nil || errors.Is(err, sandbox.ErrUnavailable) {
		t.Fatalf("got %v, want a start-up failure", err)
	}
	for _, want := range []string{"kube-apiserver stopped unexpectedly", "unknown flag: --no-such-flag"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
	if err := leftovers(temp); err != nil {
		t.Error(err)
	}
}

// The real programs' words for a taken port are what Start must recognise.
func TestTakenPortIsRetried(t *testing.T) {
	taken := shared.Cluster(t).Config().Host
	for name, flag := range map[string]string{
		programs.Etcd:      "--listen-client-urls=" + taken,
		programs.APIServer: "--secure-port=" + taken[strings.LastIndex(taken, ":")+1:],
	} {
		t.Run(name, func(t *testing.T) {
			replaceProgram(t, name, `[ -e tried ] && { echo second attempt; exit 1; }; : >tried; exec "$REAL" "$@" `+flag)
			_, err := sandbox.Start(t.Context(), sandbox.Options{})
			if err == nil || !strings.Contains(err.Error(), "second attempt") {
				t.Errorf("got %v, want the second attempt's failure", err)
			}
		})
	}
}

func TestInterruptedStartLeavesNothing(t *testing.T) {
	replaceProgram(t, programs.APIServer, `: >hanging; sleep 600`)
	temp := privateTempDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		_, err := sandbox.Start(ctx, sandbox.Options{})
		result <- err
	}()
	sandboxtest.Eventually(t, "the API server to hang", func(context.Context) error {
		if marks, _ := filepath.Glob(filepath.Join(temp, "*", "hanging")); len(marks) == 0 {
			return errors.New("it has not started")
		}
		return nil
	})
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	if err := leftovers(temp); err != nil {
		t.Error(err)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]sandbox.Options{
		"number of nodes":  {Nodes: -1},
		"stop time -1s":    {Pods: sandbox.Behavior{Stop: -time.Second}},
		"is not a failure": {Pods: sandbox.Behavior{Fail: "oom"}},
	} {
		if _, err := sandbox.Start(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
