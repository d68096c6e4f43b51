package claude

import (
	"os"
	"path/filepath"
	"testing"

	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestTheDesktopAppIsNoSession(t *testing.T) {
	app, table := t.TempDir(), &proctest.Table{}
	if err := os.MkdirAll(filepath.Join(app, "resources", "app.asar"), 0o700); err != nil {
		t.Fatal(err)
	}
	observer := newObserver(table, t.TempDir())
	for dir, want := range map[string]bool{app: false, filepath.Join(app, "claude-code"): true} {
		p := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 4}, Name: "claude"}, Exe: filepath.Join(dir, "claude.exe")})
		if observer.Claims(p) != want {
			t.Errorf("claims claude.exe in %s: %v", dir, !want)
		}
	}
}
