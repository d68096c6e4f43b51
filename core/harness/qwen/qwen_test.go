package qwen

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"perch/core/harness/harnesstest"
)

const (
	capture = "testdata/chat.jsonl"
	plain   = "Qwen - api"
	working = "◐\ufe0e Qwen - api"
	asking  = "✳\ufe0e Qwen - api"
)

// started is just before the capture's first record, and now well after its last.
var (
	started = time.Date(2026, 12, 30, 4, 7, 12, 0, time.UTC)
	now     = started.Add(2 * time.Minute)
)

// newScene runs its three processes, on a terminal that was last written to at drawn.
func newScene(t *testing.T, records string, drawn time.Time) *harnesstest.Scene {
	s := harnesstest.NewScene(t, now)
	s.Run(5, 1, "node /usr/bin/qwen", started, drawn)
	s.Run(6, 5, "node --expose-gc /lib/qwen-code/cli.js", started, drawn)
	s.Run(7, 6, "node --expose-gc /lib/qwen-code/cli.js", started, drawn)
	s.Run(8, 1, "node /usr/bin/qwen mcp list", started, drawn)
	s.Run(9, 1, "node build.js qwen", started, drawn)
	s.Write(".qwen/projects/-api/chats/a.runtime.json", `{"pid": 7, "session_id": "a"}`, started)
	s.Write(".qwen/projects/-api/chats/a.jsonl", records, now)
	return s
}

