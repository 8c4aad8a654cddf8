//go:build linux

package takeover

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/outrigger-cd/outrigger/internal/migrate"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// start runs a controller, of either product, whose Lease is in this namespace.
func (s *space) start(program string, args ...string) *sandboxtest.Process {
	s.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"KUBECONFIG=" + s.cluster.Kubeconfig(), "POD_NAMESPACE=" + s.namespace}
	return sandboxtest.StartProcess(s.t, filepath.Base(program), cmd)
}

// startOutrigger has a Lease long enough for a busy machine: nothing here waits for one of ours to expire.
func (s *space) startOutrigger(args ...string) *sandboxtest.Process {
	s.t.Helper()
	return s.start(sandboxtest.Binary(s.t), append([]string{"controller", "--metricsPort=-1", "--healthzPort=-1", "--leader-election-retry-period=1s"}, args...)...)
}

// result is how a command ended.
type result struct {
	out, errOut string
	code        int
}

// outrigger runs a command against this namespace.
func (s *space) outrigger(args ...string) result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), sandboxtest.Timeout)
	defer cancel()
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(ctx, sandboxtest.Binary(s.t), append([]string{args[0], "--namespace", s.namespace}, args[1:]...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + s.cluster.Kubeconfig()}, &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return result{out.String(), errOut.String(), cmd.ProcessState.ExitCode()}
}

// wantText checks the exit code, and that each text is in the output, whose runs of spaces count as one.
func (s *space) wantText(r result, code int, texts ...string) {
	s.t.Helper()
	all := strings.Join(strings.Fields(r.out+r.errOut), " ")
	if r.code != code {
		s.t.Errorf("exit code %d, want %d:\n%s%s", r.code, code, r.out, r.errOut)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			s.t.Errorf("no %q in:\n%s%s", text, r.out, r.errOut)
		}
	}
}

// migrate returns the command's report, having checked that the exit code agrees with it.
func (s *space) migrate(args ...string) (report migrate.Report) {
	s.t.Helper()
	r := s.outrigger(append([]string{"migrate", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(r.out), &report); err != nil || report.Safe != (r.code == 0) {
		s.t.Fatalf("exit code %d, %v:\n%s%s", r.code, err, r.out, r.errOut)
	}
	return report
}

// verdicts gives each Rollout's verdict, followed by the reasons of its findings at the given level.
func verdicts(report migrate.Report, level migrate.Level) map[string]string {
	out := map[string]string{}
	for _, r := range report.Rollouts {
		out[r.Name] = string(r.Verdict)
		for _, finding := range r.Findings {
			if finding.Level == level {
				out[r.Name] += " " + finding.Reason
			}
		}
	}
	return out
}
