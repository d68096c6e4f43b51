package proc

import (
	"net"
	"os"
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
	if err := os.Rename("first", "second"); err != nil {
		t.Fatal(err)
	}

	open, err := System{}.Open(os.Getpid())
	var listens, connected bool
	for _, name := range open {
		socket, _ := System{}.Socket(name)
		listens = listens || socket.Path == "second"
		connected = connected || socket.Peer != name && slices.Contains(open, socket.Peer)
	}
	if err != nil || !listens || !connected {
		t.Errorf("listens %v, connected %v, in %q: %v", listens, connected, open, err)
	}
}