func TestTheRecordsAndTheTerminalGiveTheState(t *testing.T) {
	for _, c := range []struct{ through, title, screen, want string }{
		{"real_user", working, "", "working"},
		{"auto-memory", plain, "", "done Hi there"},
		{"auto-memory", asking, "", "waiting approval"},
		{"functionCall", asking, "", "waiting approval run_shell_command: touch a; sleep 3"},
		{"functionCall", working, "", "working run_shell_command: touch a; sleep 3"},
		{"functionCall", plain, "  ⠏ Waiting for user confirmation...", "waiting approval run_shell_command: touch a; sleep 3"},
		{"functionCall", plain, "  .. Thinking (8s · esc to cancel)", "working run_shell_command: touch a; sleep 3"},
		{"functionCall", "", "", "unknown Only its title or its screen"},
		{"not_started", plain, ">", "idle"},
		{`"name":"ask_user_question"`, "", "", "waiting question Which colour?"},
		{"do:slow", plain, ">", "idle"},
		{"400 the model", plain, ">", "failed 400 the model"},
		{"400 the model", working, "", "working"},
		{"503 the model", working, "", "working retry Retry 1 · 503"},
	} {
		s := newScene(t, harnesstest.LinesThrough(t, capture, c.through, 1), now)
		if c.title != "" {
			s.Titles[7] = c.title
		}
		if c.screen != "" {
			s.Screens[7] = c.screen
		}
		if got := s.Rows(spec); !strings.HasPrefix(got, "7 "+c.want) || strings.Count(got, "7 ") != 1 {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAMonitorAndAGoalArePending(t *testing.T) {
	for _, c := range []struct {
		through      string
		n            int
		screen, want string
	}{
		{"The tool has run", 1, ">", "7 working task monitor: sleep 4; echo hi"},
		{"The tool has run", 1, "1 local agent ⚠ needs approval", "7 waiting approval A subagent needs approval"},
		{"Hello from", 3, ">", "7 working task It goes on toward its goal"},
		{`"status":"paused"`, 1, ">", "7 done Hello from the model."},
	} {
		later := now.Add(time.Hour)
		s := newScene(t, harnesstest.LinesThrough(t, "testdata/tasks.jsonl", c.through, c.n), later)
		s.Now = later
		s.Screens[7] = c.screen
		if got := s.Rows(spec); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// turn is a message, a call with that output and a reply, a second after the start.
func turn(subtype, message, args, output string) string {
	const stamp = `"timestamp":"2026-12-30T04:07:13Z"`
	return fmt.Sprintf(`{%s,"type":"user","subtype":%q,"message":{"parts":[{"text":%q}]}}
{%[1]s,"type":"assistant","message":{"parts":[{"functionCall":{"id":"c","name":"tool","args":%[4]s}}]}}
{%[1]s,"type":"tool_result","toolCallResult":{"callId":"c"},"message":{"parts":[{"functionResponse":{"response":{"output":%[5]q}}}]}}
{%[1]s,"type":"assistant","message":{"parts":[{"text":"Set"}]}}
`, stamp, subtype, message, args, output)
}

func TestATimerAndATeammateArePendingUntilTheyEnd(t *testing.T) {
	due := started.Add(10 * time.Minute).Local().Format("4 15 2 1 *")
	timer := turn("", "go", `{"prompt":"Check"}`, "Scheduled one-shot task a1 ("+due+"). Session-only (not written to disk)")
	wakeup := func(at string) string {
		return turn("", "go", `{}`, "Scheduled loop wakeup w1.\nScheduled for: "+at+" (in 60s).")
	}
	teammate := turn("", "go", `{}`, `Teammate "kid" is now running concurrently.`)
	report := turn("notification", `<teammate_message from="kid">`, `{}`, "")
	const done = "7 done Set"
	for i, c := range []struct{ records, want string }{
		{timer, "7 working task Timer: Check"},
		{timer + turn("cron", "another timer", `{}`, ""), "7 working task Timer: Check"},
		{timer + turn("", "stop", `{}`, "Cancelled job a1."), done},
		{turn("", "go", `{}`, "Scheduled recurring job a1 (* * * * *)."), done},
		{wakeup("2026-12-30T04:08:13Z"), "7 working task Wake-up"},
		{wakeup("2026-12-30T04:08:13Z") + turn("cron", "tick", `{}`, ""), done},
		{wakeup("2026-12-30T04:07:00Z"), done},
		{wakeup("2026-12-30T09:00:00Z") + turn("", "more", `{}`, ""), done},
		{teammate, "7 working task Teammate: kid"},
		{teammate + report, done},
		{teammate + report + turn("", "more", `{"to":"kid"}`, `Message sent to "kid".`), "7 working task Teammate: kid"},
	} {
		s := newScene(t, c.records, now)
		s.Screens[7] = ">"
		if got := s.Rows(spec); got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestInAnEditorTheRecordsAndTheProcessesGiveTheState(t *testing.T) {
	for _, c := range []struct {
		through string
		runs    bool
		want    string
	}{
		{"auto-memory", false, "7 done Hi there"},
		{"functionCall", false, "7 waiting approval run_shell_command: touch a; sleep 3"},
		{"functionCall", true, "7 working run_shell_command: touch a; sleep 3"},
		{"not_started", false, "7 idle"},
		{"400 the model", false, "7 failed 400 the model"},
	} {
		s := harnesstest.NewScene(t, now)
		s.Run(6, 1, "node /usr/bin/qwen --acp", started, now)
		s.Run(7, 6, "node /lib/qwen-code/cli.js --acp", started, now)
		if c.runs {
			s.Run(8, 7, "sleep 3", now, now)
		}
		s.Write(".qwen/projects/-api/chats/a.jsonl", harnesstest.LinesThrough(t, capture, c.through, 1), now)
		if got := s.Rows(spec); !strings.HasPrefix(got, c.want) || strings.Count(got, "7 ") != 1 {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnEditorDoesNotTakeATerminalsChat(t *testing.T) {
	s := newScene(t, harnesstest.LinesThrough(t, capture, "auto-memory", 1), now)
	s.Run(20, 1, "node /usr/bin/qwen --acp", started, now)
	s.Screens[7] = ">"
	if got := s.Rows(spec); got != "7 done Hi there" {
		t.Errorf("got %q", got)
	}
}

func TestATurnInAnotherTerminalIsNotItsOwn(t *testing.T) {
	s := newScene(t, harnesstest.LinesThrough(t, capture, "auto-memory", 1), started)
	if got := s.Rows(spec); got != "7 idle" {
		t.Errorf("got %q", got)
	}
}

func FuzzChat(f *testing.F) { harnesstest.FuzzLog(f, spec.Decode, "testdata/*.jsonl") }
