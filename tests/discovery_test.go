package tests

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func inAccount(name string) rig.Match {
	return rig.Match{Words: "account " + name, Holds: func(a agent.Agent) bool { return a.Account == name }}
}

func TestASessionAtTheTrustDialogNeedsYou(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		inPane := w.ClaudeIn(w.Tmux().NewSession("new"), rig.Launch{Dir: w.Project("new"), Untrusted: true})
		// With no multiplexer, there is no screen for perch to read.
		bare := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: w.Project("other"), Untrusted: true})

		stuck := list.Await(rig.PID(inPane.PID), rig.Need(agent.NeedDialog), rig.Detail("trust"), rig.Place("tmux"))
		if stuck.Cwd != w.Project("new") {
			t.Errorf("its folder is %q", stuck.Cwd)
		}
		declined := list.Await(rig.PID(bare.PID), rig.Need(agent.NeedDialog), rig.Place(agent.PlaceTerminal))

		inPane.Type(rig.Down)
		inPane.AwaitScreen("❯ Yes")
		inPane.Type(rig.Enter)
		list.Await(rig.ID(stuck.ID), rig.State(agent.Idle))

		bare.Type(rig.Enter)
		list.Await(rig.ID(declined.ID), rig.Group(agent.GroupEarlier))
		if rows := list.Now().Agents; len(rows) != 2 {
			t.Errorf("two sessions made the rows %+v", rows)
		}
	})
}

func TestEveryConfigFolderIsFoundAndLabelled(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// Not even the default folder exists yet.
		w.Daemon()
		list := w.Watch()

		home := w.Claude("blog")
		home.Say("do:ask")
		list.Await(rig.PID(home.PID), rig.State(agent.Waiting), inAccount(""))

		work := w.ClaudeIn(w.Tmux().NewSession("work"), rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/.claude-work"})
		work.Say("do:bash")
		list.Await(rig.PID(work.PID), rig.Need(agent.NeedApproval), rig.Detail("touch made.txt"), inAccount("work"))
		list.Await(rig.PID(home.PID), inAccount("default"))

		w.Signal(work.PID, syscall.SIGTERM)
		list.Await(rig.PID(home.PID), inAccount(""))
	})
}

func TestAConfigFolderIsRememberedWhenNothingRunsInIt(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		perch := w.Daemon()
		launch := rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/clients/acme"}
		job := w.ClaudeJob(launch, "do:say result: shipped")
		w.Watch().Await(rig.Job(job), rig.State(agent.Done))
		w.Must("perch", "quit")
		perch.Wait()
		w.KillClaudeDaemon(launch.Config)

		w.Daemon()
		w.Watch().Await(rig.Job(job), rig.State(agent.Done), rig.PID(0))
	})
}

func TestFilesThatCannotBeUnderstoodFallBackOnTheListing(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.Claude("api")
		api.Say("do:bash")
		api.AwaitStatus("waiting")
		name := api.Entry().Name

		// A later Claude Code might rename a field that perch needs; this one's listing does without it.
		entry, err := os.ReadFile(api.EntryPath())
		w.Check(err)
		w.WriteFile(api.EntryPath(), strings.Replace(string(entry), `"sessionId":`, `"conversation":`, 1))

		w.Daemon()
		list := w.Watch()
		row := list.Await(rig.PID(api.PID), rig.Need(agent.NeedApproval))
		if problems := list.Now().Problems; row.Name != name || len(problems) != 1 || !strings.Contains(problems[0].Message, "claude agents") {
			t.Errorf("the row is named %q, want %q; problems: %+v", row.Name, name, problems)
		}

		w.WriteFile(api.EntryPath(), string(entry))
		list.Await(rig.ID(row.ID), rig.Detail("touch made.txt"))
		w.Eventually("the problem to go", func() bool { return len(list.Now().Problems) == 0 })
	})
}
