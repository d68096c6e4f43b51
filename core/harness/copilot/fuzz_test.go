package copilot

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, driver{}, "testdata/*.ansi") }

func FuzzEvents(f *testing.F) {
	harnesstest.SeedLines(f, "testdata/events.jsonl")
	path := filepath.Join(f.TempDir(), "events.jsonl")
	f.Fuzz(func(t *testing.T, lines string) {
		var h history
		for line := range strings.Lines(lines) {
			h.take([]byte(line))
		}
		verdicts := []harness.Verdict{cmp.Or(h.outcome, harness.Unknown(""))}
		if len(h.waits) > 0 {
			verdicts = append(verdicts, h.asking())
		}
		for _, v := range verdicts {
			harnesstest.CheckVerdict(t, v)
			fuzztest.Plain(t, v.Detail)
		}
		fuzztest.Write(t, path, lines)
		turns, err := reader{}.Turns(t.Context(), agent.Agent{Local: agent.Local{Transcript: path}}, 5)
		if harnesstest.CheckTurns(t, turns); err != nil || len(turns) > 5 {
			t.Errorf("%d turns, %v", len(turns), err)
		}
	})
}

func FuzzWorkspace(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "cwd: '/it''s'\nname: |-\n  two\n  lines\nuser_named: true\n")
	path := filepath.Join(f.TempDir(), "workspace.yaml")
	f.Fuzz(func(t *testing.T, s string) {
		fuzztest.Write(t, path, s+"\ncwd_of_other: x\n")
		if w := readWorkspace(path); w.named && !strings.Contains(s, "user_named") || w.cwd != "" && !strings.Contains(s, "cwd") {
			t.Errorf("made up %+v", w)
		}
		fuzztest.Write(t, path, fmt.Sprintf("cwd: %q\nbranch: main\n", s))
		if w := readWorkspace(path); len(s) < 1<<16 && w != (workspace{cwd: s, branch: "main"}) {
			t.Errorf("a folder gives %+v", w)
		}
	})
}

// The id that the log gives names a folder.
func FuzzProcessLog(f *testing.F) {
	const registers = "2026-12-25T09:00:00.000Z [INFO] Registering foreground session: "
	fuzztest.Seed(f, registers+"ab-12\r\n", registers+"../a\n", "x [INFO] Unregistering foreground session: ab-12\n")
	path := filepath.Join(f.TempDir(), "process.log")
	f.Fuzz(func(t *testing.T, log string) {
		fuzztest.Write(t, path, log)
		var pr process
		pr.log.Path = path
		if pr.readLog(); strings.ContainsAny(pr.foreground, `/\.`) || !strings.Contains(log, pr.foreground) {
			t.Errorf("the session is %q", pr.foreground)
		}
	})
}
