package proc

import (
	"bytes"
	"context"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func lastPID() (int, bool) {
	var buf [128]byte
	load, _, err := readSmall("/proc/loadavg", buf[:])
	if err != nil {
		return 0, false
	}
	load = bytes.TrimSpace(load)
	pid, err := strconv.Atoi(string(load[bytes.LastIndexByte(load, ' ')+1:]))
	// Some sandboxes always say 0.
	return pid, err == nil && pid > 0
}

// awaitExit parks on a pidfd in Go's poller, which takes no thread.
func awaitExit(ctx context.Context, pid int, ended func() bool) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	nonblocking := unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	if nonblocking != nil {
		return nonblocking
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	// The first look comes after the open, so a recycled pid is not waited for.
	return conn.Read(func(uintptr) bool { return ended() })
}
