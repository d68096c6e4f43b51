package wire

import (
	"io"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// bulk is the size from which a transfer is more than a key or its echo.
const bulk = 512

// direct makes small reads and writes without telling Go's scheduler, which would wake its monitor thread for each
// and so delay every key. Bulk goes the usual way, since the monitor is what keeps a flood from starving the rest.
type direct struct {
	io.ReadWriter
	raw      syscall.RawConn
	flooding atomic.Bool
}

// Direct returns a quicker way to a socket or a file that does not block.
func Direct(file io.ReadWriter) io.ReadWriter {
	if conn, ok := file.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			return &direct{ReadWriter: file, raw: raw}
		}
	}
	return file
}

func (d *direct) Read(b []byte) (n int, err error) {
	var errno syscall.Errno
	if len(b) == 0 || d.flooding.Load() {
		n, err = d.ReadWriter.Read(b)
	} else if err = d.raw.Read(func(fd uintptr) bool {
		n, errno = transfer(syscall.SYS_READ, fd, b)
		return errno != syscall.EAGAIN
	}); err == nil && n == 0 { // an end or an error, which the usual way can name
		n, err = d.ReadWriter.Read(b)
	}
	d.flooding.Store(n >= bulk)
	return n, err
}

func (d *direct) Write(b []byte) (int, error) {
	if len(b) == 0 || len(b) >= bulk {
		return d.ReadWriter.Write(b)
	}
	// One call holds the file's lock throughout, so no other write can come between two parts.
	var done int
	var failure error
	err := d.raw.Write(func(fd uintptr) bool {
		for done < len(b) && failure == nil {
			n, errno := transfer(syscall.SYS_WRITE, fd, b[done:])
			if done += n; errno == syscall.EAGAIN {
				return false
			} else if errno != 0 && errno != syscall.EINTR {
				failure = errno
			}
		}
		return true
	})
	if err == nil {
		err = failure
	}
	return done, err
}

// WriteNow writes as much as a descriptor that does not block takes at once.
func WriteNow(fd int, b []byte) int {
	n, _ := transfer(syscall.SYS_WRITE, uintptr(fd), b)
	return n
}

func transfer(call, fd uintptr, b []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}
