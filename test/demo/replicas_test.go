//go:build linux

package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// foreignSettings would each break the replicas or send them elsewhere, if they were inherited.
var foreignSettings = []string{"KUBECONFIG=/no/such/kubeconfig", "POD_NAMESPACE=elsewhere", "OUTRIGGER_CONTROLLER_REPLICAS=many", "OUTRIGGER_CONTROLLER_SHARD=none"}

// replicasOf returns the /proc folder of each controller that the demo has running.
func replicasOf(demo *os.Process) (replicas []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range all {
		status, _ := os.ReadFile(process + "/status") // Processes come and go.
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", demo.Pid)) && isController(process) {
			replicas = append(replicas, process)
		}
	}
	return replicas
}

// isController is false once the process has exited, even if nobody has reaped it.
func isController(process string) bool {
	args, _ := os.ReadFile(process + "/cmdline")
	return strings.Contains(string(args), "\x00controller\x00")
}

func expectNoOpenPort(t *testing.T, process string) {
	t.Helper()
	const listening = "0A"
	sockets := map[string]bool{}
	files, _ := filepath.Glob(process + "/fd/*")
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			sockets[target] = true
		}
	}
	if len(sockets) == 0 {
		t.Errorf("%s has no connection to the cluster", process)
	}
	for _, table := range []string{"/net/tcp", "/net/tcp6"} {
		rows, _ := os.ReadFile(process + table) // There may be no IPv6.
		for row := range strings.Lines(string(rows)) {
			if fields := strings.Fields(row); len(fields) > 9 && fields[3] == listening && sockets["socket:["+fields[9]+"]"] {
				t.Errorf("%s listens on %s", process, fields[1])
			}
		}
	}
}
