//go:build unix

package mux

import (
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
