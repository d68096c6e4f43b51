package proc

import "net/netip"

// Connections is a table that can tell which socket is one end of a TCP connection. Only Linux's can.
type Connections interface {
	// Connection returns the name that Files.Open gives the socket at from, or "".
	Connection(from, to netip.AddrPort) string
}
