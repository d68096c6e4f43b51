package launch

import (
	"strings"
	"testing"

	"perch/tests/rig"
)

// onlyOneOf runs a command twice at once. One run has to succeed, and the other be refused in these words.
func onlyOneOf(w *rig.World, c rig.Cmd, words string) {
	w.T.Helper()
	first, second := w.Start(c), w.Start(c)
	won, lost := first.Wait(), second.Wait()
	if won.Code != 0 {
		won, lost = lost, won
	}
	if won.Code != 0 || lost.Code != 1 || !strings.Contains(lost.Stderr, words) {
		w.T.Errorf("%s gave %s and %s", c, won, lost)
	}
}

func TestOfTwoLaunchesAtOnceWithOneNameOneIsRefused(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		onlyOneOf(w, perchNew("--name", "twin", trusted(w, "api")), "the name twin is taken")
		w.WriteFile(rig.Home+"/dev.toml", "[[pane]]")
		onlyOneOf(w, rig.PerchCommand("layout", "dev.toml"), "is open already")
		if got := w.Tmux().Run("list-panes", "-a", "-F", "#{window_name}"); got != "twin\ndev" {
			t.Errorf("the panes are in\n%s", got)
		}
	})
}
