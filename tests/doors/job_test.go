package doors_test

import (
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAJobOpensOnceAndOutlivesItsWindow(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		w.Daemon()
		list := w.Watch()
		job := w.ClaudeJob(rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/.claude-work"}, "do:bash touch api.txt")
		row := list.Await(rig.Job(job), rig.State(agent.Waiting))
		click := open(row)
		click.Bare = true
		click.Env = []string{"TERMINAL=xterm"}

		succeeds(w, click)
		w.Eventually("a terminal on the job", func() bool {
			return len(d.Windows()) == 1 && w.Exec(rig.Command("pgrep", "-f", "claude attach "+job)).Code == 0
		})
		viewer := d.Windows()[0]
		d.Xterm(rig.Shell())
		exactly(w, click)
		awaitActive(w, d, viewer)
		if windows := d.Windows(); len(windows) != 2 {
			t.Errorf("windows: %+v", windows)
		}

		w.Must("xdotool", "key", "alt+F4")
		w.Eventually("the window to close", func() bool { return len(d.Windows()) == 1 })
		again := w.OnPty(rig.PerchCommand("attach", string(row.ID)))
		w.AwaitScreen(again, "touch api.txt")
		if !rig.Alive(row.PID) {
			t.Error("the job's process has ended")
		}
	})
}
