package proc

// Files is a table that can also tell what a process holds open. Only Linux's can.
type Files interface {
	// Open returns what the process's descriptors lead to: paths, and names such as "socket:[25435]".
	Open(pid int) ([]string, error)
	// Socket describes one of those, if it is a Unix socket.
	Socket(name string) (Socket, bool)
}

// Socket is one end of a Unix socket.
type Socket struct {
	// Path is set for a listening socket. It follows a renaming within the folder.
	Path string
	// Peer is set for a connection that was accepted on a path. It names the caller's end as Open does.
	Peer string
}

// Ports is a table that can tell where sockets listen. Only Linux's can.
type Ports interface {
	// Listening returns the port of each IPv4 TCP socket that listens, by the name that Files.Open gives it.
	Listening() map[string]int
}
