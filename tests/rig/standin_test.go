package rig_test

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAStandInShowsEachState(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		list := w.Watch()
		loose := w.StandIn("api")
		paned := w.StandInIn(w.Tmux().NewSession("web"), "web", rig.Launch{Dir: "/tmp", Config: rig.Home + "/.claude-work"})
		list.Await(rig.PID(paned.PID), rig.Place("tmux"))
		for _, s := range []*rig.StandIn{loose, paned} {
			row := rig.PID(s.PID)
			list.Await(row, rig.State(agent.Idle))
			s.Work()
			list.Await(row, rig.State(agent.Working))
			s.Ask("make test")
			list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("make test"))
			s.Finish("All green.")
			list.Await(row, rig.State(agent.Done), rig.Detail("All green."))
			s.Idle()
			list.Await(row, rig.State(agent.Idle))
			s.End()
			list.AwaitNone(row)
		}
	})
}
