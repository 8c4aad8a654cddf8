package sandboxtest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// HelmCommand returns a helm command that has no cluster, for `helm template` and `helm lint`.
// Its home is a temporary folder, so it sees none of the user's settings or plugins.
func HelmCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	helm, err := programs.EnsureHelm(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(helm, args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

// HelmCommand returns a helm command that is aimed at the cluster.
func (c *Cluster) HelmCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := HelmCommand(t, args...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+c.Kubeconfig())
	return cmd
}
