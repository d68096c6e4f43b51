//go:build !linux

package desktop

import (
	"errors"
	"runtime"
)

// Graphical is always true here: windows need no variable.
func (Session) Graphical() bool { return true }

func (Session) running() bool { return true }

func systemOf(Session) System {
	return System{Lack: errors.New("perch cannot raise windows on " + runtime.GOOS)}
}
