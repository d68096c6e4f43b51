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
		d := w.GNOMEOnX11()
		w.Serve(rig.PerchCommand())
		list := w.Watch()
		api := w.Claude("api")
		w.Must("xdotool", "key", "Escape") // leaves the overview
		d.AwaitNotification("No tray")
		w.Eventually("a click to close that banner", func() bool {
			w.Must("xdotool", "mousemove", "640", "400", "mousemove", "640", "70", "click", "1", "mousemove", "640", "400")
			return len(d.Showing()) == 0
		})
		api.Say("do:bash touch hovered.txt")
		var banner rig.Notification
		w.Eventually("a banner that offers to allow it", func() bool {
			banner = d.AwaitNotification("hovered.txt")
			return slices.Contains(banner.Actions, "Allow once")
		})

		// The banner slides in, and takes the keyboard once the pointer has entered it and it has unfolded.
		w.Eventually("a space to press a button", func() bool {
			w.Must("xdotool", "mousemove", "640", "400", "mousemove", "640", "70", "sleep", "0.5")
			d.Screenshot("hover.png")
			w.Must("xdotool", "type", "ls -l")
			return len(d.Pressed()) > 0
		})
		// The shell and its notification service each send the signal.
		if pressed := slices.Compact(d.Pressed()); !slices.Equal(pressed, []string{"later"}) {
			t.Fatalf("the keys pressed %q", pressed)
		}
		list.Await(rig.PID(api.PID), rig.Need(agent.NeedApproval))
	})
}
