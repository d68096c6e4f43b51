package doors_test

import (
	"strings"
	"testing"

	"perch/tests/rig"
)

func TestBackReturnsToWhereARunOfNextBegan(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d, tmux := w.DesktopWithoutPanel(), w.Tmux()
		w.Daemon()
		list := w.Watch()
		if result := w.Perch("back"); result.Code != 1 || !strings.Contains(result.Stderr, "no jump") {
			t.Errorf("%v", result)
		}
		pane := askIn(w, tmux.NewSession("api"), "api")
		waiting(list, "api")
		plain := d.Xterm(asker(w, "web"))
		waiting(list, "web")
		notes := tmux.NewSession("notes")
		terminal := d.Xterm(tmux.Command("attach", "-t", "notes"))
		awaitClients(w, tmux, notes)

		exactly(w, rig.PerchCommand("next"))
		awaitClients(w, tmux, pane)
		exactly(w, rig.PerchCommand("next"))
		awaitActive(w, d, plain)

		exactly(w, rig.PerchCommand("back"))
		awaitActive(w, d, terminal)
		awaitClients(w, tmux, notes)
	})
}
