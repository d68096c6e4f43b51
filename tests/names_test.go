package tests

import (
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestNamesThatPeopleKnow(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// What finished before perch first ran counts as seen.
		w.Ls()
		first := w.Claude("api")
		first.Say("do:say Hello")
		row := w.AwaitRow(rig.PID(first.PID), rig.State(agent.Done))
		first.Pane.Tmux.Run("rename-window", "-t", first.Pane.ID, "my window")

		// The folder is enough to type. The task follows a request, and not a bare reply.
		exits(w, 0, []string{"send", "api", "Mend the flaky login do:say Mended"}, row.Name)
		w.AwaitRow(rig.ID(row.ID), rig.State(agent.Done), rig.Detail("Mended"))
		exits(w, 0, words("send api yes"))
		w.Eventually("the reply to be read", func() bool { return strings.Contains(w.MustPerch("read", "api"), "  yes\nassistant:") })
		exits(w, 0, words("ls --all"), "Mend the flaky login", "main", "my window")
		exits(w, 0, []string{"read", "login flaky"}, "Mended")
		exits(w, 1, []string{"stop", "login flaky"}, "only words of the task")

		// A namesake's name is the same with and without a running perch.
		twin := w.StandInWith(row.Name, rig.Launch{Dir: row.Cwd})
		twin.Ask("make")
		other := w.AwaitRow(rig.PID(twin.PID), rig.State(agent.Waiting))
		if other.Name != row.Name+"-"+string(other.ID[:4]) {
			t.Errorf("beside %s, its namesake is called %s", row.Name, other.Name)
		}
		exits(w, 1, words("stop api"), "matches 2 agents", other.Name)
		exits(w, 0, []string{"rename", row.Name, "login"}, "is now login")
		exits(w, 2, []string{"rename", "login", "two words"}, "not a name")
		w.Daemon()
		exits(w, 1, []string{"rename", other.Name, "Login"}, "is taken")
		exits(w, 1, []string{"rename", other.Name, row.Name}, "is taken")
		exits(w, 0, []string{"read", row.Name}, "Mended")
		w.WantIn(w.Must("perch", "__complete", "send", ""), other.Name+"\t")

		session := first.Entry().SessionID
		w.Signal(first.PID, syscall.SIGTERM)
		w.Eventually("its end", func() bool { return len(rig.Rows(w.Ls("--all"), rig.PID(first.PID))) == 0 })
		resumed := w.ClaudeIn(w.Tmux().NewSession("third"), rig.Launch{Dir: row.Cwd, Args: []string{"--resume", session}})
		w.AwaitRow(rig.PID(resumed.PID), rig.Match{Words: "the name login", Holds: func(a agent.Agent) bool { return a.Name == "login" }})
		if now := w.AwaitRow(rig.ID(other.ID)); now.Name != other.Name {
			t.Errorf("%s became %s", other.Name, now.Name)
		}
	})
}
