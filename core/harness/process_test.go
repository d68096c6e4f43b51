//go:build unix

package harness

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A stamp can hide writes for eight seconds, and Pi trusts a screen only two seconds after its last record.
func TestATerminalIsReadOnceMoreWellAfterItsLastWrite(t *testing.T) {
	stamp := time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC)
	tty := filepath.Join(t.TempDir(), "tty")
	if os.WriteFile(tty, nil, 0o600) != nil || os.Chtimes(tty, stamp, stamp) != nil {
		t.Fatal("cannot write ", tty)
	}
	for after, want := range map[time.Duration]bool{10 * time.Second: false, 12 * time.Second: true} {
		read := stamp.Add(after)
		if p := (&Pass{News: News{Now: read}}); p.StaysSilent(tty, read) != want {
			t.Errorf("a read %v after the stamp is the last: %v", after, !want)
		}
	}
}
