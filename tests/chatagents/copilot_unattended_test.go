package chatagents

import (
	"os"
	"path/filepath"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestCopilotWithAHookAutopilotAndATimer(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const shiftTab = "\x1b[Z"
		command := w.UseAgent("copilot")
		// The second hook lets the first turn end, and holds the next between two steps of autopilot.
		w.WriteFile(rig.Home+"/.copilot/hooks/mine.json", `{"version": 1, "hooks": {
			"permissionRequest": [{"type": "command", "bash": "echo '{\"behavior\": \"allow\"}'"}],
			"agentStop": [{"type": "command", "bash": "while [ -e ~/ended ] && [ ! -e ~/released ]; do sleep 0.1; done; touch ~/ended"}]
		}}`)
		list := w.Watch()
		// Copilot CLI 1.0.102 has /after only as an experiment.
		a := w.StartAgent(w.Tmux().NewSession("api"), rig.Cmd{Argv: []string{"copilot", "--experimental"}, Dir: command.Dir})
		a.List = list
		pendingOnATask := rig.Match{Words: "pending on a task", Holds: func(row agent.Agent) bool { return row.Pending.On == agent.OnTask }}

		a.Perch("send", "do:bash touch allowed.txt")
		a.Await(rig.State(agent.Done), rig.Detail(model.AfterTool))
		_, err := os.Stat(filepath.Join(a.Dir, "allowed.txt"))
		w.Check(err)
		if list.Ever(rig.State(agent.Waiting)) {
			t.Error("it waited for what the hook allowed")
		}

		// With everything allowed, autopilot starts with no dialog.
		w.AwaitScreen(a, "? help")
		a.Perch("send", "--raw", "/allow-all on")
		w.AwaitScreen(a, "· Allow All ·")
		a.Type(shiftTab)
		w.AwaitScreen(a, "· Plan ·")
		a.Type(shiftTab)
		w.AwaitScreen(a, "· Autopilot ·")
		a.Perch("send", "do:say Piloting")
		a.Await(rig.State(agent.Working), pendingOnATask, rig.Detail("Autopilot"))
		w.WriteFile(rig.Home+"/released", "")
		w.AwaitScreen(a, "Autopilot stopped")
		a.Await(rig.State(agent.Done), rig.Detail(model.Greeting))
		if list.Ever(rig.State(agent.Done), rig.Detail("Piloting")) {
			t.Error("it was done between two steps of autopilot")
		}

		a.Perch("send", "--raw", "/after 30m do:say Later")
		a.Await(rig.State(agent.Working), pendingOnATask, rig.Detail("Scheduled: do:say Later"))
	})
}
