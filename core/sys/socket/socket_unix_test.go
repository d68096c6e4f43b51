//go:build unix

package socket

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A socket's path is limited, and the usual temporary folder of a test can be too long.
func testAddress(t *testing.T) Address {
	dir, err := os.MkdirTemp("/tmp", "control")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return Address{Socket: filepath.Join(dir, "run", "control.sock"), Landmark: filepath.Join(dir, "tmp", "landmark.sock")}
}

// serve greets each connection that is accepted from that user.
func serve(t *testing.T, address Address, uid int) {
	listener, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(listener.Close)
	listener.uid = uid
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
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
	conn, err := Dial(address.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got, _ := io.ReadAll(conn); len(got) > 0 {
		t.Errorf("got %q", got)
	}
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

func TestADeletedSocketComesBackAndLetsNoOtherIn(t *testing.T) {
	address := testAddress(t)
	listener, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, deleted := range []string{filepath.Dir(address.Socket), filepath.Dir(address.Landmark), address.Socket} {
		if err := os.Rename(deleted, deleted+".old"); err != nil {
			t.Fatal(err)
		}
		if err := os.RemoveAll(deleted + ".old"); err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			if conn, err := Dial(address.Landmark); err == nil {
				defer conn.Close()
				break
			}
			if time.Since(began) > time.Minute {
				t.Fatalf("no socket after %s was deleted", deleted)
			}
		}
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.Close()
		if _, err := Listen(address); !errors.Is(err, ErrTaken) {
			t.Fatalf("a second start after %s was deleted: %v", deleted, err)
		}
	}
}
