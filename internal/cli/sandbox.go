package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

func newSandboxCommand() *cobra.Command {
	var options sandbox.Options
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a throwaway Kubernetes cluster with simulated nodes",
		Long: `Run etcd, kube-apiserver, kube-controller-manager and kube-scheduler on loopback,
with Outrigger's CRDs and simulated nodes, until interrupted. No container runs.
Your own kubeconfig and cluster are not touched, and nothing is left behind.

The programs are taken from the folder in OUTRIGGER_CLUSTER_BIN, from PATH or from
the cache, and are installed in the cache if missing. Linux only.

These annotations override the --pod flags for one pod, also while it runs:

  ` + sandbox.StartAnnotation + `   a duration
  ` + sandbox.StopAnnotation + `    a duration
  ` + sandbox.FailAnnotation + `    image-pull, crash, unready or none`,
		Example: "  outrigger sandbox --nodes 3 --pod-stop 5s",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Nodes < 1 {
				return fmt.Errorf("--nodes is %d, but a sandbox needs at least 1", options.Nodes)
			}
			options.Progress = cmd.ErrOrStderr()
			cluster, err := sandbox.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			printSandboxUsage(cmd.OutOrStdout(), cluster)
			select {
			case <-cmd.Context().Done():
				return cluster.Stop()
			case <-cluster.Done():
				return errors.Join(cluster.Err(), cluster.Stop())
			}
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.Nodes, "nodes", sandbox.DefaultNodes, "number of nodes, dealt out over three zones and two architectures")
	flags.DurationVar(&options.Pods.Start, "pod-start", time.Second, "time a pod takes from Running to Ready")
	flags.DurationVar(&options.Pods.Stop, "pod-stop", time.Second, "time a deleted pod takes to exit, at most its grace period")
	flags.StringVar((*string)(&options.Pods.Fail), "pod-fail", string(sandbox.FailNone), "how every pod fails: image-pull, crash, unready or none")
	return cmd
}

func printSandboxUsage(out io.Writer, cluster *sandbox.Cluster) {
	// The full path also works under `go run`, where outrigger is not on PATH.
	self, err := os.Executable()
	if err != nil {
		self = "outrigger"
	}
	fmt.Fprintf(out, `
The sandbox is ready at %s. In another terminal:

  export KUBECONFIG=%s
  %s get nodes

To run the controller against it, in that terminal:

  %s controller

Logs are in %s. Press Ctrl-C to stop the sandbox and delete its data.
`, cluster.Config().Host, shellWord(cluster.Kubeconfig()), shellWord(cluster.Kubectl()), shellWord(self), cluster.Dir())
}

var plainShellWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes a path so that it can be pasted into a shell.
func shellWord(path string) string {
	if plainShellWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
