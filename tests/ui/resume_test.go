package ui

import (
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/tests/rig"
)

func TestAnOwnedAgentOutlivesARebootUntilItIsForgotten(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir, config := w.Project("api"), rig.Home+"/work-account"
		w.ClaudeCommand(rig.Launch{Dir: dir, Config: config})
		id := agent.ID(exits(w, 0, "", "new", "--in", "tmux", "--name", "api", "--env", "CLAUDE_CONFIG_DIR="+config,
			"--env", "PLAIN=1", "--env", "TOKEN=s3cret", dir, "remember the heron"))
		list := w.Watch()
		before := list.Await(rig.ID(id), rig.State(agent.Done))
		exits(w, 1, "still running", "resume", "api")
		exits(w, 0, "", "mute", "api")

		// The power goes: nothing gets to say goodbye, and files of a launch and of writes stay.
		server, err := strconv.Atoi(w.Tmux().Run("display", "-p", "#{pid}"))
		w.Check(err)
		list.Stop(syscall.SIGKILL)
		w.Signal(before.PID, syscall.SIGKILL)
		w.Signal(server, syscall.SIGKILL)
		w.Eventually("the end of the agent", func() bool { return !rig.Alive(before.PID) && !rig.Alive(server) })
		// A world cannot start anew, so its past is moved to before its start.
		w.Check(state.Store{Dir: stateDir}.Update(func(m *state.State) {
			record := m.Owned[id]
			record.Run.Began = record.Run.Began.Add(-time.Hour)
			m.Own(id, record)
		}))
		w.Check(os.Mkdir("/tmp/perch-new-424242", 0o700))
		w.Check(os.Chtimes("/tmp/perch-new-424242", time.Time{}, time.Now().Add(-time.Hour)))

		w.Daemon()
		list = w.Watch()
		list.Await(rig.ID(id), rig.State(agent.Stopped))
		w.Eventually("the sweep", func() bool { return len(traces("perch-new-424242")) == 0 })

		w.Check(os.Rename(dir, dir+".away"))
		exits(w, 1, "does not exist", "resume", "api")
		w.Check(os.Rename(dir+".away", dir))

		exits(w, 3, "it ran with TOKEN,", "resume", "api")
		if kept := traces("s3cret"); len(kept) > 0 {
			t.Errorf("a value is kept in %v", kept)
		}

		// Of two resumes at once, one starts it.
		resume := rig.PerchCommand("resume", "--env", "TOKEN=again", "api")
		first, second := w.Start(resume), w.Start(resume)
		if a, b := first.Wait(), second.Wait(); a.Code+b.Code != 1 {
			t.Fatalf("two resumes at once: %s, and %s", a, b)
		}
		after := list.Await(rig.ID(id), rig.State(agent.Idle), rig.Place("tmux"))
		if after.SessionID != before.SessionID || after.Cwd != dir || after.Name != "api" || !after.Owned || !after.Muted || len(list.Now().Agents) != 1 {
			t.Errorf("it was %+v, and the list is now %+v", before, list.Now().Agents)
		}
		if env, err := (proc.System{}).Env(after.PID, "PLAIN", "TOKEN"); env["PLAIN"] != "1" || env["TOKEN"] != "again" {
			t.Errorf("it was resumed with %q, %v", env, err)
		}
		awaitPeek(w, id, "remember the heron")

		exits(w, 0, "Stopped", "stop", "api")
		list.Await(rig.ID(id), rig.State(agent.Stopped))
		w.WriteFile(stateDir+"/doors/starting-"+string(id), "")
		exits(w, 0, "", "forget", "api")
		list.AwaitNone(rig.ID(id))
		w.Eventually("no trace of it", func() bool { return len(traces(string(id)))+len(traces(before.SessionID)) == 0 })
	})
}
