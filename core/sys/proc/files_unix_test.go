//go:build unix

package proc

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestSocketsTellTheirPathAndTheirPeer(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", "first")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	caller, err := net.Dial("unix", "first")
	if err != nil {
		t.Fatal(err)
	}
	defer caller.Close()
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	path := "first"
	if runtime.GOOS == "linux" {
		path = "second"
	}
	if err := os.Rename("first", path); err != nil {
		t.Fatal(err)
	}

	open, err := System{}.Open(os.Getpid())
	var listens, connected bool
	for _, name := range open {
		socket, _ := System{}.Socket(name)
		listens = listens || socket.Path == path
		connected = connected || socket.Peer != name && slices.Contains(open, socket.Peer)
	}
	if err != nil || !listens || !connected {
		t.Errorf("listens %v, connected %v, in %q: %v", listens, connected, open, err)
	}
}

func TestLastAppendIsOwnWriteAndNotTheFilesEnd(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(dir, "log")
	write := func(line string) *os.File {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err == nil {
			_, err = file.WriteString(line)
		}
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	write("before\n").Close()
	defer write("own\n").Close()
	write("after\n").Close()
	if end := (System{}).LastAppend(os.Getpid(), path); end != int64(len("before\nown\n")) {
		t.Errorf("got %d", end)
	}
}

func TestTCPSocketsTellTheirPortAndTheirEnds(t *testing.T) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	caller, err := net.DialTCP("tcp4", nil, address)
	if err != nil {
		t.Fatal(err)
	}
	defer caller.Close()

	open, err := System{}.Open(os.Getpid())
	portOf := System{}.Listening()
	if !slices.ContainsFunc(open, func(name string) bool { return portOf(name) == address.Port }) {
		t.Errorf("none of %q listens on %d: %v", open, address.Port, err)
	}
	if name := (System{}).Connection(caller.LocalAddr().(*net.TCPAddr).AddrPort(), address.AddrPort()); !slices.Contains(open, name) {
		t.Errorf("the connection %q is none of %q", name, open)
	}
}
