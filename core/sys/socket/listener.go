package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"perch/core/sys/files"
	"perch/core/sys/fswatch"
)

const (
	// removalTime lets an `rm -r` finish, which would fail if the folder filled again under it.
	removalTime = 100 * time.Millisecond
	// retryPause is the pace while the socket cannot be made again, or its folder cannot be watched.
	retryPause = 2 * time.Second
)

// ErrTaken means that another perch holds the socket.
var ErrTaken = errors.New("perch is already running")

// Listener is a claimed socket. If its files are deleted, it makes them again.
type Listener struct {
	address  Address
	uid      int
	accepted chan *net.UnixConn
	open     context.Context
	stop     context.CancelFunc
	keeping  sync.WaitGroup
}

// Listen claims the socket, or fails with ErrTaken. The claim is a lock that
// the kernel drops when the process dies, so a crash never blocks the next start.
func Listen(address Address) (*Listener, error) {
	c, err := newClaim(address)
	if err != nil {
		return nil, err
	}
	l := &Listener{address: address, uid: os.Geteuid(), accepted: make(chan *net.UnixConn)}
	l.open, l.stop = context.WithCancel(context.Background())
	l.keeping.Go(func() { l.keep(c) })
	return l, nil
}

// Close gives up the socket.
func (l *Listener) Close() {
	l.stop()
	l.keeping.Wait()
}

// Accept returns the next connection from a process of this user. It fails only after Close.
func (l *Listener) Accept() (*net.UnixConn, error) {
	for {
		select {
		case <-l.open.Done():
			return nil, net.ErrClosed
		case conn := <-l.accepted:
			if checkPeer(conn, l.uid) == nil {
				return conn, nil
			}
			slog.Warn("refused a connection that is not known to be this user's", "socket", l.address.Socket)
			_ = conn.Close()
		}
	}
}

// keep serves one claim after another, until Close.
func (l *Listener) keep(c *claim) {
	for ; c != nil; c = l.claimAgain() {
		go l.pass(c.listener)
		l.awaitLoss(c)
		l.pause(removalTime)
		c.release()
	}
}

// pass hands a socket's connections to Accept, until the socket is closed.
func (l *Listener) pass(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Out of descriptors, most likely; they come back.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		select {
		case l.accepted <- conn:
		case <-l.open.Done():
			_ = conn.Close()
		}
	}
}

// awaitLoss returns when one of the claim's files has gone, or at Close.
func (l *Listener) awaitLoss(c *claim) {
	watcher := fswatch.New()
	defer watcher.Close()
	watcher.Watch([]string{filepath.Dir(c.Socket), filepath.Dir(c.Landmark)})
	for c.whole() {
		var poll <-chan time.Time
		if watcher.Problem() != nil {
			poll = time.After(retryPause)
		}
		select {
		case <-l.open.Done():
			return
		case <-watcher.Ready():
			watcher.Take()
		case <-poll:
			watcher.Poll()
		}
	}
}

// claimAgain returns nil at Close.
func (l *Listener) claimAgain() *claim {
	var warnOnce sync.Once
	for ; l.open.Err() == nil; l.pause(retryPause) {
		address := l.address
		// XDG_RUNTIME_DIR goes at logout, and only the system can make it.
		if privateFolder(filepath.Dir(address.Socket)) != nil {
			address.Socket = address.Landmark
		}
		c, err := newClaim(address)
		if err == nil {
			slog.Info("the socket was deleted, and is back", "socket", address.Socket)
			return c
		}
		warnOnce.Do(func() {
			slog.Warn("the socket was deleted, and cannot be made again yet", "socket", address.Socket, "error", err)
		})
	}
	return nil
}

func (l *Listener) pause(d time.Duration) {
	select {
	case <-l.open.Done():
	case <-time.After(d):
	}
}

// claim is a listening socket with the locks that keep others from it.
type claim struct {
	Address
	locks    []*flock.Flock
	listener *net.UnixListener
	file     fs.FileInfo
	// paths is every file that it made.
	paths []string
}

func newClaim(address Address) (*claim, error) {
	c := &claim{Address: address}
	if err := c.take(); err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

func (c *claim) take() error {
	if err := c.lock(c.Socket); err != nil {
		return err
	}
	// One that started with another XDG_RUNTIME_DIR, or after that was emptied, is stopped by the landmark's lock.
	linked := false
	if c.Landmark != c.Socket {
		err := c.lock(c.Landmark)
		if errors.Is(err, ErrTaken) {
			return err
		}
		linked = err == nil
	}
	// A cleaner of /tmp may have taken a lock and left its socket.
	if other, err := Dial(c.Landmark); err == nil {
		return errors.Join(ErrTaken, other.Close())
	}
	_ = os.Remove(c.Socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: c.Socket, Net: "unix"})
	if err != nil {
		return err
	}
	c.listener = listener
	c.paths = append(c.paths, c.Socket)
	_ = os.Chmod(c.Socket, 0o600)
	c.file, _ = os.Lstat(c.Socket)
	if linked {
		c.link()
	}
	return nil
}

func (c *claim) lock(socket string) error {
	if err := privateFolder(filepath.Dir(socket)); err != nil {
		return err
	}
	lock := files.Lock(socket + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	if !locked {
		return ErrTaken
	}
	c.locks = append(c.locks, lock)
	c.paths = append(c.paths, lock.Path())
	return nil
}

func (c *claim) link() {
	_ = os.Remove(c.Landmark)
	if err := os.Symlink(c.Socket, c.Landmark); err != nil {
		slog.Warn("commands with another XDG_RUNTIME_DIR will not find this perch", "error", err)
		return
	}
	c.paths = append(c.paths, c.Landmark)
}

func (c *claim) whole() bool {
	return !slices.ContainsFunc(c.paths, func(path string) bool {
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}

// release leaves alone what another perch has put in the place of its files.
func (c *claim) release() {
	if c.listener != nil {
		now, err := os.Lstat(c.Socket)
		replaced := err == nil && !os.SameFile(now, c.file)
		c.listener.SetUnlinkOnClose(!replaced)
		_ = c.listener.Close()
		if target, _ := os.Readlink(c.Landmark); target == c.Socket && !replaced {
			_ = os.Remove(c.Landmark)
		}
	}
	for _, lock := range slices.Backward(c.locks) {
		_ = lock.Close()
	}
}
