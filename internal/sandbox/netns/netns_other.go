//go:build !linux

package netns

import (
	"net/netip"
	"os/exec"

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// Start fails: only Linux has network namespaces.
func Start(*exec.Cmd) (*tether.Process, error) { return nil, ErrUnavailable }

// Claim fails: only Linux has network namespaces.
func Claim(netip.Prefix) error { return ErrUnavailable }
