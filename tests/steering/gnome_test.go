//go:build linux

package steering_test

import (
	"slices"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestKeysMeantForATerminalApproveNothingOnGNOME(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.GNOMEShell()
		awaitIdleTime(w)
		w.Serve(rig.PerchCommand())
		list := w.Watch()
		api := w.Claude("api")
		api.Say("do:bash touch hovered.txt")
		var banner rig.Notification
		w.Eventually("a banner that offers to allow it", func() bool {
			banner = d.AwaitNotification("hovered.txt")
			return slices.Contains(banner.Actions, "Allow once")
		})

		// The banner takes the keyboard once the pointer has entered it and it has unfolded.
		d.Await("rig.pointAt(rig.label('hovered.txt'))")
		d.Await("global.stage.key_focus instanceof imports.gi.St.Button")
		d.Screenshot("hover.png")
		d.Eval("['l', 's', 'space', 'minus', 'l'].forEach(rig.press)", nil)
		w.Eventually("the space to press a button", func() bool { return len(d.Pressed()) > 0 })
		if pressed := d.Pressed(); !slices.Equal(pressed, []string{"snooze"}) {
			t.Fatalf("the keys pressed %q", pressed)
		}
		list.Await(rig.PID(api.PID), rig.Need(agent.NeedApproval), rig.Match{Words: "snoozed", Holds: func(row agent.Agent) bool { return !row.SnoozedUntil.IsZero() }})
	})
}
