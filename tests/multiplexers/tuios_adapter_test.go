//go:build linux

package multiplexers

import (
	"os"
	"slices"
	"strings"
	"testing"

	"perch/core/mux"
	"perch/core/mux/tuios/tuiostest"
	"perch/core/sys/run"
	"perch/tests/rig"
)

// tuiosPane is driven through verbs and commands that the stand-in and the real program both have.
type tuiosPane struct {
	w           *rig.World
	session, id string
}

// startTuios starts a daemon in a folder that a bare environment does not know, with sessions "work" and "mail".
func startTuios(w *rig.World) {
	w.T.Helper()
	w.Check(os.Mkdir("/tmp/runtime", 0o700))
	w.T.Setenv("XDG_RUNTIME_DIR", "/tmp/runtime")
	w.Must("tuios", "new", "work", "--detach")
	w.Must("tuios", "new", "mail", "--detach")
}

func newTuiosPane(w *rig.World, session string) *tuiosPane {
	w.T.Helper()
	var made struct {
		ID string `json:"window_id"`
	}
	w.Check(tuiostest.Call("new-window", tuiostest.Params{"session": session, "focus": false, "command": rig.Shell().Argv}, &made))
	return &tuiosPane{w, session, made.ID}
}

func (p *tuiosPane) call(verb string, with tuiostest.Params, result any) {
	p.w.T.Helper()
	with["session"], with["window"] = p.session, p.id
	p.w.Check(tuiostest.Call(verb, with, result))
}

func (p *tuiosPane) Type(keys string) { p.call("send-text", tuiostest.Params{"text": keys}, nil) }

func (p *tuiosPane) Screen() string {
	var screen struct{ Content string }
	p.call("capture-pane", tuiostest.Params{}, &screen)
	return screen.Content
}

func (p *tuiosPane) target() string { return p.session + ":" + p.id }

// inFront reports whether the pane has its session's focus and is not minimized.
func (p *tuiosPane) inFront() bool {
	type row struct {
		ID                 string `json:"window_id"`
		Focused, Minimized bool
	}
	var list struct{ Windows []row }
	p.w.Check(tuiostest.Call("list-windows", tuiostest.Params{"session": p.session}, &list))
	return slices.Contains(list.Windows, row{ID: p.id, Focused: true})
}

// record does what tuios's hook for Claude Code does.
func (p *tuiosPane) record(sessionID string) {
	p.call("set-agent-state", tuiostest.Params{"state": "errored", "harness": "claude-code", "agent_session_id": sessionID}, nil)
}

func attachedInTuios(w *rig.World, session string) bool {
	var info struct {
		Attached bool `json:"tui_attached"`
	}
	w.Check(tuiostest.Call("session-info", tuiostest.Params{"session": session}, &info))
	return info.Attached
}

func attachTuios(w *rig.World, session string) *rig.Pty {
	w.T.Helper()
	term := w.OnPty(rig.Command("tuios", "attach", session))
	w.Eventually("a client of "+session, func() bool { return attachedInTuios(w, session) })
	return term
}

func tuiosCan(w *rig.World, verb string) bool {
	var list struct{ Verbs []struct{ Verb string } }
	w.Check(tuiostest.Call("list-verbs", tuiostest.Params{}, &list))
	return slices.Contains(list.Verbs, struct{ Verb string }{verb})
}

func withStandIn(t *testing.T, g tuiostest.Generation, story func(*rig.World)) {
	rig.Run(t, func(w *rig.World) {
		w.Check(tuiostest.Install(rig.Bin, g))
		startTuios(w)
		story(w)
	})
}

func eachGeneration(t *testing.T, story func(*rig.World)) {
	for _, g := range []tuiostest.Generation{tuiostest.Older, tuiostest.Later} {
		t.Run(string(g), func(t *testing.T) { withStandIn(t, g, story) })
	}
}

// contract runs against both generations of the stand-in, and against a real tuios if there is one on PATH.
func contract(t *testing.T, story func(*rig.World)) {
	eachGeneration(t, story)
	t.Run("real", func(t *testing.T) {
		rig.Run(t, func(w *rig.World) {
			if _, err := os.Stat(rig.RealTuios); err != nil {
				t.Skip("no tuios is on PATH, and no package registry has one")
			}
			w.Check(os.Symlink(rig.RealTuios, rig.Bin+"/tuios"))
			startTuios(w)
			story(w)
		})
	})
}

