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

func TestAFirstPromptThatSendWouldRefuseBecomesText(t *testing.T) {
	for prompt, want := range map[string]string{
		"/init now": `\/init now`, "/tools:a/b now": `\/tools:a/b now`, "/tmp/x is a path": "/tmp/x is a path", "Exit": " Exit.",
	} {
		if got := firstPrompt(prompt); got != want {
			t.Errorf("%q became %q, want %q", prompt, got, want)
		}
	}
}
