// Package doors_test holds the stories of getting to an agent, and of being there already.
package doors_test

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/tests/rig"
)

// asker is Claude Code in a project, asking at once to run a command.
func asker(w *rig.World, project string) rig.Cmd {
	return w.ClaudeCommand(rig.Launch{Dir: w.Project(project)}, "do:bash touch "+project+".txt")
}

// inside puts a terminal's or a wrapper's command line before c.
func inside(c rig.Cmd, outer ...string) rig.Cmd {
	c.Argv = slices.Concat(outer, c.Argv)
	return c
}

// waiting waits for the asker of a project.
func waiting(list *rig.Watcher, project string) agent.Agent {
	return list.Await(rig.Need(agent.NeedApproval), rig.Detail(project+".txt"))
}

// exactly runs a perch command that has to succeed with nothing to remark.
func exactly(w *rig.World, c rig.Cmd) {
	w.T.Helper()
	if result := w.Exec(c); result.Code != 0 || result.Stderr != "" {
		w.T.Fatalf("%v: %v", c, result)
	}
}

// succeeds is for a command that opens a terminal, which remarks on one that is slow to start.
func succeeds(w *rig.World, c rig.Cmd) {
	w.T.Helper()
	if result := w.Exec(c); result.Code != 0 {
		w.T.Fatalf("%v: %v", c, result)
	}
}

func open(a agent.Agent) rig.Cmd { return rig.PerchCommand("open", string(a.ID)) }

// withNoDesktop strips a command of every variable that leads to one.
func withNoDesktop(c rig.Cmd) rig.Cmd {
	return inside(c, "env", "-i", "HOME="+rig.Home, "PATH=/usr/bin:/bin")
}

type screen interface{ ActiveWindow() rig.Window }

func awaitActive(w *rig.World, s screen, want rig.Window) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("%+v to have the focus", want), func() bool { return s.ActiveWindow().ID == want.ID })
}

func awaitClients(w *rig.World, tmux *rig.Tmux, panes ...*rig.Pane) {
	w.T.Helper()
	var want []string
	for _, pane := range panes {
		want = append(want, pane.ID)
	}
	slices.Sort(want)
	w.Eventually(fmt.Sprint("tmux clients on ", want), func() bool {
		var on []string
		for _, pane := range tmux.Clients() {
			on = append(on, pane)
		}
		slices.Sort(on)
		return slices.Equal(on, want)
	})
}

// askIn starts an asker in a pane.
func askIn(w *rig.World, pane *rig.Pane, project string) *rig.Pane {
	pane.Type(asker(w, project).ShellLine() + rig.Enter)
	return pane
}

func environ(w *rig.World, pid int, name string) string {
	w.T.Helper()
	block, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	w.Check(err)
	for entry := range strings.SplitSeq(string(block), "\x00") {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
