// Package entrypoint is what the image, the binary and the sandbox agree on about how a container starts.
package entrypoint

import (
	"path/filepath"
	"strings"
)

const (
	// Binary is the program's path in the image.
	Binary = "/bin/outrigger"
	// Path is the image's entry point, a link to Binary. Argo Rollouts' image has the same one, so a manifest
	// that names it in `command` keeps working.
	Path = "/bin/rollouts-controller"
)

// BindAddressVariable gives --bind-address its default. The sandbox sets it, because its pods share one network.
const BindAddressVariable = "OUTRIGGER_BIND_ADDRESS"

// Arguments returns the command line that a process's argv stands for, without the program's name.
// Under the entry point's name, flags alone run the controller.
func Arguments(argv []string) []string {
	program, args := argv[0], argv[1:]
	if filepath.Base(program) == filepath.Base(Path) && (len(args) == 0 || strings.HasPrefix(args[0], "-")) {
		return append([]string{"controller"}, args...)
	}
	return args
}
