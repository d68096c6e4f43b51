//go:build unix

package logfile

import (
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// becomeStandardError also ends the runtime's second copy of a trace, which would land in the same file.
func becomeStandardError(file *os.File) error {
	if err := unix.Dup2(int(file.Fd()), unix.Stderr); err != nil {
		return err
	}
	return debug.SetCrashOutput(nil, debug.CrashOptions{})
}
