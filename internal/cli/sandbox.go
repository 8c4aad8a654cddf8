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
	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
	"github.com/outrigger-cd/outrigger/internal/version"
)

func newSandboxCommand() *cobra.Command {
	var options sandbox.Options
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a throwaway Kubernetes cluster with simulated nodes",
		Long: `Run etcd, kube-apiserver, kube-controller-manager and kube-scheduler on loopback,
with Outrigger's CRDs and simulated nodes, until interrupted. Your own kubeconfig
and cluster are not touched, and nothing is left behind.

No container runs. For a pod that has --image, this binary runs as a local process,
so the Helm chart and "outrigger install" can be tried. Other pods are simulated.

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
			var err error
			if options.Binary, err = os.Executable(); err != nil {
				return fmt.Errorf("find this binary: %w", err)
			}
			options.Progress = cmd.ErrOrStderr()
			cluster, err := sandbox.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			printSandboxUsage(cmd.OutOrStdout(), cluster, options)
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
	flags.StringVar(&options.Image, "image", "registry.example.com/outrigger", "repository whose pods, with any tag, run this binary; empty simulates every pod")
	flags.DurationVar(&options.Pods.Start, "pod-start", time.Second, "time a pod takes from Running to Ready")
	flags.DurationVar(&options.Pods.Stop, "pod-stop", time.Second, "time a deleted pod takes to exit, at most its grace period")
	flags.StringVar((*string)(&options.Pods.Fail), "pod-fail", string(sandbox.FailNone), "how every pod fails: image-pull, crash, unready or none")
	return cmd
}

func printSandboxUsage(out io.Writer, cluster *sandbox.Cluster, options sandbox.Options) {
	// The full path also works under `go run`, where outrigger is not on PATH.
	self := shellWord(options.Binary)
	fmt.Fprintf(out, `
The sandbox is ready at %s. In another terminal:

  export KUBECONFIG=%s
  %s get nodes

To run the controller against it, in that terminal:

  %s controller
`, cluster.Config().Host, shellWord(cluster.Kubeconfig()), shellWord(cluster.Kubectl()), self)
	if options.Image != "" {
		image := container.RepositoryOf(options.Image) + ":" + version.Version
		fmt.Fprintf(out, "\nOr install it as on a real cluster:\n\n  %s install --image %s\n", self, shellWord(image))
	}
	fmt.Fprintf(out, "\nLogs are in %s. Press Ctrl-C to stop the sandbox and delete its data.\n", cluster.Dir())
}

var plainShellWord = regexp.MustCompile(`^[\w./:-]+$`)

// shellWord quotes a path so that it can be pasted into a shell.
func shellWord(path string) string {
	if plainShellWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
