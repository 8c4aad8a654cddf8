//go:build linux

package demo

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

const promisedTime = 2 * time.Minute

func TestInstalledBinaryOnTheSandbox(t *testing.T) {
	// A first install of the control plane is not part of the promised time.
	paths, err := programs.Ensure(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", "-buildvcs=false", "./cmd/outrigger")
	install.Dir, install.Env = "../..", append(os.Environ(), "GOBIN="+bin)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("go install: %v\n%s", err, output)
	}
	demo := func(t *testing.T, args ...string) *exec.Cmd {
		ctx, cancel := context.WithTimeout(t.Context(), promisedTime)
		t.Cleanup(cancel)
		cmd := exec.CommandContext(ctx, filepath.Join(bin, "outrigger"), append([]string{"demo"}, args...)...)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), foreignSettings...)
		return cmd
	}

	t.Run("built-in release", func(t *testing.T) {
		cmd := demo(t)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		output := start(t, cmd)
		output.readUntil("took the Lease")
		if replicas := replicasOf(cmd.Process); len(replicas) != 1 {
			t.Errorf("got the replicas %v, want one survivor of the fail-over", replicas)
		}
		text := output.readAll()
		if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("got %v, with this on standard error:\n%s", err, &stderr)
		}
		expect(t, text, "Running on a real Kubernetes control plane", "step 6/6", "pods v2: 3 ready",
			`held +peak pod count: 3 `, `held +lowest availability: 2 `,
			`(?s)kills it with SIGKILL.*controller: replica-. took the Lease.*step 5/6`,
			`held +fail-over: (replica-a .* after replica-b|replica-b .* after replica-a) was killed, and the release went on`,
			"judged from the watched Ingress, Services and pods", "2 of the 2 canary pods",
			`(?s)\(v2\): allowed.*\(v2\): refused.*\(v2\): allowed.*is drained`, "v2: 10% on 1 ready", `held +uncovered traffic: 0% `,
			`(?s)api: success-rate #3: 0.6, Failed.*api: rolled back`, "held +rollback: analysis failed after 3 measurements, when 1 of the 4 pods", "PASS")
	})

	t.Run("killed in mid-act", func(t *testing.T) {
		cmd := demo(t)
		expect(t, start(t, cmd).readUntil("pods v1: "), "pods v1: ")
		replicas := replicasOf(cmd.Process)
		if len(replicas) != 2 {
			t.Errorf("got the replicas %v, want two", replicas)
		}
		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Wait() // It reports the kill.
		if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
			return !slices.ContainsFunc(replicas, isController), nil
		}); err != nil {
			t.Errorf("%v outlived the demo: %v", replicas, err)
		}
	})

	t.Run("blue-green and analysis, beside a router with no CRD", func(t *testing.T) {
		cmd := demo(t, "-f", "examples/blue-green.yaml", "-f", "examples/gateway-api-canary.yaml", "-f", "test/demo/testdata/analysis.yaml")
		cmd.Dir = "../.."
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("got %v, want exit status 1", err)
		}
		expect(t, string(output), "checkout: traffic v1: 100% on 4 ready; v2: 0% on 1 ready",
			"checkout: the release finished\n.*\n +held +uncovered traffic: 0% ",
			"AnalysisTemplate errors: no provider is called", "analysed: the release finished\n +held +peak pod count: 3 ",
			"Rollout search: .*the sandbox has no CRD for HTTPRoute .*--simulate")
	})

	t.Run("user's manifests, kept", func(t *testing.T) {
		cmd := demo(t, "--keep", "-f", "-")
		manifests, err := os.Open("testdata/sandbox/shop.yaml")
		if err != nil {
			t.Fatal(err)
		}
		defer manifests.Close()
		var stderr strings.Builder
		cmd.Stdin, cmd.Stderr = manifests, &stderr
		output := start(t, cmd).readUntil("Press Ctrl-C")
		expect(t, output, "ServiceMonitor shop/web: left out, because the sandbox has no CRD", "spec.paused waits for a person",
			"shop/web: the release finished\n +held +peak pod count: 3 .*\n +held +lowest availability: 2 ", "broken: the release did not finish")

		export := regexp.MustCompile(`export KUBECONFIG=(\S+)`).FindStringSubmatch(output)
		if export == nil {
			t.Fatalf("no kubeconfig is named, and standard error has:\n%s", &stderr)
		}
		kubectl := func(args string) string {
			cmd := exec.CommandContext(t.Context(), paths[programs.Kubectl], strings.Fields(args)...)
			cmd.Env = []string{"KUBECONFIG=" + export[1], "HOME=" + t.TempDir()}
			output, err := cmd.CombinedOutput()
			if err != nil {
				t.Errorf("kubectl %s: %v\n%s", args, err, output)
			}
			return string(output)
		}
		expect(t, kubectl("-n shop get widgets,configmaps -o name"), "widget.example.com/web", "configmap/web")
		kubectl("-n shop scale rollout web --replicas 3")
		kubectl("-n shop wait rollout web --for jsonpath={.status.availableReplicas}=3 --timeout 60s")
		replicas := replicasOf(cmd.Process)
		if len(replicas) != 2 {
			t.Errorf("got the replicas %v, want two", replicas)
		}
		for _, replica := range replicas {
			expectNoOpenPort(t, replica)
		}

		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("got %v, want exit status 1", err)
		}
		expect(t, stderr.String(), `<stdin>:\d+: Rollout broken: InvalidSpec: .*containers\[0\].name`)
		if slices.ContainsFunc(replicas, isController) {
			t.Errorf("one of %v outlived the demo", replicas)
		}
		if _, err := os.Stat(filepath.Dir(export[1])); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the cluster's folder is left behind: %v", err)
		}
	})
}

// transcript is a running demo's standard output. Its methods return all that has been read so far.
type transcript struct {
	lines *bufio.Scanner
	text  string
}

func start(t *testing.T, cmd *exec.Cmd) *transcript {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return &transcript{lines: bufio.NewScanner(stdout)}
}

func (s *transcript) readUntil(marker string) string {
	for !strings.Contains(s.text, marker) && s.lines.Scan() {
		s.text += s.lines.Text() + "\n"
	}
	return s.text
}

func (s *transcript) readAll() string {
	for s.lines.Scan() {
		s.text += s.lines.Text() + "\n"
	}
	return s.text
}

func expect(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no match for %q in:\n%s", pattern, output)
		}
	}
}
