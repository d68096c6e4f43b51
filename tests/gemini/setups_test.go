//go:build linux

package gemini_test

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestGeminiAtAPasswordARetryAndARewind(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		command := w.UseAgent("gemini")
		command.Argv = append(command.Argv, "--yolo")
		list := w.Watch()
		a := w.StartAgent(w.Tmux().NewSession("api"), command)
		a.List = list

		a.Perch("send", "do:bash read -sp Password: word")
		a.Await(rig.Need(agent.NeedDialog), rig.Detail("waiting for input"))
		a.Type("\t")
		w.AwaitScreen(a, "to unfocus")
		a.Type(rig.Enter)
		a.Await(rig.State(agent.Done), rig.Detail(model.AfterTool))

		a.Perch("send", "do:err 429")
		if retrying := a.Await(rig.State(agent.Working), rig.Detail("Retrying")); retrying.Pending.On != agent.OnRetry {
			t.Errorf("got %+v", retrying)
		}
		a.Perch("interrupt")
		a.Await(rig.State(agent.Idle))

		a.Perch("send", "do:say Soon forgotten")
		a.Await(rig.State(agent.Done), rig.Detail("Soon forgotten"))
		a.Perch("send", "--raw", "/rewind")
		w.AwaitScreen(a, "● Stay at current position")
		a.Type(rig.Up)
		w.AwaitScreen(a, "● do:say Soon forgotten")
		a.Type(rig.Enter)
		w.AwaitScreen(a, "Rewind conversation")
		a.Type(rig.Enter)
		a.Await(rig.State(agent.Idle))
		if turns := a.Perch("read"); strings.Contains(turns, "forgotten") || !strings.Contains(turns, "Password") {
			t.Errorf("read gave:\n%s", turns)
		}
	})
}

func TestGeminiAndCopilotInAnEditor(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		list := w.Watch()
		editors := map[string]*rig.ACPClient{}
		for _, program := range []string{"gemini", "copilot"} {
			command := w.UseAgent(program)
			command.Argv = append(command.Argv, "--acp")
			editors[program] = w.StartACP(command)
			editors[program].Prompt("do:bash touch " + program + ".txt")
		}
		for program, editor := range editors {
			list.Await(rig.Harness(program), rig.Place(agent.PlaceApp), rig.Need(agent.NeedApproval), rig.Detail("touch "+program+".txt"))
			editor.Allow()
		}
		for program := range editors {
			list.Await(rig.Harness(program), rig.State(agent.Done), rig.Detail(model.AfterTool))
		}
		editors["gemini"].AwaitEnd()
		editors["gemini"].Prompt("do:err")
		list.Await(rig.Harness("gemini"), rig.State(agent.Failed), rig.Detail(model.ErrorMessage))
		if rows := list.Now().Agents; len(rows) != len(editors) {
			w.T.Errorf("got %+v", rows)
		}
	})
}
