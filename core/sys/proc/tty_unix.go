//go:build unix

package proc

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// LastInput returns when a terminal was last read from, or zero. Linux records it only every eight seconds.
func LastInput(tty string) time.Time {
	var info unix.Stat_t
	if unix.Stat(tty, &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Atim.Unix())
}

// TerminalSize asks a terminal for its size, and neither reads from it nor takes it over.
func TerminalSize(tty string) (columns, rows int, err error) {
	fd, err := unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, 0, fmt.Errorf("open the terminal %q: %w", tty, err)
	}
	defer unix.Close(fd)
	size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
	if err != nil {
		return 0, 0, fmt.Errorf("ask %s for its size: %w", tty, err)
	}
	return int(size.Col), int(size.Row), nil
}

var _ relayTable = System{}

func (System) relays(outer, inner string) bool {
	columns, rows, err := TerminalSize(outer)
	innerColumns, innerRows, innerErr := TerminalSize(inner)
	if err != nil || innerErr != nil || columns != innerColumns || rows != innerRows {
		return false
	}
	fd, err := unix.Open(outer, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, getModes)
	return err == nil && modes.Lflag&unix.ICANON == 0
}

// SilentSince reports whether nothing can have been written to a terminal since then. Linux stamps
// only the first write in each span of eight seconds, so a later one may hide behind the stamp.
func SilentSince(tty string, then time.Time) bool {
	const span = 9 * time.Second
	var info unix.Stat_t
	return unix.Stat(tty, &info) == nil && time.Unix(info.Mtim.Unix()).Add(span).Before(then)
}
