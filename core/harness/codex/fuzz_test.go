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
		r := newRollout("")
		r.KeepTurns()
		for line := range strings.Lines(lines) {
			r.Take([]byte(line))
		}
		waiting, _ := r.atPrompt(agent.NeedApproval)
		for _, v := range []harness.Verdict{r.atRest(time.Time{}), r.atWork(), waiting} {
			harnesstest.CheckVerdict(t, v)
			fuzztest.Plain(t, v.Detail, r.FirstPrompt)
		}
		harnesstest.CheckTurns(t, r.Turns)
	})
}

func FuzzScript(f *testing.F) {
	fuzztest.Seed(f, "await tools.exec_command({cmd: 'a\\'b', yield_time_ms: f(1, 2)}); tools.apply_patch(`x`)")
	f.Fuzz(func(t *testing.T, script string) {
		for _, s := range scriptSteps(script, "/") {
			fuzztest.Plain(t, s.Detail)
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
			_ = l.receive([]byte(line))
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
		args := spec.Args.Parse(strings.Split(s, "\x00"))
		pr := newProcess(harness.Process{Args: args, Headless: args.Has(headless)})
		if id := resumedThread(args); id != "" && !isThreadID(id) || pr.Headless && !pr.server && !pr.alone {
			t.Errorf("%+v", pr)
		}
	})
}
