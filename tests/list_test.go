package tests

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

// agreesWithTheListing waits until `perch ls --all` and `claude agents --json --all` give the same sessions, and that many.
func agreesWithTheListing(w *rig.World, sessions int) {
	w.T.Helper()
	describe := func(session, name, cwd string, pid int, background bool) string {
		return fmt.Sprintf("%s %q in %s, pid %d, background %t", session, name, cwd, pid, background)
	}
	var ours, theirs []string
	w.OnFailure("the two lists", func() string {
		return "perch:\n" + strings.Join(ours, "\n") + "\nclaude:\n" + strings.Join(theirs, "\n")
	})
	w.Eventually(fmt.Sprintf("perch and Claude Code to list the same %d sessions", sessions), func() bool {
		ours = nil
		theirs = nil
		for _, row := range w.ClaudeListing("") {
			theirs = append(theirs, describe(row.SessionID, row.Name, row.Cwd, row.PID, row.Kind == "background"))
		}
		for _, a := range w.Ls("--all").Agents {
			// Claude Code may give two sessions one name, and perch then tells them apart.
			name := strings.TrimSuffix(a.Name, "-"+string(a.ID[:4]))
			ours = append(ours, describe(a.SessionID, name, a.Cwd, a.PID, a.Place.Kind == agent.PlaceBackground))
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		return len(ours) == sessions && slices.Equal(ours, theirs)
	})
}

func TestTheListIsClaudeCodesOwn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		launch := rig.Launch{Dir: w.Project("api")}
		inPane := w.Claude("api")
		sameFolder := w.ClaudeIn(w.OnPty(rig.Shell()), launch)
		sameFolder.Say("do:ask")
		script := w.ClaudePrint(launch, "do:slow")
		finished := w.ClaudeJob(launch, "do:say result: shipped")
		stopped := w.ClaudeJob(launch, "do:bash")
		w.Must("claude", "stop", stopped)
		w.ClaudeAttach(w.Tmux().NewSession("viewer"), launch, finished)

		agreesWithTheListing(w, 5)
		alone := w.Ls("--all")
		w.Daemon()
		agreesWithTheListing(w, 5)

		for _, want := range [][]rig.Match{
			{rig.PID(inPane.PID), rig.Place("tmux")},
			{rig.PID(sameFolder.PID), rig.Place(agent.PlaceTerminal)},
			{rig.PID(script.PID), rig.Place(agent.PlaceHeadless)},
			{rig.Job(finished)},
			{rig.Job(stopped), rig.State(agent.Stopped)},
		} {
			rows := rig.Rows(alone, want...)
			if len(rows) != 1 {
				t.Fatalf("with no daemon, %d rows have %v: %+v", len(rows), want, alone)
			}
			w.Eventually(fmt.Sprint("the daemon to give the same id to the row with ", want), func() bool {
				return len(rig.Rows(w.Ls("--all"), append(want, rig.ID(rows[0].ID))...)) == 1
			})
		}
	})
}

func TestClearAndRenameKeepTheRow(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)
		before := api.Entry().SessionID

		api.Say("/clear")
		list.Await(row, rig.State(agent.Idle), rig.Match{Words: "a new session id", Holds: func(a agent.Agent) bool { return a.SessionID != before }})

		api.Say("/rename billing")
		list.Await(row, rig.Match{Words: "the name billing", Holds: func(a agent.Agent) bool { return a.Name == "billing" && a.Named }})

		api.Say("do:bash touch after.txt")
		list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("touch after.txt"))
		agreesWithTheListing(w, 1)
	})
}

func TestAResumedSessionBringsNoOldNews(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, before := listedSession(w)
		session := api.Entry().SessionID
		// Killed, it leaves a file that names the same session and the same pane.
		w.Signal(api.PID, syscall.SIGKILL)
		list.Await(before, rig.State(agent.Lost))
		api.Pane.Tmux.Run(append([]string{"respawn-pane", "-k", "-t", api.Pane.ID}, rig.Shell().Argv...)...)

		resumed := rig.PID(w.ClaudeIn(api.Pane, rig.Launch{Dir: w.Project("api"), Args: []string{"--resume", session}}).PID)
		if row := list.Await(resumed, rig.State(agent.Idle)); row.SessionID != session || list.Ever(resumed, rig.State(agent.Done)) {
			t.Errorf("the resumed session is %+v, or was once done", row)
		}
	})
}

