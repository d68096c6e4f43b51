package tests

import (
	"bytes"
	"os"
	"testing"

	"perch/tests/rig"
)

func TestAClickOpensATerminalAfterAnUpgradeHasRemovedTheTraysFolder(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d, tmux := w.DesktopWithoutPanel(), w.Tmux()
		w.Serve(rig.Command(copyOfPerch(w, rig.Home+"/0.1.0/perch", bytes.Clone)))
		w.Check(os.RemoveAll(rig.Home + "/0.1.0"))
		w.StandInIn(tmux.NewSession("work"), "api", rig.Launch{}).Ask("make")

		d.AwaitNotification("make")
		d.ClickNotification()
		w.Eventually("a terminal to attach", func() bool { return len(tmux.Clients()) == 1 })
	})
}
