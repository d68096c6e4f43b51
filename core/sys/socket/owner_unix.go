//go:build unix

package socket

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"strconv"
	"syscall"
)

// TMPDIR is left out: a login item and a shell can disagree on it.
func fallbackFolder() string { return "/tmp/perch-" + strconv.Itoa(os.Geteuid()) }

func ownedByUs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// checkPeer refuses a connection whose other end is not that user's.
func checkPeer(conn *net.UnixConn, uid int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var peer int
	var peerErr error
	if err := errors.Join(raw.Control(func(fd uintptr) { peer, peerErr = peerUID(int(fd)) }), peerErr); err != nil {
		return err
	}
	if peer != uid {
		return errors.New("the other end of the socket is another user's")
	}
	return nil
}
