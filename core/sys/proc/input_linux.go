package proc

import (
	"errors"

	"golang.org/x/sys/unix"
)

var _ Terminals = System{}

// WantsInput implements Terminals. It takes nothing from the terminal.
func (System) WantsInput(p Process) Input {
	// A sandbox has terminals of its own by the same names.
	fd, err := unix.Open(procPath(p.PID, "root"+p.TTY), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return InputUnknown
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return InputUnknown
	}
	// This succeeds only on perch's own terminal, where a read from the background would stop it.
	if _, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
		return InputUnknown
	}
	// A terminal has one reader at a time, so even a read of no bytes is turned away while another waits.
	_, err = unix.Read(fd, nil)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return InputAwaited
	case modes.Lflag&unix.ECHO == 0, modes.Lflag&unix.ICANON == 0:
		return InputPossible
	}
	return InputUnwanted
}
