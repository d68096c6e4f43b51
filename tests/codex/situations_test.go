//go:build linux

package codex_test

import (
	"fmt"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func pendingOn(on agent.PendingOn) rig.Match {
	return rig.Match{Words: "pending on " + string(on), Holds: func(a agent.Agent) bool { return a.Pending.On == on }}
}

// command types a slash command, as a person would.
func (s *session) command(line string) {
	s.w.T.Helper()
	s.pane.Type("\x1b[200~" + line + "\x1b[201~")
	s.w.AwaitScreen(s.pane, "› "+line)
	s.pane.Type(rig.Enter)
}

// neverSince fails if the row has been in that state since the list had so many snapshots.
func (s *session) neverSince(first int, state agent.State) {
	s.w.T.Helper()
	if s.list.EverSince(first, rig.PID(s.pid), rig.State(state)) {
		s.w.T.Fatalf("it was %s on the way", state)
	}
}

func TestCodexGoesOnByItself(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		d := w.Desktop()
		d.Tray()
		s := start(w, w.Watch(), "busy", dir, "-c", "model_reasoning_effort=high")
		s.await(rig.State(agent.Idle))

		s.send(`do:tool collaboration.spawn_agent {"task_name":"kid","fork_turns":"none","message":"do:slow do:bash touch kid"}`)
		s.await(pendingOn(agent.OnTask))
		w.Release("touch kid")
		s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: touch kid"))
		s.neverSince(0, agent.Done)
		s.answer("$ touch kid", "1")
		s.await(rig.State(agent.Done))
		d.AwaitFinishes(1)

		s.command("/goal do:slow do:say A step")
		s.await(rig.State(agent.Working))
		first := len(s.list.History())
		w.Release("A step")
		w.Release("A step")
		w.Eventually("the goal's third turn", func() bool { return strings.Count(strings.Join(w.Model.Prompts(), "\n"), "A step") == 3 })
		s.command("/goal pause")
		w.AwaitScreen(s.pane, "Goal paused")
		s.neverSince(first, agent.Done)
		d.AwaitFinishes(1)
		w.Release("A step")
		s.await(rig.State(agent.Done), rig.Detail("A step"))
		d.AwaitFinishes(2)

		s.send("do:bash touch never")
		s.await(rig.Need(agent.NeedApproval))
		s.answer("$ touch never", "3", "--text", "do:say Taken back")
		s.await(rig.State(agent.Done), rig.Detail("Taken back"))
		s.rewind()
		s.await(rig.State(agent.Idle))
		read := w.MustPerch("read", s.id, "-n", "20")
		w.WantIn(read, "/goal do:slow", "Refused: Shell: touch never")
		if strings.Contains(read, "Taken back") {
			t.Fatalf("the rollback is not reflected:\n%s", read)
		}

		s.send("do:err 500")
		s.await(pendingOn(agent.OnRetry), rig.Detail("Reconnecting"))
		w.MustPerch("interrupt", s.id)
		s.await(rig.State(agent.Idle))

		s.command("/side do:bash touch aside")
		s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: touch aside"))
	})
}

// rewind takes back the last message, and empties the box that gets it.
func (s *session) rewind() {
	w := s.w
	w.Eventually("the turn to leave the screen", func() bool { return !strings.Contains(s.pane.Screen(), "esc to interrupt") })
	s.pane.Type("\x1b")
	w.AwaitScreen(s.pane, "esc again")
	s.pane.Type("\x1b")
	w.AwaitScreen(s.pane, "Browsing transcript")
	s.pane.Type(rig.Enter)
	w.AwaitScreen(s.pane, "Conversation reverted")
	s.pane.Type("\x15")
	w.AwaitScreen(s.pane, "Ask Codex")
}

// editor starts a turn as VS Code does, and answers nothing.
const editor = `coproc codex app-server
say() { echo "$1" >&"${COPROC[1]}"; }
say '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"codex_vscode","version":"1"}}}'
say '{"method":"initialized"}'
say '{"id":2,"method":"thread/start","params":{}}'
while read -r line <&"${COPROC[0]}"; do
	[[ $line =~ ^\{\"id\":2,.*\"thread\":\{\"id\":\"([^\"]*) ]] &&
		say '{"id":3,"method":"turn/start","params":{"threadId":"'${BASH_REMATCH[1]}'","input":[{"type":"text","text":"%s"}]}}'
done`

func TestCodexInAnEditor(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		list := w.Watch()
		w.Start(rig.Cmd{Argv: []string{"bash", "-c", fmt.Sprintf(editor, "do:bash touch notes")}, Dir: dir})
		list.Await(rig.Place(agent.PlaceApp), rig.Need(agent.NeedApproval), rig.Detail("touch notes"))

		w.Start(rig.Cmd{Argv: []string{"bash", "-c", fmt.Sprintf(editor, "do:slow do:say Edited")}, Dir: dir})
		row := list.Await(rig.Place(agent.PlaceApp), rig.State(agent.Working), rig.Title("do:slow do:say Edited"))
		w.Release("Edited")
		list.Await(rig.ID(row.ID), rig.State(agent.Done), rig.Detail("Edited"))
		wantAlive(w, 2)
	})
}
