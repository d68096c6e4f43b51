// Package socket dials and listens on sockets that only this user can reach.
package socket

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"perch/core/sys/files"
)

// longestSocketPath is the smallest limit among the systems.
const longestSocketPath = 103

// Address is where the socket is.
type Address struct {
	// Socket is where this process would listen.
	Socket string
	// Landmark is a path that any process of the user can work out. It is the socket or a link to it.
	Landmark string
}

// AddressFor returns the address for a user's home folder and XDG_RUNTIME_DIR, which may be empty.
func AddressFor(userHome, runtimeDir string) Address {
	// One account can have several homes, each with a perch of its own.
	sum := sha256.Sum256([]byte(filepath.Clean(userHome)))
	landmark := filepath.Join(fallbackFolder(), hex.EncodeToString(sum[:4])+".sock")
	socket := filepath.Join(runtimeDir, "perch", "control.sock")
	if info, err := os.Stat(runtimeDir); err != nil || !filepath.IsAbs(runtimeDir) || !ownedByUs(info) || len(socket) > longestSocketPath {
		socket = landmark
	}
	return Address{Socket: socket, Landmark: landmark}
}

// privateFolder makes a folder that only this user can enter, or says why the one that is there will not do.
func privateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || !ownedByUs(info) {
		return fmt.Errorf("%s is not a folder of yours; remove it, or set XDG_RUNTIME_DIR to one that is", dir)
	}
	return os.Chmod(dir, 0o700)
}

// Beside returns the address of another of this user's sockets. It is not under XDG_RUNTIME_DIR, which goes at logout.
func (a Address) Beside(name string) Address {
	path := strings.TrimSuffix(a.Landmark, ".sock") + "-" + name + ".sock"
	return Address{Socket: path, Landmark: path}
}

// SharedFolder makes the private folder that every process of the user finds, whatever its environment.
func (a Address) SharedFolder() (string, error) {
	dir := filepath.Dir(a.Landmark)
	return dir, privateFolder(dir)
}

// Dial returns a connection to a process of this user.
func Dial(path string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	// What comes over the socket decides which commands a door runs.
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// ErrTaken means that another perch holds the socket.
var ErrTaken = errors.New("perch is already running")

// Listener is a claimed socket.
type Listener struct {
	address  Address
	lock     *flock.Flock
	listener *net.UnixListener
	uid      int
}

// Listen claims the socket, or fails with ErrTaken. The claim is a lock that
// the kernel drops when the process dies, so a crash never blocks the next start.
func Listen(address Address) (*Listener, error) {
	if err := privateFolder(filepath.Dir(address.Socket)); err != nil {
		return nil, err
	}
	s := &Listener{address: address, lock: files.Lock(address.Socket + ".lock"), uid: os.Geteuid()}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", s.lock.Path(), err)
	} else if !locked {
		return nil, ErrTaken
	}
	// One that started with another XDG_RUNTIME_DIR holds another lock, so starts take turns at the landmark's.
	linked := address.Landmark != address.Socket && privateFolder(filepath.Dir(address.Landmark)) == nil
	if linked {
		turn := files.Lock(address.Landmark + ".lock")
		defer turn.Close()
		if ours, err := turn.TryLock(); err == nil && !ours {
			return nil, errors.Join(ErrTaken, s.lock.Close())
		}
	}
	if other, err := Dial(address.Landmark); err == nil {
		return nil, errors.Join(ErrTaken, other.Close(), s.lock.Close())
	}
	_ = os.Remove(address.Socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address.Socket, Net: "unix"})
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	s.listener = listener
	_ = os.Chmod(address.Socket, 0o600)
	if linked {
		_ = os.Remove(address.Landmark)
		if err := os.Symlink(address.Socket, address.Landmark); err != nil {
			slog.Warn("commands with another XDG_RUNTIME_DIR will not find this perch", "error", err)
		}
	}
	return s, nil
}

// Close gives up the socket.
func (s *Listener) Close() {
	_ = s.listener.Close()
	if target, _ := os.Readlink(s.address.Landmark); target == s.address.Socket {
		_ = os.Remove(s.address.Landmark)
	}
	_ = s.lock.Close()
}

// Accept returns the next connection from a process of this user. It fails only after Close.
func (s *Listener) Accept() (*net.UnixConn, error) {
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
			slog.Warn("refused a connection that is not known to be this user's", "socket", s.address.Socket)
			_ = conn.Close()
		}
	}
}
