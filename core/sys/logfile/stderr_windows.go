package logfile

import (
	"os"
	"runtime/debug"
)

// becomeStandardError takes only Go's own traces: Windows has no descriptor to replace.
func becomeStandardError(file *os.File) error {
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}
