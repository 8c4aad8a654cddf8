// Package netns gives a process a network of its own, in which pod addresses are local and nothing else is reachable.
// An EndpointSlice may not hold a loopback address, so a real proxy cannot reach simulated pods any other way.
package netns

import (
	"errors"
	"net"
	"net/netip"
	"slices"
)

// ErrUnavailable means that this machine does not let this user have a network namespace.
var ErrUnavailable = errors.New("no network namespace can be had on this machine")

// Owns reports whether this process has no interface up but loopback, and every address of network is local.
func Owns(network netip.Prefix) bool {
	up, err := interfacesUp()
	if err != nil || len(up) != 1 || up[0].Flags&net.FlagLoopback == 0 {
		return false
	}
	addresses, err := up[0].Addrs()
	return err == nil && slices.ContainsFunc(addresses, func(address net.Addr) bool {
		prefix, err := netip.ParsePrefix(address.String())
		return err == nil && prefix.Masked() == network
	})
}

func interfacesUp() ([]net.Interface, error) {
	all, err := net.Interfaces()
	return slices.DeleteFunc(all, func(i net.Interface) bool { return i.Flags&net.FlagUp == 0 }), err
}
