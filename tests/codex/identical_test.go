//go:build linux

package codex_test

import (
	"os"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAYesForOneOfTwoIdenticalCommandsIsNotForTheOther(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		w.Daemon()
		s := start(w, w.Watch(), "twice", dir)
		s.await(rig.State(agent.Idle))

		// The first runs on while the second asks, so no record tells that it was allowed.
		const command = "echo >> ran; until [ -e go ]; do sleep 0.1; done"
		s.send("do:two " + command + " ||| " + command)
		first := s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: "+command))
		fingerprint := s.prompt().Fingerprint
		w.MustPerch("answer", s.id, "1", "--fingerprint", fingerprint)
		s.await(rig.Need(agent.NeedApproval), rig.Match{Words: "another wait", Holds: func(a agent.Agent) bool { return a.WaitID != first.WaitID }})
		w.Refuses("changed", "answer", s.id, "1", "--fingerprint", fingerprint)

		s.answer("$ "+command, "1")
		w.WriteFile(dir+"/go", "")
		s.await(rig.State(agent.Done))
		if ran, _ := os.ReadFile(dir + "/ran"); len(ran) != 2 {
			w.T.Fatalf("the command ran %d times", len(ran))
		}
	})
}
