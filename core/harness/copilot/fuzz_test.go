package copilot

import (
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, driver{}, "testdata/*.ansi") }

func FuzzEvents(f *testing.F) { harnesstest.FuzzLog(f, spec.Decode, "testdata/events.jsonl") }

func FuzzWorkspace(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "cwd: '/it''s'\nname: |-\n  two\n  lines\nuser_named: true\n")
	path := filepath.Join(f.TempDir(), "workspace.yaml")
	f.Fuzz(func(t *testing.T, s string) {
		fuzztest.Write(t, path, s+"\ncwd_of_other: x\n")
		var found harness.FoundLog
		describe(&found, path)
		if found.Name != "" && !strings.Contains(s, "user_named") || found.Cwd != "" && !strings.Contains(s, "cwd") {
			t.Errorf("made up %+v", found)
		}
		written, _ := yaml.Marshal(map[string]string{"cwd": "/" + s, "branch": "main"})
		fuzztest.Write(t, path, string(written))
		describe(&found, path)
		if len(s) < 1<<16 && (found.Cwd != "/"+s || found.Branch != "main") {
			t.Errorf("a folder gives %+v", found)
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
		pr := finder{Process: &harness.Process{}}
		pr.log.Path = path
		pr.readLog()
		if strings.ContainsAny(pr.foreground, `/\.`) || !strings.Contains(log, pr.foreground) {
			t.Errorf("the session is %q", pr.foreground)
		}
	})
}
