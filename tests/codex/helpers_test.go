//go:build linux

// Package codex_test holds the stories of the real Codex.
package codex_test

import (
	"encoding/json"
	"strings"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

const (
	shiftTab  = "\x1b[Z"
	shiftLeft = "\x1b[1;2D"
)

// session is a Codex terminal, and its row.
type session struct {
	w    *rig.World
	list *rig.Watcher
	pane *rig.Pane
	pid  int
	id   string
}

func start(w *rig.World, list *rig.Watcher, name, dir string, args ...string) *session {
	w.T.Helper()
	s := &session{w: w, list: list, pane: w.Tmux().NewSession(name)}
	s.pid = w.CodexIn(s.pane, rig.Cmd{Argv: append([]string{"codex"}, args...), Dir: dir})
	return s
}

func (s *session) await(conditions ...rig.Match) agent.Agent {
	s.w.T.Helper()
	row := s.list.Await(append(conditions, rig.PID(s.pid))...)
	s.id = string(row.ID)
	return row
}

func (s *session) send(text string) {
	s.w.T.Helper()
	s.w.MustPerch("send", s.id, text)
}

func (s *session) prompt() (prompt agent.Prompt) {
	s.w.T.Helper()
	s.w.Check(json.Unmarshal([]byte(s.w.MustPerch("prompt", s.id, "--json")), &prompt))
	return prompt
}

// allowBoth answers two queued approvals, which come in either order. Each must be a wait of its own, with the command that it runs.
func (s *session) allowBoth(one, other string) {
	s.w.T.Helper()
	first := s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: "))
	if first.Detail != "Shell: "+one {
		one, other = other, one
	}
	s.wantYes(first, one)
	s.answer("$ "+one, "1")
	second := s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: "+other))
	if second.WaitID == first.WaitID {
		s.w.T.Fatal("two approvals share a wait")
	}
	s.wantYes(second, other)
	s.answer("$ "+other, "1")
}

// wantYes wants a row whose alert and menu offer to allow that command.
func (s *session) wantYes(row agent.Agent, command string) {
	s.w.T.Helper()
	if got := s.prompt(); row.Detail != "Shell: "+command || got.Command != command || !got.Offers(agent.Allows, command) {
		s.w.T.Fatalf("want a Yes for %q, got the row %q and %+v", command, row.Detail, got)
	}
}

// answer chooses on the prompt, which has to show that text.
func (s *session) answer(text, number string, flags ...string) {
	s.w.T.Helper()
	prompt := s.prompt()
	if !strings.Contains(prompt.Text, text) {
		s.w.T.Fatalf("no %q in the prompt %+v", text, prompt)
	}
	s.w.MustPerch(append([]string{"answer", s.id, number, "--fingerprint", prompt.Fingerprint}, flags...)...)
}

func (s *session) switchMode(shown string) {
	s.w.T.Helper()
	// The screen trails the list, and takes no change of mode during a turn.
	s.w.Eventually("the turn to leave the screen", func() bool {
		return strings.HasPrefix(s.pane.Format("#{pane_title}"), model.Title) && !strings.Contains(s.pane.Screen(), "esc to interrupt")
	})
	s.pane.Type(shiftTab)
	s.w.AwaitScreen(s.pane, shown)
}

func thread(id string) rig.Match {
	return rig.Match{Words: "thread " + id, Holds: func(a agent.Agent) bool { return a.SessionID == id }}
}

func alive() rig.Match {
	return rig.Match{Words: "alive", Holds: func(a agent.Agent) bool { return !a.State.Ended() }}
}

func wantAlive(w *rig.World, count int) {
	w.T.Helper()
	if list := w.Ls("--all"); len(rig.Rows(list, alive())) != count || len(list.Problems) > 0 {
		w.T.Fatalf("want %d rows and no problem, got %+v", count, list)
	}
}
