package wire

import (
	"io"
	"syscall"
)

// Direct has no quicker way here.
func Direct(file io.ReadWriter) io.ReadWriter { return file }

// WriteNow writes as much as a descriptor that does not block takes at once.
func WriteNow(fd int, b []byte) int {
	n, _ := syscall.Write(fd, b)
	return max(n, 0)
}
