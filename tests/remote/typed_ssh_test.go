//go:build linux

package remote

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAnAgentBehindSSHInAPaneIsOneRow(t *testing.T) {
	rig.RunPair(t, farMachine, func(w *rig.World) {
		reachFar(w)
		w.Daemon()
		list := w.Watch("--all")
		pane := w.Tmux().NewSession("far")
		pane.Type("ssh -t nickname tmux -u attach -t api" + rig.Enter)
		w.AwaitScreen(pane, rig.InputBox)
		const message = "do:bash touch far.txt"
		pane.Type(message)
		w.AwaitScreen(pane, message)
		pane.Type(rig.Enter)
		row := list.Await(rig.Harness("claude"), rig.Place("tmux"), rig.Need(agent.NeedApproval), rig.Detail("touch far.txt"))
		expect(w, 3, "behind ssh", "stop", string(row.ID))

		t.Log("the machine's own perch knows more, under whichever name")
		w.WriteFile(settings, "[[remote]]\nname = 'box'\nssh = 'box'\n")
		list.AwaitNone(rig.ID(row.ID))
		if far := list.Await(rig.Need(agent.NeedApproval)); far.Machine != "box" || len(list.Now().Agents) != 1 {
			t.Errorf("listed %+v", list.Now())
		}
	})
}
