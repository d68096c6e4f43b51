package chatagents

import (
	"path/filepath"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestCopilotGoesOnByItselfBesideASecondTerminal(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		command := w.UseAgent("copilot")
		list := w.Watch()
		a := w.StartAgent(w.Tmux().NewSession("api"), rig.Cmd{Argv: []string{"copilot", "--allow-tool", "shell", "--max-ai-credits", "30"}, Dir: command.Dir})
		a.List = list
		pendingOn := func(on agent.PendingOn) rig.Match {
			return rig.Match{Words: "pending on " + string(on), Holds: func(row agent.Agent) bool { return row.Pending.On == on }}
		}

		after := func(before agent.Agent) rig.Match {
			return rig.Match{Words: "a later turn", Holds: func(row agent.Agent) bool { return row.Since.After(before.Since) }}
		}

		untrusted := w.OnPty(rig.Cmd{Argv: command.Argv, Dir: w.Project("web")})
		a.Perch("send", `do:tool task {"agent_type":"general-purpose","name":"kid","description":"Look around","prompt":"do:slow do:say Found","mode":"background"}`)
		a.Await(pendingOn(agent.OnTask), rig.Detail("Look around"))
		w.Eventually("the subagent's request", func() bool { return w.Model.Heard("Found") == 2 })
		if list.Ever(rig.State(agent.Done)) {
			t.Error("it was done while its subagent worked")
		}
		w.Release("Found")
		first := a.Await(rig.State(agent.Done), rig.Detail(model.AfterTool))

		list.Await(rig.PID(untrusted.PID), rig.State(agent.Unknown), rig.Detail("start-up dialog"))
		untrusted.Close()
		second := w.OnPty(rig.Cmd{Argv: []string{"copilot", "--resume", first.SessionID}, Dir: command.Dir})
		list.Await(rig.PID(second.PID), rig.Match{Words: "the same session", Holds: func(row agent.Agent) bool { return row.SessionID == first.SessionID }})

		w.WriteFile(filepath.Join(a.Dir, "build.sh"), "until [ -e built ]; do sleep 0.1; done")
		a.Perch("send", `do:tool bash {"command":"sh build.sh","description":"Build","mode":"async"}`)
		a.Await(pendingOn(agent.OnTask), rig.Detail("sh build.sh"))
		w.WriteFile(filepath.Join(a.Dir, "built"), "")
		built := a.Await(rig.State(agent.Done))

		w.WriteFile(filepath.Join(a.Dir, "serve"), "until [ -e stopped ]; do sleep 0.1; done")
		a.Perch("send", `do:tool bash {"command":"sh serve","description":"Serve","mode":"async"}`)
		serving := a.Await(rig.State(agent.Done), after(built))
		w.AwaitScreen(a, "Waiting for background")
		w.Refuses("in the background", "send", a.ID, "do:say Too early")
		w.WriteFile(filepath.Join(a.Dir, "stopped"), "")
		a.Await(rig.State(agent.Done), after(serving))

		a.Perch("send", "do:say "+model.Costly)
		a.Await(rig.State(agent.Done), rig.Detail(model.Costly))
		a.Perch("send", "do:say Within its means")
		a.Await(rig.Need(agent.NeedDialog), rig.Detail("limit of AI credits"))
		w.AwaitScreen(a, "4. Remove session limit")
		a.Type("4")
		a.Await(rig.State(agent.Done), rig.Detail("Within its means"))

		a.Perch("send", "do:err 429")
		a.Await(pendingOn(agent.OnRetry), rig.Detail("attempt"))
		if list.Ever(rig.PID(second.PID), rig.State(agent.Working)) || list.Ever(rig.PID(second.PID), rig.State(agent.Done)) {
			t.Error("the terminal that ran nothing changed")
		}
	})
}