func TestTuiosContractLocating(t *testing.T) {
	contract(t, func(w *rig.World) {
		pane := newTuiosPane(w, "work")
		equal(w, "the target", locate(w, shellOf(w, pane)).Place().Target, pane.target())
		wantOutside(w, subject(w, shellOf(w, w.OnPty(rig.Shell()))))

		// A terminal opened from the pane has its variables and descends from it.
		pane.Type("script -qc 'echo in$((1+1)); bash --norc' /dev/null" + rig.Enter)
		w.AwaitScreen(pane, "in2")
		wantOutside(w, subject(w, shellOf(w, pane)))
	})
}

func TestTuiosContractRecords(t *testing.T) {
	contract(t, func(w *rig.World) {
		recorded, other := newTuiosPane(w, "work"), newTuiosPane(w, "mail")
		agentIn := func(term rig.Terminal) mux.Subject {
			s := subject(w, shellOf(w, term))
			s.Harness = "claude"
			s.SessionID = "resumed"
			return s
		}
		subjects := map[string]mux.Subject{
			recorded.target(): agentIn(recorded), other.target(): agentIn(other), "nested:%0": agentIn(w.Tmux().NewSession("nested")),
		}
		outside := agentIn(w.OnPty(rig.Shell()))
		if tuiosCan(w, "list-agents") {
			recorded.record("resumed")
		}
		for target, s := range subjects {
			set := adapters(run.System{})
			slices.Reverse(set)
			pane, err := set.Locate(w.T.Context(), s)
			w.Check(err)
			equal(w, "the target", pane.Place().Target, target)
		}
		wantOutside(w, outside)
	})
}

func TestTuiosContractFocusing(t *testing.T) {
	contract(t, func(w *rig.World) {
		hidden, other := newTuiosPane(w, "work"), newTuiosPane(w, "work")
		pane := locate(w, shellOf(w, hidden))
		hidden.call("set-window", tuiostest.Params{"minimized": true}, nil)
		other.call("focus-window", tuiostest.Params{}, nil)
		equal(w, "clients at first", len(clientsOf(w, pane)), 0)

		term := attachTuios(w, "work")
		client := awaitClient(w, pane, term.PID)
		equal(w, "on the session, and on the pane", [2]bool{client.OnSession, client.OnPane}, [2]bool{true, false})
		showing, err := pane.(mux.Tracker).Showing(w.T.Context(), client)
		w.Check(err)
		equal(w, "what the client shows", showing, shellOf(w, other))
		w.Check(pane.Focus(w.T.Context(), client))
		equal(w, "in front", hidden.inFront(), true)
		equal(w, "on the pane", awaitClient(w, pane, term.PID).OnPane, true)
		term.Close()
		w.Eventually("the client to go", func() bool { return !attachedInTuios(w, "work") })

		term = attachTuios(w, "mail")
		if !tuiosCan(w, "switch-session") {
			equal(w, "clients that can be brought", len(clientsOf(w, pane)), 0)
			return
		}
		w.Check(pane.Focus(w.T.Context(), awaitClient(w, pane, term.PID)))
		equal(w, "switched", attachedInTuios(w, "work"), true)
	})
}

func TestTuiosContractShowingAndClosing(t *testing.T) {
	contract(t, func(w *rig.World) {
		window := newTuiosPane(w, "work")
		shell := shellOf(w, window)
		pane := locate(w, shell)
		window.Type(`printf '\033[31mred%d\033[m\n' 1` + rig.Enter)
		w.AwaitScreen(window, "red1")
		screen, err := pane.(mux.Capturer).Capture(w.T.Context())
		w.Check(err)
		equal(w, "styled", strings.Contains(screen, "mred1"), true)

		term := attachedTo(w, pane)
		w.Check(pane.Focus(w.T.Context(), awaitClient(w, pane, term.PID))) // as a jump does; the older one needs it
		w.AwaitScreen(term, "red1")
		equal(w, "on the pane", awaitClient(w, pane, term.PID).OnPane, true)

		window.call("close-window", tuiostest.Params{}, nil)
		wantClosed(w, pane, shell)
	})
}