func TestAWorktreeGoesByItsRepository(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tree := rig.Home + "/trees/naïve_fix 2"
		w.Must("git", "-C", w.Project("api"), "worktree", "add", "-q", "-b", "fix-login", tree)
		claude := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: tree})
		claude.Say("do:bash")

		row := w.Watch().Await(rig.Need(agent.NeedApproval), rig.Detail("touch made.txt"))
		if row.Cwd != tree || row.Repo != "api" || row.Branch != "fix-login" {
			t.Errorf("the row is %+v", row)
		}
	})
}

func TestAStaleFileOrARecycledPidIsNoRow(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.Claude("api")
		api.Say("do:bash")
		api.AwaitStatus("waiting")
		w.Signal(api.PID, syscall.SIGKILL)
		w.Eventually("claude to die", func() bool { return !rig.Alive(api.PID) })

		// The same file, as it would be had another process been given that pid.
		stale, err := os.ReadFile(api.EntryPath())
		w.Check(err)
		heir := w.Start(rig.Command("sleep", "infinity"))
		w.WriteFile(fmt.Sprintf("%s/.claude/sessions/%d.json", rig.Home, heir.PID),
			strings.Replace(string(stale), fmt.Sprintf(`"pid":%d`, api.PID), fmt.Sprintf(`"pid":%d`, heir.PID), 1))

		agreesWithTheListing(w, 0)
		w.Daemon()
		agreesWithTheListing(w, 0)
	})
}

func TestASessionShowsOnceItHasLivedTenSeconds(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const probation, slack = 10 * time.Second, 100 * time.Millisecond
		w.Daemon()
		list := w.Watch()
		launch := rig.Launch{Dir: w.Project("api")}

		var brief *rig.Process
		w.Eventually("a scripted run of a few seconds", func() bool {
			began := time.Now()
			brief = w.ClaudePrint(launch, "do:slow brief")
			w.Eventually("ls --all to show it", func() bool { return len(rig.Rows(w.Ls("--all"), rig.PID(brief.PID))) == 1 })
			w.Release("brief")
			brief.Wait()
			return time.Since(began) < probation-time.Second
		})

		began := time.Now()
		long := w.ClaudePrint(launch, "do:slow long")
		list.Await(rig.PID(long.PID), rig.State(agent.Working), rig.Place(agent.PlaceHeadless))
		if lived := time.Since(began); lived < probation-slack {
			t.Errorf("a run showed after %v", lived)
		}
		if list.Ever(rig.PID(brief.PID)) {
			t.Error("the brief run showed")
		}
	})
}

func TestAnAgentStartedByAnotherHasAParentAndNoPane(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, parent := listedSession(w)

		api.Say("do:bash claude --print do:slow")
		api.Answer("1")

		child := list.Await(rig.Place(agent.PlaceHeadless), rig.State(agent.Working))
		if outer := list.Await(parent, rig.Place("tmux")); child.Parent != outer.ID || child.Place.Target != "" || outer.Parent != "" {
			t.Errorf("the child is %+v\nof %+v", child, outer)
		}
	})
}

func TestAnEndedSessionStaysForAMinute(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		quitter, list, stopped := listedSession(w)
		victim := w.Claude("web")
		victim.Say("do:bash")
		lost := list.Await(rig.PID(victim.PID), rig.State(agent.Waiting)).ID

		w.Check(os.Rename(quitter.EntryPath(), "/tmp/entry"))
		list.Await(stopped, rig.State(agent.Unknown), rig.PID(quitter.PID))
		w.Check(os.Rename("/tmp/entry", quitter.EntryPath()))
		list.Await(stopped, rig.State(agent.Done), rig.PID(quitter.PID))

		ended := time.Now()
		quitter.Say("/exit")
		list.Await(stopped, rig.State(agent.Stopped), rig.Group(agent.GroupEarlier))
		// Its file stays, and goes on saying that it waits.
		w.Signal(victim.PID, syscall.SIGKILL)
		list.Await(rig.ID(lost), rig.State(agent.Lost), rig.Group(agent.GroupNeedsYou))

		w.Throughout(time.Until(ended.Add(40*time.Second)), "both rows stay", func() bool { return len(list.Now().Agents) == 2 })
		list.AwaitNone(stopped)
		// A crash outlasts the minute.
		w.MustPerch("dismiss", string(lost))
		list.AwaitNone()
	})
}
