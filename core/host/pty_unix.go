//go:build unix

package host

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"perch/core/host/layout"
)

// startOnPty returns the master, on which nothing blocks a thread, and the terminal's name.
func startOnPty(cmd *exec.Cmd, size layout.Pair) (*os.File, string, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, "", err
	}
	defer blocking.Close()
	defer tty.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	_ = unix.SetNonblock(fd, true)
	master := os.NewFile(uintptr(fd), "pty")
	setSize(master, size)
	// Without this, erasing a character in a cooked line takes one byte of it.
	if modes, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios); err == nil {
		modes.Iflag |= unix.IUTF8
		_ = unix.IoctlSetTermios(int(tty.Fd()), setTermios, modes)
	}
	cmd.Stdin = tty
	cmd.Stdout = tty
	cmd.Stderr = tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		_ = master.Close()
		return nil, "", err
	}
	return master, tty.Name(), nil
}

// withDescriptor is for calls that File has no method for. Its Fd would make the file block.
func withDescriptor(f *os.File, use func(fd int)) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

func setSize(master *os.File, size layout.Pair) {
	withDescriptor(master, func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size[0]), Row: uint16(size[1])})
	})
}

// writeNow writes as much as the pty takes without waiting.
func writeNow(master *os.File, input []byte) (n int) {
	withDescriptor(master, func(fd int) { n, _ = unix.Write(fd, input) })
	return max(n, 0)
}
