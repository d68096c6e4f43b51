//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"time"

	"perch/tests/rig"
)

// remotes has twenty links to this same machine, each through a real `perch watch`, with ten stand-ins to show.
func remotes(w *rig.World) {
	const machines, agents = 20, 10
	var settings strings.Builder
	for i := range machines {
		fmt.Fprintf(&settings, "[[remote]]\nname = 'box-%d'\ncommand = ['env']\n", i)
	}
	w.WriteFile(rig.Home+"/.config/perch/config.toml", settings.String())
	for i := range agents {
		if s := w.StandIn(fmt.Sprint("agent-", i)); i < 3 {
			s.Work()
		}
	}
	cost := meter{w, startTray(w, w.Desktop()).PID}
	w.Eventually("every row", func() bool { return len(w.Ls().Agents) == (machines+1)*agents })
	time.Sleep(pollTime)
	before := cost.usage()
	time.Sleep(idleTime)
	row("20 remotes of ten agents: share of a core; memory", fmt.Sprintf("%.2f%%; %s", cost.share(before), cost.memory()), "", "0.2%")
}
