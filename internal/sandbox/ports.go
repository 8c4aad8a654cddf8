package sandbox

import (
	"errors"
	"net"
	"strings"
)

const (
	loopback     = "127.0.0.1"
	portAttempts = 5
)

// withFreePorts calls start with ports that were free a moment ago.
// Another process can take one before the program binds it; start is then called again with new ones.
func withFreePorts(count int, start func(ports []int) error) (err error) {
	for range portAttempts {
		var ports []int
		if ports, err = freePorts(count); err != nil {
			return err
		}
		err = start(ports)
		if exit, ok := errors.AsType[*exitError](err); !ok || !strings.Contains(exit.logTail, "address already in use") {
			break
		}
	}
	return err
}

func freePorts(count int) ([]int, error) {
	var ports []int
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Held until all are chosen, so that they differ.
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
