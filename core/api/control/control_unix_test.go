//go:build unix

package control

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"

	"perch/core/agent"
)

var sample = agent.Snapshot{Version: 1, Agents: []agent.Agent{
	{ID: "k3f9x2md", Local: agent.Local{Start: 7, Job: &agent.Job{ID: "7bb2da44", Home: "/home/user/.claude"}}},
}}

// A socket's path is limited, and the usual temporary folder of a test can be too long.
func testAddress(t *testing.T) Address {
	dir, err := os.MkdirTemp("/tmp", "control")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return Address{Socket: filepath.Join(dir, "run", "control.sock"), Landmark: filepath.Join(dir, "tmp", "landmark.sock")}
}

func serve(t *testing.T, address Address, uid int) *Server {
	server, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	server.uid = uid
	go server.Serve(t.Context(), Service{Version: "1.2.3", Subscribe: func(context.Context) <-chan agent.Snapshot {
		latest := make(chan agent.Snapshot, 1)
		latest <- sample
		return latest
	}})
	return server
}

func expectSample(t *testing.T, address Address) {
	t.Helper()
	client, err := Dial(address)
	if err != nil {
		t.Fatal(err)
	}
	var got agent.Snapshot
	_ = client.Watch(t.Context(), func(s agent.Snapshot) {
		got = s
		client.Close()
	})
	if !reflect.DeepEqual(got, sample) || client.Version != "1.2.3" {
		t.Errorf("got %+v from %+v", got, client.Instance)
	}
}

func TestTheSocketIsPrivateUnderAnyUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	address := testAddress(t)
	if err := os.Mkdir(filepath.Dir(address.Socket), 0o777); err != nil {
		t.Fatal(err)
	}
	serve(t, address, os.Geteuid())
	for path, want := range map[string]os.FileMode{address.Socket: 0o600, filepath.Dir(address.Socket): 0o700} {
		if info, _ := os.Stat(path); info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestAnotherUserGetsNotAByte(t *testing.T) {
	address := testAddress(t)
	serve(t, address, os.Geteuid()+1)
	conn, err := dial(address.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got, _ := io.ReadAll(conn); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestOneInstanceIsFoundWithOrWithoutTheRuntimeFolder(t *testing.T) {
	address := testAddress(t)
	bare := Address{Socket: address.Landmark, Landmark: address.Landmark}
	server := serve(t, address, os.Geteuid())
	for _, a := range []Address{address, bare} {
		expectSample(t, a)
		if _, err := Listen(a); !errors.Is(err, ErrRunning) {
			t.Errorf("a second start at %s: %v", a.Socket, err)
		}
	}
	server.Close()
	if _, err := Dial(bare); !errors.Is(err, ErrNotRunning) {
		t.Errorf("after the end: %v", err)
	}
	serve(t, bare, os.Geteuid())
	expectSample(t, address)
}

func TestAStalledOrGarbledClientHarmsNoOther(t *testing.T) {
	address := testAddress(t)
	serve(t, address, os.Geteuid())
	for _, sent := range []string{"", "\x00\xff garbage", `{"op":"watch"}`} {
		conn, err := dial(address.Socket)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_, _ = io.WriteString(conn, sent)
	}
	expectSample(t, address)
}

func TestALinkInPlaceOfTheFolderIsRefused(t *testing.T) {
	address := testAddress(t)
	if err := os.Symlink(t.TempDir(), filepath.Dir(address.Socket)); err != nil {
		t.Fatal(err)
	}
	if _, err := Listen(address); err == nil {
		t.Error("it listened")
	}
}
