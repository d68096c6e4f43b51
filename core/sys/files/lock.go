package files

import (
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// Lock returns the lock of a file, which it makes when first taken. A FIFO in its place does not hang that.
func Lock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK))
}
