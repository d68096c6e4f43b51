package doors_test

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAnAgentInAnEditorAlertsAndAClickRaisesTheWindowOfItsFolder(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		d.Tray()
		list := w.Watch()
		api := w.StandInWith("api", rig.Launch{Dir: w.Project("api")})
		api.InEditor()
		api.Ask("make")
		row := list.Await(rig.PID(api.PID), rig.Place(agent.PlaceApp), rig.Need(agent.NeedApproval))
		w.Fails(open(row), 1, "has no window")

		d.EditorWindow("main.go - web - Editor")
		own := d.EditorWindow("main.go - api (Workspace) - Editor")
		d.EditorWindow("api.md - docs - Editor")
		d.AwaitNotification("Needs approval", "make")
		d.ClickNotification()
		awaitActive(w, d, own)
	})
}
