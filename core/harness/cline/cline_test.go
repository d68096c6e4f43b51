package cline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/harness/harnesstest"
)

// started is just before the capture's first message, and now well after its last.
var (
	started = time.Date(2026, 12, 30, 4, 8, 13, 0, time.UTC)
	now     = started.Add(2 * time.Minute)
)

// write makes a session that was created then, with the capture's messages up to the first that has the text.
func write(t *testing.T, s *harnesstest.Scene, pid int, created time.Time, status, through string) {
	messages := strings.ReplaceAll(strings.TrimSpace(harnesstest.LinesThrough(t, "testdata/messages.jsonl", through, 1)), "\n", ",")
	written := now.Add(-10 * time.Second)
	s.Write(".cline/data/sessions/a/a.messages.json", `{"messages": [`+messages+"]}", written)
	s.Write(".cline/data/sessions/a/a.json", fmt.Sprintf(`{"pid": %d, "status": %q, "interactive": true, "cwd": "/api", "started_at": %q}`,
		pid, status, created.Format(time.RFC3339)), written)
}

func TestTheStatusAndTheMessagesGiveTheState(t *testing.T) {
	for _, c := range []struct{ status, through, screen, want string }{
		{"running", "tool_use", "", "working run_commands: touch a"},
		{"pending", "tool_use", "", "waiting approval run_commands: touch a"},
		{"running", "tool_use", "\n Cline needs permission\n", "waiting approval run_commands: touch a"},
		{"idle", "The tool has run", "", "done The tool has run."},
		{"running", "The tool has run", "", "working"},
		{"running", `"name":"ask_question"`, "", "waiting question Which colour?"},
		{"running", "hook_context", "", "working"},
		{"idle", "do:slow", "", "idle"},
		{"idle", "told to fail", "", "failed the model was told to fail"},
		{"dreaming", "do:slow", "", "unknown This version of Cline keeps records that perch does not know"},
	} {
		s := harnesstest.NewScene(t, now)
		s.Run(7, 1, "cline", started, now)
		s.Run(8, 1, "cline --cline-hub-daemon --cwd /api", started, now)
		s.Screens[7] = c.screen
		write(t, s, 7, started.Add(time.Second), c.status, c.through)
		if got := s.Rows(spec); got != "7 "+c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestASubagentWithNoScreenIsUnknown(t *testing.T) {
	s := harnesstest.NewScene(t, now)
	s.Run(7, 1, "cline", started, now)
	write(t, s, 7, started.Add(time.Second), "running", "tool_use")
	const name = ".cline/data/sessions/a/a.messages.json"
	messages, _ := os.ReadFile(filepath.Join(s.Home, name))
	s.Write(name, strings.ReplaceAll(string(messages), "run_commands", "spawn_agent"), now.Add(-10*time.Second))
	if got := s.Rows(spec); !strings.HasPrefix(got, "7 unknown A subagent") {
		t.Errorf("got %q", got)
	}
}

func TestASessionOfTheHubGoesToItsTerminal(t *testing.T) {
	const doubt = "unknown Several run in its folder"
	logged := fmt.Sprintf(`{"time":%q,"pid":7,"event":"session.started","properties":{"sessionId":"a"}}`+"\n", started.Format(time.RFC3339))
	for name, c := range map[string]struct {
		log           string
		created       time.Time
		first, second string
	}{
		"by the log":        {logged, started.Add(time.Second), "done", "idle"},
		"made at its start": {"", started.Add(time.Second), "idle", "done"},
		"nothing tells":     {"", started.Add(time.Minute), doubt, doubt},
	} {
		s := harnesstest.NewScene(t, now)
		s.Run(7, 1, "cline", started.Add(-time.Hour), now)
		s.Run(8, 1, "cline", started, now)
		s.Write(".cline/data/logs/cline.log", c.log, now)
		write(t, s, 99, c.created, "idle", "The tool has run")
		if got := s.Rows(spec); !strings.HasPrefix(got, "7 "+c.first) || !strings.Contains(got, "; 8 "+c.second) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
