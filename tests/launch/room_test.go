package launch

import (
	"strings"
	"testing"

	"perch/tests/rig"
)

func TestALayoutThatDoesNotFitNamesItsRatio(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		twelveRows := "split = 'rows'\n" + strings.Repeat("[[pane]]\n", 12)
		w.WriteFile(rig.Home+"/equal.toml", twelveRows)
		w.Must("perch", "layout", "equal.toml")
		w.WriteFile(rig.Home+"/tight.toml", "ratio = 0.6\n"+twelveRows)
		w.Fails(rig.PerchCommand("layout", "tight.toml"), 1, "tight.toml: 12 rows do not fit in the window with ratio = 0.6")
		if got := w.Tmux().Run("list-windows", "-a", "-F", "#{window_name} #{window_panes}"); got != "equal 12" {
			t.Errorf("the windows are\n%s", got)
		}
	})
}
