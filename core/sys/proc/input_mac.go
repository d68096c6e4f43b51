//go:build darwin || maclike

package proc

import "golang.org/x/sys/unix"

var _ Terminals = Local{}

// WantsInput implements Terminals. macOS tells a terminal's modes, and not whether anything reads it.
func (Local) WantsInput(p Process) Input {
	fd, err := unix.Open(p.TTY, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return InputUnknown
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err == nil && (modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0) {
		return InputPossible
	}
	return InputUnknown
}
