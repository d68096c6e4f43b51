package launch

import (
	"testing"

	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/tests/rig"
)

func TestALaunchedJobThatFailsCallsForThePerson(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir, config := w.Project("api"), rig.Home+"/other-account"
		account := w.ClaudeCommand(rig.Launch{Dir: dir, Config: config})
		w.Daemon()
		list := w.Watch()

		c := perchNew("--in", "background", "--name", "nightly", dir, "/init do:err")
		c.Env = account.Env
		id := launched(w, c)
		if row := listed(w, id); !row.Owned || row.Place.Kind != agent.PlaceBackground {
			t.Errorf("at once, the row is %+v", row)
		}
		row := list.Await(rig.ID(id), rig.State(agent.Failed), rig.Group(agent.GroupNeedsYou))

		account.Argv = []string{"claude", "rm", row.Place.Target}
		w.Exec(account)
		if ended := list.Await(rig.ID(id), rig.State(agent.Stopped)); ended.Name != "nightly" || ended.SessionID != row.SessionID {
			t.Errorf("with its job removed, the row is %+v", ended)
		}
		w.Must("perch", "forget", "nightly")
		list.AwaitNone(rig.ID(id))
	})
}

func TestALaunchInTuiosTakesNoFocus(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := trusted(w, "api")
		w.Check(tuiostest.Install(rig.Bin, tuiostest.Older))
		start := rig.Command("tuios", "new", "work", "--detach")
		start.Env = []string{"FROM_SERVER=1"}
		w.Exec(start)
		list := w.Watch()

		id := launched(w, perchNew("--in", "tuios", "--env", "EXTRA=1", dir, "do:say Hello from tuios"))
		row := list.Await(rig.ID(id), rig.Place("tuios"), rig.Detail("Hello from tuios"))
		env := environOf(w, row.PID)
		if env["FROM_SERVER"] != "" || env["EXTRA"] != "1" || row.Place.Target != "work:"+env["TUIOS_WINDOW_ID"] || row.Cwd != dir {
			t.Errorf("the row is %+v, with %q", row, env)
		}
		var windows struct {
			Focused string `json:"focused_window_id"`
		}
		w.Check(tuiostest.Call("list-windows", tuiostest.Params{"session": "work"}, &windows))
		if windows.Focused == env["TUIOS_WINDOW_ID"] {
			t.Error("its window took the focus")
		}
	})
}

func TestALaunchGoesToTheServerThatTmuxWouldReach(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// The servers are newer than the tmux on PATH, which cannot talk to them.
		usual, other := w.TmuxProgram(w.Tool("tmux")), w.TmuxProgram(w.Tool("tmux"), "-L", "other")
		usual.NewSession("work")
		inside := other.NewSession("work")
		w.WriteFile(rig.Home+"/bin/claude", "#!/bin/sh\nexec sleep 600\n")
		path := "PATH=" + rig.Home + "/bin:/usr/bin"

		launched(w, perchNew("--name", "outside", "--env", path, rig.Home))
		c := perchNew("--name", "inside", "--env", path, rig.Home)
		c.Env = []string{"TMUX=" + inside.Format("#{socket_path},#{pid},0")}
		launched(w, c)
		for want, server := range map[string]*rig.Tmux{"outside": usual, "inside": other} {
			if got := server.Run("list-windows", "-t", "=perch", "-F", "#{window_name}"); got != want {
				t.Errorf("want the window %s, got %q", want, got)
			}
		}
	})
}
