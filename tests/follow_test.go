package tests

import (
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestARowFollowsASuspensionACheckoutARenamedFolderAndAMovedPane(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		api := w.Claude("api")
		it := rig.PID(api.PID)
		shows := func(branch, cwd, session string) {
			w.T.Helper()
			list.Await(it, rig.Match{Words: "on " + branch + " in " + cwd + " and " + session, Holds: func(a agent.Agent) bool {
				return a.Branch == branch && a.Cwd == cwd && a.Place.Target == session+":"+api.Pane.ID
			}})
		}

		api.Say("do:slow")
		list.Await(it, rig.State(agent.Working))
		api.AwaitScreen("esc to interrupt")
		api.Type(rig.CtrlZ)
		list.Await(it, rig.State(agent.Working), rig.Detail("Suspended"))
		api.AwaitScreen("Stopped")
		api.Type("fg" + rig.Enter)
		list.Await(it, rig.Match{Words: "not suspended", Holds: func(a agent.Agent) bool { return !strings.Contains(a.Detail, "Suspended") }})
		w.Release("do:slow")
		cwd := list.Await(it, rig.State(agent.Done)).Cwd

		tmux := api.Pane.Tmux
		tmux.Run("join-pane", "-d", "-s", api.Pane.ID, "-t", tmux.NewSession("other").ID)
		w.Must("git", "-C", cwd, "checkout", "-q", "-b", "fix-login")
		shows("fix-login", cwd, "other")

		renamed := rig.Home + "/renamed"
		w.Check(os.Rename(cwd, renamed))
		tmux.Run("rename-session", "-t", "=other", "third")
		shows("fix-login", renamed, "third")
	})
}
