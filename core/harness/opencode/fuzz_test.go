package opencode

import (
	"fmt"
	"strings"
	"testing"

	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, driver{}, "testdata/*.ansi") }

func FuzzLog(f *testing.F) {
	harnesstest.SeedLines(f, "testdata/opencode.log")
	f.Fuzz(func(t *testing.T, lines string) {
		l := logFile{runs: map[string]*run{}}
		for raw := range strings.Lines(lines) {
			l.take([]byte(raw))
		}
		for id, r := range l.runs {
			if id == "" || len(r.sessions) > mostSessions+1 || len(r.asks) > mostAsks+1 {
				t.Errorf("run %q: %+v", id, r)
			}
		}
		if quoted := parseLine(fmt.Appendf(nil, "message=%q run=a", lines)); quoted.get("message") != lines || quoted.get("run") != "a" {
			t.Errorf("a value passes for a field in %s", quoted)
		}
	})
}

func FuzzRows(f *testing.F) {
	f.Add(`{"role":"assistant","error":{"name":"APIError","data":{"message":"no"}},"time":{"created":1}}`, `{"type":"tool","tool":"bash","state":{"status":"running","input":{"command":"a\nb"}}}`)
	f.Add(`{"role":"user"}`, `{"type":"text","text":"hi","state":{"input":{"questions":[{"question":"a"},{}]}}}`)
	f.Fuzz(func(t *testing.T, messageRow, partRow string) {
		var m message
		var p part
		if harness.Decode([]byte(messageRow), &m) != nil || harness.Decode([]byte(partRow), &p) != nil {
			return
		}
		var fold harness.Fold
		fold.KeepTurns()
		addTurn(&fold, m, []part{p})
		addTurn(&fold, m, []part{p, p})
		harnesstest.CheckTurns(t, fold.Turns)
	})
}

func FuzzArguments(f *testing.F) {
	fuzztest.Seed(f, "run\x00--attach=x\x00-s\x00ses_1", "--prompt\x00serve\x00--fork", "attach\x00--\x00-h")
	f.Fuzz(func(t *testing.T, line string) {
		if session := resumed(spec.Args.Parse(strings.Split(line, "\x00"))); !strings.Contains(line, session) {
			t.Errorf("made up %q", session)
		}
		if args := spec.Args.Parse([]string{"--prompt", line}); args.Has(spec.Args.NoSession+" run attach") || resumed(args) != "" {
			t.Errorf("a prompt gives %+v", args)
		}
	})
}
