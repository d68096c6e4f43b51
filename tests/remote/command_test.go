//go:build linux

package remote

import (
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestARemoteByCommandWithNoPerchRunning(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// The remote is this very machine, so it names itself. Its PATH is bare.
		w.WriteFile(rig.Bin+"/enter", "#!/bin/sh\necho \"$*\" >>/tmp/entered\nexec env PATH=/usr/bin:/bin \"$@\"\n")
		w.WriteFile(settings, "[[remote]]\nname = 'self'\ncommand = ['enter']\n[[remote]]\nname = 'empty'\ncommand = ['env', 'HOME=/tmp', 'PATH=/usr/bin:/bin']\n")
		w.OnPty(rig.Command("sh", "-c", "perch report waiting 'May I?'; echo reported; read line"))
		quiet, beating := w.Watch("--local"), w.Start(rig.PerchCommand("watch", "--json", "--local", "--heartbeat"))
		w.Eventually("the report", func() bool { return len(w.Ls("--local").Agents) == 1 })
		if _, err := os.Stat("/tmp/entered"); err == nil {
			t.Fatal("--local or report connected to a remote")
		}

		var both agent.Snapshot
		w.Eventually("both rows", func() bool { both = w.Ls(); return len(both.Agents) == 2 })
		here, there := both.Agents[0], both.Agents[1]
		if there.ID != here.ID+"@self" || there.Detail != "May I?" || there.PID != 0 || here.PID == 0 || here.Machine != "" {
			t.Errorf("listed %+v", both.Agents)
		}

		w.Daemon()
		list := w.Watch()
		list.Await(rig.ID(there.ID))
		awaitProblem(w, list, "empty", "install it on that machine")
		entered := w.Must("cat", "/tmp/entered")
		expect(w, 0, "MACHINE", "ls")
		if here := w.Ls("--local"); len(here.Agents) != 1 || len(here.Problems) > 0 || w.Must("cat", "/tmp/entered") != entered {
			t.Errorf("--local lists %+v, or a command made a link beside the daemon's", here)
		}
		expect(w, 1, "matches 2 agents", "mute", here.Name)
		expect(w, 0, "is now far", "rename", string(there.ID), "far")
		list.Await(rig.ID(there.ID), rig.Match{Words: "the name far", Holds: func(a agent.Agent) bool { return a.Name == "far" }})
		expect(w, 1, "`perch open "+string(there.ID)+"`", "peek", string(there.ID))
		expect(w, 1, "no multiplexer on self", "open", string(there.ID))
		expect(w, 3, "on self", "adopt", "--yes", string(there.ID))
		if report := expect(w, 0, "linked by its command, with 1 agent", "doctor"); !strings.Contains(report, "no link by its command") {
			t.Errorf("doctor says\n%s", report)
		}

		w.Eventually("a heartbeat", func() bool { return strings.Contains(beating.Stdout(), "\n\n") })
		if strings.Contains(quiet.Stdout(), "\n\n") {
			t.Error("an ordinary reader got a heartbeat")
		}
		beating.Stop(os.Interrupt)

		w.WriteFile(settings, "")
		list.AwaitNone(rig.ID(there.ID))
		w.Eventually("the link to end", func() bool { return w.Exec(rig.Command("pgrep", "-f", "heartbeat")).Code == 1 })
	})
}
