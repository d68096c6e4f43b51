package proc

import (
	"net"
	"os"
	"path/filepath"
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
