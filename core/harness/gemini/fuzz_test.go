package gemini

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
	"perch/core/term/grid"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, driver{}, "testdata/*.ansi") }

func FuzzTerminal(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.ansi")...)
	fuzztest.Seed(f, "✋  Action Required (api)", "◇  Ready (✋)")
	f.Fuzz(func(t *testing.T, s string) {
		screen := grid.FromCapture(s)
		if r := read(screen); r.Shows == harness.ShowsPrompt && r.Prompt.Need == "" {
			t.Errorf("no need for %+v", r)
		}
		if question := startupQuestion(harness.Display{Grid: screen}); !strings.Contains(harness.Unwrapped(screen.Text()), strings.Split(question, " ")[0]) {
			t.Errorf("made up %q", question)
		}
		if titleSign(harness.Title{Text: "◇  Ready (" + s + ")"}) != ready {
			t.Errorf("the folder %q changes the title's meaning", s)
		}
	})
}

// A project's folder lies within its home, and a session is paired only with a chat that is there.
func FuzzProject(f *testing.F) {
	f.Add(`{"projects":{"/api":"api"}}`, `[{"sessionId":"one","message":"/clear","timestamp":"2026-12-25T09:00:00Z"}]`)
	f.Add(`{"projects":{"/api":"../.."}}`, `[{"sessionId":"one","message":"/resume 2","timestamp":"2026-12-25T09:00:02Z"},7]`)
	pj := project{home: f.TempDir(), cwd: "/api"}
	path, made := filepath.Join(pj.home, "file.json"), time.Date(2026, 12, 25, 9, 0, 1, 0, time.UTC)
	f.Fuzz(func(t *testing.T, registry, typed string) {
		fuzztest.Write(t, path, registry)
		if dir := pj.find(path); dir != "" && !strings.HasPrefix(dir, filepath.Join(pj.home, "tmp")) {
			t.Errorf("the project is in %s", dir)
		}
		fuzztest.Write(t, path, typed)
		chats := []chatFile{{header: header{SessionID: "two", StartTime: made}, modified: made.Add(time.Hour)}}
		if id := currentID("one", time.Time{}, readCommands(path), chats); id != "one" && id != "two" {
			t.Errorf("the session is %q", id)
		}
	})
}

func FuzzChat(f *testing.F) { harnesstest.FuzzLog(f, spec().Decode, "testdata/*.jsonl") }
