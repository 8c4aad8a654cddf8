//go:build !linux

package tether

import (
	"os"
	"os/exec"
)

// Only Linux has a parent-death signal. Elsewhere a child ends only through Kill.
func dieWithParent(*exec.Cmd) {}

func killGroup(leader *os.Process) {
	_ = leader.Kill() // Fails only if the process has already gone.
}
