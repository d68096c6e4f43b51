package chatagents

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func pendingOn(on agent.PendingOn) rig.Match {
	return rig.Match{Words: "pending on a " + string(on), Holds: func(a agent.Agent) bool { return a.Pending.On == on }}
}

// said is all the person's turns that `perch read` gives.
func (s session) said() (words string) {
	s.T.Helper()
	var read struct{ Turns []agent.Turn }
	s.Check(json.Unmarshal([]byte(s.do("read", "--json", "-n", "50")), &read))
	for _, turn := range read.Turns {
		if turn.Role == agent.User {
			words += turn.Text + "\n"
		}
	}
	return words
}

func (s session) wantSaid(inOrder ...string) {
	s.T.Helper()
	all := s.said()
	rest := all
	for _, words := range inOrder {
		var found bool
		_, rest, found = strings.Cut(rest, words)
		if !found {
			s.T.Fatalf("read lacks %q in its place:\n%s", words, all)
		}
	}
}

// outlastASubagent has a turn end while a subagent of its own works on.
func (s session) outlastASubagent() {
	s.do("send", `do:tool task {"description":"Survey","subagent_type":"general","background":true,"prompt":"do:slow do:say Surveyed"}`)
	s.await(rig.State(agent.Working))
	from := len(s.list.History())
	s.await(pendingOn(agent.OnTask), rig.Detail("Survey"))
	s.Eventually("the subagent to be heard", func() bool { return s.Model.Heard("Surveyed") > 1 })
	s.Release("Surveyed")
	s.await(rig.State(agent.Done), rig.Detail(model.Greeting))
	if s.list.EverSince(from, rig.ID(s.id), rig.State(agent.Done), rig.Detail(model.AfterTool)) {
		s.T.Error("it finished before its subagent")
	}
}

func (s session) interruptARetry() {
	s.do("send", "do:err 429")
	s.await(pendingOn(agent.OnRetry), rig.Detail("attempt"), rig.Detail(model.ErrorMessage))
	s.do("interrupt")
	s.await(rig.State(agent.Idle))
}

func TestOpenCodeGoesOnByItself(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseOpenCode(rig.Home + "/.local/share")
		w.Setenv("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "true")
		w.Setenv("OPENCODE_DB", "moved.db")
		w.Setenv("OPENCODE_PERMISSION", `{"webfetch": "ask"}`)
		s, pane, dir := startOpenCode(w, "opencode")

		s.hold("Held reply")
		s.do("send", "do:ask")
		s.Release("Held reply")
		s.await(rig.Need(agent.NeedQuestion))
		s.answer(model.Question, "2")
		s.await(rig.State(agent.Done))
		s.outlastASubagent()
		s.interruptARetry()
		s.wantSaid("Held reply", "do:ask", model.Question+" Blue", "do:err")

		pane.Type("\x18u") // undo
		w.Eventually("the last message to be undone", func() bool { return !strings.Contains(s.said(), "do:err") })

		// An editor carries on with the same conversation.
		from := len(s.list.History())
		editor := startEditor(w, dir, s.await().SessionID)
		editor.prompt("do:bash touch a.made")
		app := s.list.Await(rig.Place(agent.PlaceApp), rig.Need(agent.NeedApproval), rig.Detail("touch a.made"))
		editor.approve()
		s.list.Await(rig.ID(app.ID), rig.State(agent.Done))
		editor.next(editor.replies)
		page := httptest.NewServer(http.NotFoundHandler())
		defer page.Close()
		editor.prompt(`do:tool webfetch {"url":"` + page.URL + `","format":"text","timeout":1}`)
		s.list.Await(rig.ID(app.ID), rig.Need(agent.NeedApproval), rig.Detail(page.URL))
		editor.approve()
		s.list.Await(rig.ID(app.ID), rig.State(agent.Done))
		w.Signal(app.PID, syscall.SIGKILL)
		s.list.AwaitNone(rig.ID(app.ID), rig.State(agent.Done))
		s.await(rig.State(agent.Idle))
		for _, state := range []agent.State{agent.Waiting, agent.Done} {
			if s.list.EverSince(from, rig.ID(s.id), rig.State(state)) {
				t.Errorf("the terminal that did nothing was %s", state)
			}
		}
	})
}
