package claude

import (
	"os"
	"path/filepath"
	"testing"

	"perch/core/harness"

	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestTheDesktopAppIsNoSession(t *testing.T) {
	app, table := t.TempDir(), &proctest.Table{}
	if err := os.MkdirAll(filepath.Join(app, "resources", "app.asar"), 0o700); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{app: false, filepath.Join(app, "claude-code"): true} {
		p := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 4}, Name: "claude"}, Exe: filepath.Join(dir, "claude.exe")})
		if newSpec(t.TempDir()).Inspect(table, &harness.Process{Process: p}) != want {
			t.Errorf("takes claude.exe in %s: %v", dir, !want)
		}
	}
}
