package proc

import (
	"errors"
	"time"
)

// LastInput returns zero, since a console has no file to ask.
func LastInput(string) time.Time { return time.Time{} }

// TerminalSize fails for the same reason.
func TerminalSize(string) (columns, rows int, err error) {
	return 0, 0, errors.New("another program's console does not tell its size")
}

// SilentSince is never sure, for the same reason.
func SilentSince(string, time.Time) bool { return false }
