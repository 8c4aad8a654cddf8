package netns

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// Start runs cmd in a new network namespace, where it must call Claim before it uses the network.
func Start(cmd *exec.Cmd) (*tether.Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if !privileged() {
		// Only root keeps its capabilities across exec, so the user is root inside a user namespace.
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	process, err := tether.Start(cmd)
	return process, classify(err)
}

// privileged is false for root in a usual container too.
func privileged() bool {
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&needed == needed
}

// Claim brings loopback up and makes every address of an IPv4 network local.
// It refuses a namespace that has any interface up, so it cannot change the machine's own network.
func Claim(network netip.Prefix) error {
	up, err := interfacesUp()
	if err != nil {
		return err
	}
	if len(up) > 0 {
		return fmt.Errorf("this is not a new network namespace: %s is up", up[0].Name)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	// On loopback, the kernel takes an address's whole prefix as local. An alias leaves 127.0.0.1 in place.
	const alias = "lo:pods"
	if err := bringUp(socket, "lo"); err != nil {
		return classify(fmt.Errorf("bring loopback up: %w", err))
	}
	if err := setAddress(socket, alias, unix.SIOCSIFADDR, network.Addr().Next().AsSlice()); err != nil {
		return fmt.Errorf("give loopback an address in %s: %w", network, err)
	}
	if err := setAddress(socket, alias, unix.SIOCSIFNETMASK, net.CIDRMask(network.Bits(), 32)); err != nil {
		return fmt.Errorf("give loopback the mask of %s: %w", network, err)
	}
	return nil
}

func bringUp(socket int, name string) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func setAddress(socket int, name string, operation uint, address []byte) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	if err := request.SetInet4Addr(address); err != nil {
		return err
	}
	return unix.IoctlIfreq(socket, operation, request)
}

// classify marks the ways in which a kernel, its limits or a security policy say no.
func classify(err error) error {
	for _, refusal := range []error{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EINVAL, unix.ENOSYS} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	return err
}
