// Package sandboxtest gives tests a real control plane, and ways to wait on it and to slow it down.
// A test that cannot have a control plane fails; only the want of a network namespace is a reason to skip.
package sandboxtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/kubernetes"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// Cluster is a sandbox with helpers that report to a test.
type Cluster struct {
	*sandbox.Cluster
	Client kubernetes.Interface

	gatewayAPI    sync.Once
	gatewayAPIErr error
}

// Start runs a cluster for this test alone. It takes several seconds: prefer Shared.
func Start(t testing.TB, options sandbox.Options) *Cluster {
	t.Helper()
	cluster, err := start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.finish(); err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// Shared is one cluster for all the tests of a package, started when the first of them asks for it.
//
//	var shared sandboxtest.Shared
//
//	func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }
//
//	func TestRelease(t *testing.T) {
//		cluster := shared.Cluster(t)
//		namespace := cluster.Namespace(t)
//		...
//	}
type Shared struct {
	Options sandbox.Options

	once    sync.Once
	cluster *Cluster
	err     error
}

// Run runs the tests, stops the cluster and returns the exit code.
func (s *Shared) Run(m *testing.M) int {
	code := m.Run()
	if s.cluster != nil {
		if err := s.cluster.finish(); err != nil {
			fmt.Fprintln(os.Stderr, "FAIL:", err)
			return 1
		}
	}
	return code
}

// Cluster returns the package's cluster.
func (s *Shared) Cluster(t testing.TB) *Cluster {
	t.Helper()
	s.once.Do(func() { s.cluster, s.err = start(context.Background(), s.Options) })
	if s.err != nil {
		t.Fatal(s.err)
	}
	return s.cluster
}

func start(ctx context.Context, options sandbox.Options) (*Cluster, error) {
	if options.Image != "" && options.Binary == "" {
		var err error
		if options.Binary, err = binary(); err != nil {
			return nil, err
		}
	}
	started, err := sandbox.Start(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("this test needs a real Kubernetes control plane: %w", err)
	}
	client, err := kubernetes.NewForConfig(started.Config())
	if err != nil {
		return nil, errors.Join(err, started.Stop())
	}
	return &Cluster{Cluster: started, Client: client}, nil
}

// finish stops the cluster and reports a program that died under the tests.
func (c *Cluster) finish() error {
	err := c.Stop()
	if cause := c.Err(); !errors.Is(cause, sandbox.ErrStopped) {
		return errors.Join(cause, err)
	}
	return err
}

// KubectlCommand returns a kubectl command that is aimed at the cluster and touches nothing in the user's home.
func (c *Cluster) KubectlCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Kubectl(), args...)
	cmd.Env = []string{"KUBECONFIG=" + c.Kubeconfig(), "HOME=" + filepath.Join(c.Dir(), "home"), "PATH=" + os.Getenv("PATH"), "GOGC=off"}
	return cmd
}

// RunKubectl returns kubectl's standard output, and fails the test if kubectl fails.
func (c *Cluster) RunKubectl(t testing.TB, args ...string) string {
	t.Helper()
	return c.runKubectl(t, "", args...)
}

// Apply applies a YAML manifest with kubectl.
func (c *Cluster) Apply(t testing.TB, namespace, manifest string) {
	t.Helper()
	// Without the flag, kubectl reads the whole OpenAPI document for a patch that it can work out alone.
	c.runKubectl(t, manifest, "apply", "--openapi-patch=false", "--namespace", namespace, "--filename", "-")
}

func (c *Cluster) runKubectl(t testing.TB, input string, args ...string) string {
	t.Helper()
	// Not the test's context, which has ended by the time its clean-ups run.
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	cmd := c.KubectlCommand(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	return outputOf(t, cmd)
}

func outputOf(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", filepath.Base(cmd.Path), strings.Join(cmd.Args[1:], " "), err, output, &stderr)
	}
	return string(output)
}
