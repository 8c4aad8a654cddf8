//go:build !linux

package sandbox

import (
	"os"
	"os/exec"
)

// Off Linux, Start returns ErrUnavailable before it needs a folder. These let the package compile.

func detach(*exec.Cmd) {}

func ownedByUser(os.FileInfo) bool { return false }
