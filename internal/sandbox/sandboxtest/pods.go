package sandboxtest

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Repository is the value of Options.Image for tests. Options.Binary may then be left out.
const Repository = "registry.example.com/outrigger"

const logTailLines = 60

// PodAddress returns the host:port at which a pod's process serves one of its ports.
func (c *Cluster) PodAddress(t testing.TB, namespace, pod string, port uint16) string {
	t.Helper()
	process, err := c.PodProcess(namespace, pod)
	if err != nil {
		t.Fatal(err)
	}
	return netip.AddrPortFrom(process.Address(), port).String()
}

// KillPod sends SIGKILL to a pod's process, once it has one. The pod stays, and is restarted as its policy says.
func (c *Cluster) KillPod(t testing.TB, namespace, pod string) {
	t.Helper()
	Eventually(t, "a process of "+pod+" to kill", func(context.Context) error {
		process, err := c.PodProcess(namespace, pod)
		if err == nil && !process.Crash() {
			return errors.New("it is not running")
		}
		return err
	})
}

// PodLog returns what the processes of a pod have printed so far, even if the pod is gone.
func (c *Cluster) PodLog(t testing.TB, namespace, pod string) string {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(c.PodLogs(namespace), pod+".log"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		t.Fatal(err)
	}
	return string(log)
}

// PrintPodLogsOnFailure prints the end of the log of each pod that the namespace has had, if the test fails.
func (c *Cluster) PrintPodLogsOnFailure(t testing.TB, namespace string) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		files, _ := os.ReadDir(c.PodLogs(namespace)) // There is no folder before the first process.
		for _, file := range files {
			if pod, isLog := strings.CutSuffix(file.Name(), ".log"); isLog {
				lines := strings.SplitAfter(c.PodLog(t, namespace, pod), "\n")
				t.Logf("the log of the pod %s/%s ends:\n%s", namespace, pod, strings.Join(lines[max(0, len(lines)-logTailLines):], ""))
			}
		}
	})
}
