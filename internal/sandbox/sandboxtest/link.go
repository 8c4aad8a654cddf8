package sandboxtest

import (
	"net"
	"sync/atomic"
)

// link is the network between a proxy and its clients. It fails below TLS and HTTP/2, so that
// handshakes and pings fail with the requests.
type link struct {
	net.Listener
	refusing, swallowing atomic.Bool
}

func (l *link) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if !l.refusing.Load() {
			return lossyConn{conn, l}, nil
		}
		// Closing the port would be closer to a refusal, but another process could take it.
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0) // If this fails, the client sees an end in place of a reset.
		}
		conn.Close()
	}
}

type lossyConn struct {
	net.Conn
	link *link
}

func (c lossyConn) Read(buffer []byte) (int, error) {
	for {
		n, err := c.Conn.Read(buffer)
		if err != nil || !c.link.swallowing.Load() {
			return n, err
		}
	}
}

func (c lossyConn) Write(data []byte) (int, error) {
	if c.link.swallowing.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}
