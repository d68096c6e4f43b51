package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"perch/core/agent"
	"perch/core/sys/files"
)

const (
	requestLimit = 4096
	// patience is how long a client may take to ask, or to read one snapshot.
	patience = 30 * time.Second
)

// ErrRunning means that another perch holds the socket.
var ErrRunning = errors.New("perch is already running")

// Server is the socket of the one running perch.
type Server struct {
	address  Address
	lock     *flock.Flock
	listener *net.UnixListener
	uid      int
}

// Listen claims the socket, or fails with ErrRunning. The claim is a lock that
// the kernel drops when the process dies, so a crash never blocks the next start.
func Listen(address Address) (*Server, error) {
	if err := privateFolder(filepath.Dir(address.Socket)); err != nil {
		return nil, err
	}
	s := &Server{address: address, lock: files.Lock(address.Socket + ".lock"), uid: os.Geteuid()}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", s.lock.Path(), err)
	} else if !locked {
		return nil, ErrRunning
	}
	// One that started with another XDG_RUNTIME_DIR holds another lock, so starts take turns at the landmark's.
	linked := address.Landmark != address.Socket && privateFolder(filepath.Dir(address.Landmark)) == nil
	if linked {
		turn := files.Lock(address.Landmark + ".lock")
		defer turn.Close()
		if ours, err := turn.TryLock(); err == nil && !ours {
			return nil, errors.Join(ErrRunning, s.lock.Close())
		}
	}
	if other, err := dial(address.Landmark); err == nil {
		return nil, errors.Join(ErrRunning, other.Close(), s.lock.Close())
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
		_ = os.Symlink(address.Socket, address.Landmark)
	}
	return s, nil
}

// Close gives up the socket.
func (s *Server) Close() {
	_ = s.listener.Close()
	if target, _ := os.Readlink(s.address.Landmark); target == s.address.Socket {
		_ = os.Remove(s.address.Landmark)
	}
	_ = s.lock.Close()
}

// Service is what the socket offers.
type Service struct {
	Version   string
	Tray      bool
	Subscribe func(context.Context) <-chan agent.Snapshot
	Quit      func()
}

// Serve answers clients until Close.
func (s *Server) Serve(ctx context.Context, service Service) {
	for {
		conn, err := s.Accept()
		if err != nil {
			return
		}
		go s.answer(ctx, conn, service)
	}
}

func (s *Server) answer(ctx context.Context, conn *net.UnixConn, service Service) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	out := json.NewEncoder(conn)
	var asked request
	if out.Encode(Instance{PID: os.Getpid(), Version: service.Version, Tray: service.Tray}) != nil ||
		json.NewDecoder(io.LimitReader(conn, requestLimit)).Decode(&asked) != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	switch asked.Op {
	case opQuit:
		service.Quit()
	case opWatch:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = io.CopyN(io.Discard, conn, requestLimit)
			cancel()
		}()
		stream(ctx, conn, service.Subscribe(ctx))
	}
}

func stream(ctx context.Context, conn net.Conn, snapshots <-chan agent.Snapshot) {
	out := json.NewEncoder(conn)
	for {
		select {
		case <-ctx.Done():
			return
		case snapshot := <-snapshots:
			_ = conn.SetWriteDeadline(time.Now().Add(patience))
			if out.Encode(frameOf(snapshot)) != nil {
				return
			}
		}
	}
}
