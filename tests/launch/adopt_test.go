package launch

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// Each command comes straight after the one before, as in a script. Gemini CLI draws its box early, and its launcher outlives it.
func TestAdoptSendStopResumeAndForgetFollowAtOnce(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		gemini := w.UseAgent("gemini")
		w.Daemon()
		a := w.StartAgent(w.Tmux().NewSession("work"), gemini)
		a.List = w.Watch("--all")
		a.Perch("send", "do:say the heron")
		a.Await(rig.State(agent.Done))
		a.Perch("adopt", "--yes")
		a.Perch("send", "do:say the egret")
		a.Await(rig.Place("host"), rig.State(agent.Done), rig.Detail("the egret"))
		a.Perch("stop")
		a.Perch("resume")
		a.Perch("stop")
		a.Perch("forget")
	})
}
