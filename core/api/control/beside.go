package control

import (
	"errors"
	"net"
	"strings"
	"time"
)

// Beside returns the address of another of this user's sockets. It is not under XDG_RUNTIME_DIR, which goes at logout.
func (a Address) Beside(name string) Address {
	path := strings.TrimSuffix(a.Landmark, ".sock") + "-" + name + ".sock"
	return Address{Socket: path, Landmark: path}
}

// Connect returns a bare connection to a process of this user, for a protocol of the caller's own.
func (a Address) Connect() (*net.UnixConn, error) { return dial(a.Socket) }

// Accept returns the next connection from a process of this user. It fails only after Close.
func (s *Server) Accept() (*net.UnixConn, error) {
	for {
		conn, err := s.listener.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil, err
		case err != nil:
			// Out of descriptors, most likely; they come back.
			time.Sleep(100 * time.Millisecond)
		case checkPeer(conn, s.uid) == nil:
			return conn, nil
		default:
			_ = conn.Close()
		}
	}
}
