package chatagents

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// plainFolder is no repository: OpenCode surveys one for many seconds before its first reply.
func plainFolder(w *rig.World) string {
	w.WriteFile(rig.Home+"/api/notes.txt", "")
	return rig.Home + "/api"
}

func TestOpenCode(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseOpenCode(rig.Home + "/moved")
		w.Daemon()
		list, dir, pane := w.Watch(), plainFolder(w), w.Tmux().NewSession("api")
		pane.Type("cd " + dir + "; opencode" + rig.Enter)
		first := list.Await(rig.Harness("opencode"), rig.State(agent.Idle), rig.Place("tmux"))
		w.AwaitScreen(pane, "Ask anything")
		s := session{w, list, first.ID}
		s.walk(dir)

		s.do("send", `do:tool question {"questions":[{"header":"Sizes","question":"Which sizes?","multiple":true,"options":[{"label":"S","description":"a"},{"label":"L","description":"b"}]}]}`)
		s.await(rig.Need(agent.NeedQuestion))
		s.answer("Which sizes?", "2,3", "--text", "XL")
		w.AwaitScreen(pane, "L, XL")
		s.await(rig.State(agent.Done))

		s.do("send", `do:tool task {"description":"Help","subagent_type":"general","prompt":"do:bash touch sub.txt"}`)
		s.await(rig.Need(agent.NeedApproval), rig.Detail("touch sub.txt"))
		s.answer("touch sub.txt", "3")
		s.await(rig.State(agent.Done))

		s.do("send", "do:bash mkdir always")
		s.await(rig.Need(agent.NeedApproval), rig.Detail("mkdir always"))
		s.answer("mkdir always", "2")
		s.answer("mkdir *", "1")
		s.await(rig.State(agent.Done))

		s.killAtAPrompt()
	})
}

func TestOpenCodeLaunchedBesideAOneShotRun(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseOpenCode(rig.Home + "/.local/share")
		w.Daemon()
		list, dir := w.Watch("--all"), plainFolder(w)
		s := session{w, list, agent.ID(w.Must("perch", "new", "--agent", "opencode", "--name", "mine", dir, "do:say Launched"))}
		// Its first turn is slow to reach the model, so each stage has its own wait.
		s.await(rig.Match{Words: "a session", Holds: func(a agent.Agent) bool { return a.SessionID != "" }})
		w.Eventually("the model to hear the prompt", func() bool { return w.Model.Heard("Launched") > 0 })
		launched := s.await(rig.State(agent.Done), rig.Detail("Launched"))
		run := w.Start(rig.Cmd{Argv: []string{"opencode", "run", "do:slow"}, Dir: dir, Env: []string{"PWD=" + dir}})
		oneShot := list.Await(rig.PID(run.PID), rig.Place(agent.PlaceHeadless), rig.State(agent.Working))
		if s.await(rig.State(agent.Done)); launched.SessionID == oneShot.SessionID || launched.Name != "mine" || !launched.Owned {
			t.Errorf("got %+v beside %+v", launched, oneShot)
		}
		s.do("stop")
		s.await(rig.State(agent.Stopped))
	})
}
