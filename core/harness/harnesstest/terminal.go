package harnesstest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Terminal returns a stand-in for a terminal that was last written to then, and a way to write to it later.
func Terminal(t *testing.T, then time.Time) (tty string, write func(at time.Time)) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not stamp a terminal's writes")
	}
	tty = filepath.Join(t.TempDir(), "tty")
	write = func(at time.Time) {
		if os.WriteFile(tty, nil, 0o600) != nil || os.Chtimes(tty, at, at) != nil {
			t.Fatal("cannot write ", tty)
		}
	}
	write(then)
	return tty, write
}
