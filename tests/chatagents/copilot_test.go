package chatagents

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestCopilot(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseCopilot(rig.Home + "/moved")
		w.Daemon()
		list, dir, pane := w.Watch(), w.Project("api"), w.Tmux().NewSession("api")
		pane.Type("cd " + dir + "; copilot" + rig.Enter)
		first := list.Await(rig.Harness("copilot"), rig.Need(agent.NeedDialog), rig.Place("tmux"))
		s := session{w, list, first.ID}
		s.refuses("waiting at a prompt", "send", "hello")
		// A highlight that moves shows that the dialog takes keys.
		w.AwaitScreen(pane, "❯ 1. Yes")
		pane.Type(rig.Down)
		w.AwaitScreen(pane, "❯ 2.")
		pane.Type("1")
		s.await(rig.State(agent.Idle))
		s.refuses("its help", "send", "Help")
		s.refuses("no turn to interrupt", "interrupt")
		s.walk(dir)

		s.do("send", `do:tool ask_user {"message":"Pick","requestedSchema":{"properties":{"sizes":{"type":"array","items":{"type":"string","enum":["S","M","L"]}},"name":{"type":"string"}}}}`)
		s.await(rig.Need(agent.NeedQuestion))
		s.answer("sizes:", "1,3")
		s.await(rig.Need(agent.NeedQuestion), rig.Detail("name: Pick"))
		s.answer("[name]", "1", "--text", "Ada")
		w.AwaitScreen(pane, "sizes: S, L")
		s.await(rig.State(agent.Done))

		// The row is the session on screen.
		s.do("send", "--raw", "/new")
		s.await(rig.State(agent.Idle), rig.Match{Words: "another session", Holds: func(a agent.Agent) bool { return a.SessionID != first.SessionID }})
		s.killAtAPrompt()
	})
}

func TestCopilotLaunchedBesideAOneShotRun(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseCopilot(rig.Home + "/.copilot")
		w.Daemon()
		list, dir := w.Watch("--all"), w.Project("api")
		s := session{w, list, agent.ID(w.Must("perch", "new", "--agent", "copilot", "--name", "mine", "--confirm", dir, "do:say Launched"))}
		if a := s.await(rig.State(agent.Done), rig.Detail("Launched")); a.Name != "mine" || a.Cwd != dir || !a.Owned {
			t.Errorf("got %+v", a)
		}
		w.HeardOnceInPrivate("do:say Launched")

		run := w.Start(rig.Cmd{Argv: []string{"copilot", "-p", "do:slow"}, Dir: dir})
		list.Await(rig.PID(run.PID), rig.Place(agent.PlaceHeadless), rig.State(agent.Working))
		s.await(rig.State(agent.Done))
		s.do("stop")
		s.await(rig.State(agent.Stopped))
	})
}
