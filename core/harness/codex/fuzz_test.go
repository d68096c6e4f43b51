package codex

import (
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, driver{}, "testdata/screens/*/*") }

func FuzzRollout(f *testing.F) {
	harnesstest.SeedLines(f, "testdata/*.jsonl")
	f.Fuzz(func(t *testing.T, lines string) {
		var c conversation
		var turns []agent.Turn
		for line := range strings.Lines(lines) {
			c.take([]byte(line))
			takeTurn(&turns, []byte(line))
		}
		waiting, _ := c.atPrompt(agent.NeedApproval)
		for _, v := range []harness.Verdict{c.atRest(time.Time{}), c.atWork(), waiting} {
			harnesstest.CheckVerdict(t, v)
			fuzztest.Plain(t, v.Detail, c.firstPrompt)
		}
		harnesstest.CheckTurns(t, turns)
	})
}

func FuzzScript(f *testing.F) {
	fuzztest.Seed(f, "await tools.exec_command({cmd: 'a\\'b', yield_time_ms: f(1, 2)}); tools.apply_patch(`x`)")
	f.Fuzz(func(t *testing.T, script string) {
		for _, s := range scriptSteps(script, "/") {
			fuzztest.Plain(t, s.summary)
		}
	})
}

func FuzzNotifications(f *testing.F) {
	const id = `"019b5a1e-7c3d-7e21-9f40-2a6b8c0d1e2f"`
	fuzztest.Seed(f, `{"method":"thread/started","params":{"thread":{"id":`+id+`,"status":{"type":"idle"},"cwd":"/a"}}}`+"\n"+
		`{"method":"thread/status/changed","params":{"threadId":`+id+`,"status":{"type":"active","activeFlags":["waitingOnApproval"]}}}`+"\n"+
		`{"method":"thread/closed","params":{"threadId":"x"}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		l := &link{waiting: map[int]func(message) error{}, threads: map[string]served{}}
		for line := range strings.Lines(lines) {
			var m message
			if harness.Decode([]byte(line), &m) == nil {
				l.notified(m)
			}
		}
		for id, thread := range l.threads {
			if !isThreadID(id) || thread.status == statusUnloaded {
				t.Errorf("keeps %q: %+v", id, thread)
			}
		}
	})
}

func FuzzTitleAndArguments(f *testing.F) {
	fuzztest.Seed(f, "⠋ Fix the... | api", "[ ! ] Action Required | Fix | api", "-c\x00a=b\x00resume\x00019b5a1e-7c3d-7e21-9f40-2a6b8c0d1e2f", "exec\x00--\x00-h")
	f.Fuzz(func(t *testing.T, s string) {
		if titleNames(s, "") && titleNames(s, "Fix the test") {
			t.Errorf("%q fits a thread with a name and one without", s)
		}
		if r := roleOf(strings.Split("codex\x00"+s, "\x00")); r.resumes != "" && !isThreadID(r.resumes) || r.kind == kindScripted && !r.alone {
			t.Errorf("%+v", r)
		}
	})
}
