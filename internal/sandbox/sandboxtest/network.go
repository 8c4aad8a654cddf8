package sandboxtest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/kubelet"
	"github.com/outrigger-cd/outrigger/internal/sandbox/netns"
	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

const (
	// rerunEnv names the test that this process was started for.
	rerunEnv = "OUTRIGGER_TEST_IN_OWN_NETWORK"
	// exitNoNamespace is for a policy that lets a user make a namespace and then do nothing in it.
	exitNoNamespace = 77
)

// InOwnNetwork runs body in a second copy of the test binary, inside a network namespace in which a
// sandbox can have Options.ServeHTTP. It must be all that a top-level test does.
//
// Nothing can be downloaded in there. The control plane is installed beforehand, and prepare, unless it is
// nil, runs beforehand too; it can pass things on with t.Setenv.
//
// Where the machine allows no namespace the test is skipped, unless CI is set: then it fails.
func InOwnNetwork(t *testing.T, prepare, body func(*testing.T)) {
	t.Helper()
	if os.Getenv(rerunEnv) == t.Name() {
		claimNetwork(t)
		body(t)
		return
	}
	if _, err := programs.Ensure(t.Context(), t.Output()); err != nil {
		t.Fatal(err)
	}
	if prepare != nil {
		prepare(t)
	}
	switch err := rerun(t); {
	case errors.Is(err, netns.ErrUnavailable) && os.Getenv("CI") == "":
		t.Skipf("this test needs a network namespace of its own: %v", err)
	case err != nil:
		t.Fatalf("run the test in a network namespace of its own: %v", err)
	}
}

func claimNetwork(t *testing.T) {
	t.Helper()
	switch err := netns.Claim(kubelet.PodNetwork()); {
	case errors.Is(err, netns.ErrUnavailable):
		fmt.Println(err)
		os.Exit(exitNoNamespace)
	case err != nil:
		t.Fatal(err)
	}
}

func rerun(t *testing.T) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	pattern := "^" + regexp.QuoteMeta(t.Name()) + "$"
	if _, subtests, ok := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); ok {
		pattern += "/" + subtests
	}
	cmd := exec.Command(self, "-test.run="+pattern, fmt.Sprint("-test.v=", testing.Verbose()), "-test.parallel="+flag.Lookup("test.parallel").Value.String())
	if deadline, ok := t.Deadline(); ok {
		// The copy times out first, since its stacks are the ones that say why.
		cmd.Args = append(cmd.Args, "-test.timeout="+(time.Until(deadline)*19/20).String())
	}
	cmd.Env = append(os.Environ(), rerunEnv+"="+t.Name())
	cmd.Stdout = t.Output()
	cmd.Stderr = cmd.Stdout
	process, err := netns.Start(cmd)
	if err != nil {
		return err
	}
	if err = process.Wait(); cmd.ProcessState.ExitCode() == exitNoNamespace {
		return netns.ErrUnavailable
	}
	return err
}
